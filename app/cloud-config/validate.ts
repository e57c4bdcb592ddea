import { CLOUD_CONFIG_SHAPE } from './facts.ts';
import { alternativesOf } from './shape.ts';
import type { Shape } from './shape.ts';
import { toPlain } from './yaml-nodes.ts';
import type { Placed, YamlEntry, YamlList, YamlMap, YamlNode, YamlScalar } from './yaml-nodes.ts';
import { isCalendarDate } from './yaml-types.ts';

interface Spot {
  /** The keys that lead to the node, with `[]` for an item of a list. */
  path: string;
  node: YamlNode;
  /** The node's key, or the node itself in a list. */
  at: Placed;
}

type Fault =
  | { kind: 'type'; expected: string[] }
  | { kind: 'enum'; allowed: (string | boolean)[] }
  | { kind: 'unknown-key'; entry: YamlEntry; shape: Shape }
  | { kind: 'missing-key'; oneOf: string[] }
  | { kind: 'constraint'; must: string }
  | { kind: 'deprecated'; since: string; isKey: boolean };

export type Violation = Spot & Fault;

const patterns = new Map<string, RegExp>();

/** Walks the generated facts directly, because compiling them as a JSON Schema takes longer than all of lint. */
export function validate(root: YamlMap): Violation[] {
  const violations: Violation[] = [];
  check({ path: '', node: root, at: root }, CLOUD_CONFIG_SHAPE, violations);
  return violations;
}

function check(spot: Spot, shape: Shape, out: Violation[], isAlternative = false): void {
  const { node } = spot;
  if (shape.type && !shape.type.some((type) => hasType(node, type))) {
    out.push({ ...spot, kind: 'type', expected: shape.type });
    return;
  }
  if (shape.enum && !(node.kind === 'scalar' && shape.enum.some((allowed) => allowed === node.value))) {
    out.push({ ...spot, kind: 'enum', allowed: shape.enum });
    return;
  }
  if (shape.deprecatedIn)
    out.push({ ...spot, kind: 'deprecated', since: shape.deprecatedIn, isKey: !isAlternative });
  if (node.kind === 'map') checkMap(spot, node, shape, out);
  else {
    const must = node.kind === 'list' ? listConstraint(node, shape) : scalarConstraint(node, shape);
    if (must !== null) out.push({ ...spot, kind: 'constraint', must });
  }
  if (node.kind === 'list' && shape.items) {
    for (const item of node.items) check({ path: `${spot.path}[]`, node: item, at: item }, shape.items, out);
  }
  if (alternativesOf(shape).length > 0) checkAlternatives(spot, shape, out);
}

function hasType(node: YamlNode, type: string): boolean {
  if (node.kind !== 'scalar') return type === (node.kind === 'map' ? 'object' : 'array');
  // cloud-init's validator counts bytes as a string.
  if (type === 'string') return node.type === 'string' || node.type === 'binary';
  return node.type === type || (type === 'number' && node.type === 'integer');
}

function matches(pattern: string, text: string): boolean {
  let compiled = patterns.get(pattern);
  if (!compiled) patterns.set(pattern, (compiled = new RegExp(pattern)));
  // Some of upstream's patterns backtrack, and no valid value is this long. Python's `$` allows a last line end.
  return compiled.test(text.slice(0, 256).replace(/\n$/, ''));
}

