import { MergeError } from './mergers.ts';
import { child, stringOf, toPlain } from './yaml-nodes.ts';
import type { YamlMap, YamlNode } from './yaml-nodes.ts';
import { readYaml } from './yaml-reader.ts';

/** Applies a `#cloud-config-jsonp` part. It works on nodes, so that every value keeps its line. */
export function applyJsonPatch(base: YamlMap, text: string, name: string, part: number): YamlMap {
  const json = text.replace(/#cloud-config-jsonp/, '');
  try {
    JSON.parse(json);
  } catch {
    throw new MergeError('it is not JSON');
  }
  // In valid JSON a raw tab can only be white space.
  const { root: patch } = readYaml(json.replaceAll('\t', ' '), name, part);
  if (patch?.kind !== 'list') throw new MergeError('it is not a list of operations');
  const root = patch.items.reduce<YamlNode>(applyOperation, base);
  if (root.kind !== 'map') throw new MergeError('its result is not a mapping');
  return root;
}

function applyOperation(root: YamlNode, operation: YamlNode): YamlNode {
  const pointer = (key: string): string[] => {
    const text = stringOf(child(operation, key));
    if (text === undefined || !/^(\/|$)/.test(text))
      throw new MergeError(`an operation has no valid "${key}"`);
    return text
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  };
  const path = pointer('path');
  const value = (): YamlNode => find(operation, ['value']);
  switch (stringOf(child(operation, 'op'))) {
    case 'add':
      return change(root, path, value());
    case 'remove':
      return change(root, path, null);
    case 'replace':
      return change(change(root, path, null), path, value());
    case 'copy':
      return change(root, path, find(root, pointer('from')));
    case 'move':
      return change(change(root, pointer('from'), null), path, find(root, pointer('from')));
    case 'test':
      if (JSON.stringify(toPlain(find(root, path))) === JSON.stringify(toPlain(value()))) return root;
      throw new MergeError(`the test of /${path.join('/')} fails`);
    default:
      throw new MergeError('an operation has no valid "op"');
  }
}

function find(root: YamlNode, path: string[]): YamlNode {
  return path.reduce((node, step) => {
    const next = node.kind === 'list' ? node.items[Number(step)] : child(node, step);
    if (!next) throw new MergeError(`"${step}" does not exist`);
    return next;
  }, root);
}

/** Adds the value, or removes what is there if it is null. */
function change(node: YamlNode, [step, ...rest]: string[], value: YamlNode | null): YamlNode {
  if (step === undefined) return value ?? node;
  const isInsertion = rest.length === 0 && value !== null;
  const existing = isInsertion ? null : find(node, [step]);
  const next = existing && rest.length > 0 ? change(existing, rest, value) : value;
  if (node.kind === 'list') {
    const index = step === '-' ? node.items.length : Number(step);
    if (!(index >= 0 && index <= node.items.length)) throw new MergeError(`the list has no place "${step}"`);
    return { ...node, items: node.items.toSpliced(index, existing ? 1 : 0, ...(next ? [next] : [])) };
  }
  if (node.kind !== 'map') throw new MergeError(`"${step}" is inside a single value`);
  const entries = new Map(node.entries);
  if (next) {
    const { part, line } = next;
    const key = { kind: 'scalar', style: 'plain', type: 'string', text: step, value: step } as const;
    entries.set(step, { key: { ...key, part, line, lastLine: line }, value: next });
  } else entries.delete(step);
  return { ...node, entries };
}
