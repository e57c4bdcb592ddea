export type ScalarStyle = 'plain' | 'single' | 'double' | 'literal' | 'folded';
export type ScalarType = 'string' | 'integer' | 'number' | 'boolean' | 'null' | 'timestamp' | 'binary';

export interface Placed {
  /** Which of the documents that are merged together it comes from. */
  part: number;
  /** 1-based. */
  line: number;
}

export interface YamlScalar extends Placed {
  kind: 'scalar';
  style: ScalarStyle;
  /** After unquoting and folding, before it is given a type: `0644`, where the value is 420. */
  text: string;
  type: ScalarType;
  value: string | number | boolean | null | Uint8Array;
  lastLine: number;
}

export interface YamlList extends Placed {
  kind: 'list';
  items: YamlNode[];
}

export interface YamlEntry {
  key: YamlScalar;
  value: YamlNode;
}

export interface YamlMap extends Placed {
  kind: 'map';
  /** As Python holds them: `<<` is merged in, and the last of two equal keys wins. */
  entries: Map<string, YamlEntry>;
}

export type YamlNode = YamlScalar | YamlList | YamlMap;

export type YamlProblem =
  | 'tab'
  | 'control-character'
  | 'reserved-character'
  | 'colon-in-value'
  | 'dash-in-value'
  | 'missing-colon'
  | 'indentation'
  | 'text-after-value'
  | 'unclosed-quote'
  | 'unclosed-bracket'
  | 'bad-escape'
  | 'block-header'
  | 'anchor'
  | 'tag'
  | 'complex-key'
  | 'bad-value'
  | 'second-document'
  | 'too-deep';

/** Why PyYAML gives up on a document. */
export class YamlError extends Error {
  readonly problem: YamlProblem;
  readonly line: number;

  constructor(problem: YamlProblem, line: number) {
    super(`${problem} on line ${line}`);
    this.problem = problem;
    this.line = line;
  }
}

export function entryOf(node: YamlNode | null | undefined, key: string): YamlEntry | undefined {
  return node?.kind === 'map' ? node.entries.get(key) : undefined;
}

export function child(node: YamlNode | null | undefined, key: string): YamlNode | undefined {
  return entryOf(node, key)?.value;
}

export function itemsOf(node: YamlNode | undefined): YamlNode[] {
  return node?.kind === 'list' ? node.items : [];
}

export function stringOf(node: YamlNode | undefined): string | undefined {
  return node?.kind === 'scalar' && typeof node.value === 'string' ? node.value : undefined;
}

/** cloud-init takes a few strings and the number 1 for true as well. */
export function isOn(node: YamlNode | undefined): boolean {
  return node?.kind === 'scalar' && /^(true|yes|on|1)$/i.test(node.text);
}

export function isOff(node: YamlNode | undefined): boolean {
  return node?.kind === 'scalar' && /^(false|no|off|0)$/i.test(node.text);
}

/** Every scalar that is a value, with the keys that lead to it. */
export function eachScalar(
  node: YamlNode,
  visit: (scalar: YamlScalar, keys: readonly string[]) => void,
  keys: readonly string[] = [],
): void {
  if (node.kind === 'scalar') visit(node, keys);
  else if (node.kind === 'list') for (const item of node.items) eachScalar(item, visit, keys);
  else for (const [key, { value }] of node.entries) eachScalar(value, visit, [...keys, key]);
}

/** The line of the document that holds a line of a scalar's text. Only a literal block keeps its lines. */
export function lineInScalar(scalar: YamlScalar, lineInText: number): number {
  if (scalar.style === 'literal') return scalar.line + lineInText;
  return scalar.style === 'folded' ? Math.min(scalar.line + 1, scalar.lastLine) : scalar.line;
}

/** What Python's `str()` gives, which is what a command receives as its argument. */
export function pythonString({ type, value, text }: YamlScalar): string {
  if (type === 'boolean') return value ? 'True' : 'False';
  if (type === 'null') return 'None';
  if (typeof value !== 'number') return text;
  return type === 'number' && Number.isInteger(value) ? value.toFixed(1) : String(value);
}

export function toPlain(node: YamlNode): unknown {
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'list') return node.items.map(toPlain);
  return Object.fromEntries([...node.entries].map(([key, { value }]) => [key, toPlain(value)]));
}