function checkMap(spot: Spot, map: YamlMap, shape: Shape, out: Violation[]): void {
  for (const key of shape.required ?? []) {
    if (!map.entries.has(key)) out.push({ ...spot, kind: 'missing-key', oneOf: [key] });
  }
  if (map.entries.size < (shape.minProperties ?? 0))
    out.push({ ...spot, kind: 'constraint', must: 'not be empty' });
  const { properties = {}, patternProperties = {}, additionalProperties = true } = shape;
  for (const [key, entry] of map.entries) {
    const shapes = Object.entries(patternProperties).flatMap(([pattern, inner]) =>
      matches(pattern, key) ? [inner] : [],
    );
    if (Object.hasOwn(properties, key)) shapes.push(properties[key] ?? {});
    if (shapes.length === 0 && typeof additionalProperties === 'object') shapes.push(additionalProperties);
    if (shapes.length === 0 && !additionalProperties)
      out.push({ ...spot, kind: 'unknown-key', entry, shape });
    const path = spot.path === '' ? key : `${spot.path}.${key}`;
    for (const inner of shapes) check({ path, node: entry.value, at: entry.key }, inner, out);
  }
}

function listConstraint(
  { items }: YamlList,
  { minItems = 0, maxItems = Infinity, uniqueItems }: Shape,
): string | null {
  if (items.length < minItems) return minItems === 1 ? 'not be empty' : `have at least ${minItems} items`;
  if (items.length > maxItems) return `have at most ${maxItems} items`;
  const repeats =
    uniqueItems && new Set(items.map((item) => JSON.stringify(toPlain(item)))).size < items.length;
  return repeats ? 'not repeat an item' : null;
}

function scalarConstraint(
  { value }: YamlScalar,
  { minimum = -Infinity, pattern, format }: Shape,
): string | null {
  if (typeof value === 'number' && value < minimum) return `be at least ${minimum}`;
  if (typeof value !== 'string') return null;
  if (pattern !== undefined && !matches(pattern, value)) return `match the pattern \`${pattern}\``;
  const isBadDate = format === 'date' && !(/^\d{4}-\d\d-\d\d$/.test(value) && isCalendarDate(value));
  return isBadDate ? 'be a date such as 2030-12-31' : null;
}

/** When no alternative fits, the faults of the nearest one say the most. */
function checkAlternatives(spot: Spot, shape: Shape, out: Violation[]): void {
  // Most values are told apart by their type alone, and the refusals of the other forms are costly to build.
  const [only, ...rivals] = alternativesOf(shape).filter(
    ({ type }) => type?.some((one) => hasType(spot.node, one)) ?? true,
  );
  if (only?.type && !only.enum && rivals.length === 0 && alternativesOf(only).length === 0)
    return check(spot, only, out, true);
  const attempts = alternativesOf(shape).map((alternative) => {
    const violations: Violation[] = [];
    check(spot, alternative, violations, true);
    return { violations, faults: violations.filter(({ kind }) => kind !== 'deprecated') };
  });
  const fitting = attempts.filter(({ faults }) => faults.length === 0);
  if (fitting.length > 1 && shape.oneOf) {
    const keys = shape.oneOf.flatMap(({ required = [] }) => required);
    out.push({ ...spot, kind: 'constraint', must: `have only one of ${keys.join(' and ') || 'its forms'}` });
    return;
  }
  const firsts = attempts.flatMap(({ faults }) => faults.slice(0, 1));
  const [nearest] = attempts
    .filter(
      ({ faults: [first] }) => first?.node !== spot.node || (first.kind !== 'type' && first.kind !== 'enum'),
    )
    .toSorted((left, right) => left.faults.length - right.faults.length);
  const missing = firsts.flatMap((fault) => (fault.kind === 'missing-key' ? fault.oneOf : []));
  const allowed = firsts.flatMap((fault) => (fault.kind === 'enum' ? fault.allowed : []));
  const expected = firsts.flatMap((fault) => (fault.kind === 'type' ? fault.expected : []));

  if (fitting.length === 0 && missing.length === attempts.length && nearest?.faults.length === 1) {
    out.push({ ...spot, kind: 'missing-key', oneOf: [...new Set(missing)] });
  } else if (nearest) for (const violation of nearest.violations) out.push(violation);
  else if (allowed.length > 0) out.push({ ...spot, kind: 'enum', allowed });
  else out.push({ ...spot, kind: 'type', expected: [...new Set(expected)] });
}
