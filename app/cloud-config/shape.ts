/** What a cloud-config value may be: the part of JSON Schema that cloud-init's schema uses. */
export interface Shape {
  type?: string[];
  enum?: (string | boolean)[];
  properties?: Record<string, Shape>;
  patternProperties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  required?: string[];
  minProperties?: number;
  items?: Shape;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  pattern?: string;
  format?: string;
  minimum?: number;
  oneOf?: Shape[];
  anyOf?: Shape[];
  /** The cloud-init release that deprecated this key, or this form of its value. */
  deprecatedIn?: string;
}

export interface Facts {
  /** The top-level keys that each module reads. */
  modules: Record<string, string[]>;
  keys: Record<string, Shape>;
}

export function alternativesOf(shape: Shape): Shape[] {
  return shape.oneOf ?? shape.anyOf ?? [];
}
