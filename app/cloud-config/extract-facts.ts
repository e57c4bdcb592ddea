import type { Facts, Shape } from './shape.ts';

export interface UpstreamSchema {
  [keyword: string]: unknown;
  $ref?: string;
  $defs?: Record<string, UpstreamSchema>;
  allOf?: UpstreamSchema[];
  properties?: Record<string, UpstreamSchema>;
}

const COPIED = new Set([
  'enum',
  'required',
  'minProperties',
  'minItems',
  'maxItems',
  'uniqueItems',
  'pattern',
  'format',
  'minimum',
]);
const RENAMED: Record<string, keyof Shape> = {
  deprecated_version: 'deprecatedIn',
  changed_version: 'deprecatedIn',
};

/** Keeps keys, types, enums and versions, and none of upstream's prose. References are inlined. */
export function extractFacts(upstream: UpstreamSchema): Facts {
  const definitionName = (reference = ''): string => reference.replace('#/$defs/', '');

  const toShape = (schema: UpstreamSchema): Shape => {
    const bases = [upstream.$defs?.[definitionName(schema.$ref)] ?? [], schema.allOf ?? []].flat();
    const shape: Record<string, unknown> = Object.assign({}, ...bases.map(toShape));
    for (const [keyword, value] of Object.entries(schema)) {
      const fact = toFact(keyword, value);
      if (fact !== undefined) shape[RENAMED[keyword] ?? keyword] = fact;
    }
    return shape;
  };

  const toFact = (keyword: string, value: unknown): unknown => {
    switch (keyword) {
      case 'type':
        return [value].flat();
      case 'items':
      case 'additionalProperties':
        return typeof value === 'boolean' ? value : toShape(value as UpstreamSchema);
      case 'oneOf':
      case 'anyOf':
        return (value as UpstreamSchema[]).map(toShape);
      case 'properties':
      case 'patternProperties':
        return Object.fromEntries(
          Object.entries(value as Record<string, UpstreamSchema>).map(([key, inner]) => [
            key,
            toShape(inner),
          ]),
        );
      default:
        return COPIED.has(keyword) || keyword in RENAMED ? value : undefined;
    }
  };

  const facts: Facts = {
    modules: {},
    keys: toShape({ properties: upstream.properties ?? {} }).properties ?? {},
  };
  for (const module of upstream.allOf ?? []) {
    const { properties = {} } = toShape(module);
    facts.modules[definitionName(module.$ref).replace(/^cc_/, '')] = Object.keys(properties);
    Object.assign(facts.keys, properties);
  }
  return facts;
}
