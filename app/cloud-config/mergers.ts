import { child, itemsOf, stringOf, toPlain } from './yaml-nodes.ts';
import type { Placed, YamlList, YamlMap, YamlNode, YamlScalar } from './yaml-nodes.ts';

/** The options of the first merger that is named for each kind of value. */
export type MergeRule = Partial<Record<'dict' | 'list' | 'str', string[]>>;

/** A value that a merge threw away. */
export interface Loss {
  key: string;
  lost: Placed;
  by: Placed;
  isCollection: boolean;
}

/** cloud-init drops a part when merging it raises an exception. */
export class MergeError extends Error {}

export const DEFAULT_RULE: MergeRule = { dict: ['replace'], list: [], str: [] };
export const APPENDING_RULE = 'list(append)+dict(no_replace,recurse_list)+str()';
export const MERGE_OPTIONS = [
  'allow_delete',
  'append',
  'no_replace',
  'prepend',
  'recurse_array',
  'recurse_dict',
  'recurse_list',
  'recurse_str',
  'replace',
];

type Merger = [name: string, options: string[]];

/** Null if the part asks for nothing. Its own keys come before its header. */
export function readMergeRule(config: YamlMap, headers: Record<string, string>): MergeRule | null {
  const own = ['merge_how', 'merge_type']
    .map((key) => child(config, key))
    .find((node) => node && !(node.kind === 'scalar' && node.value === null));
  const mergers = [
    ...(own?.kind === 'scalar' ? parseMergers(own.text) : itemsOf(own).map(toMerger)),
    ...parseMergers(headers['merge-type'] || headers['x-merge-type'] || ''),
  ];
  if (own?.kind === 'map') throw new MergeError('the rule is a mapping, and must be a list or a string');
  if (mergers.length === 0) return null;
  const rule: MergeRule = {};
  for (const [name, options] of mergers) {
    if (name !== 'dict' && name !== 'list' && name !== 'str') {
      throw new MergeError(`there is no merger called "${name}", only dict, list and str`);
    }
    rule[name] ??= options;
  }
  return rule;
}

function parseMergers(text: string): Merger[] {
  const pieces = text.split('+').map((piece) => piece.trim().toLowerCase().replaceAll('-', '_'));
  return pieces.filter(Boolean).map((piece) => {
    const [, name, options = ''] = /^(\w+)\((.*)\)$/.exec(piece) ?? [];
    if (name === undefined) throw new MergeError(`"${piece}" is not of the form name(options)`);
    return [name, options.split(',').flatMap((option) => option.trim() || [])];
  });
}

function toMerger(node: YamlNode): Merger {
  const settings = child(node, 'settings');
  const words = node.kind === 'list' ? node.items : [child(node, 'name'), ...itemsOf(settings)];
  const [name, ...options] = words.map((word) => stringOf(word) ?? '');
  if (!name || (node.kind === 'map' && !settings))
    throw new MergeError('each merger needs a name and settings');
  // Python's `in` finds an option inside a single string too.
  return [
    name.trim(),
    [...options, ...MERGE_OPTIONS.filter((option) => stringOf(settings)?.includes(option))],
  ];
}

export function mergeMaps(base: YamlMap, next: YamlMap, rule: MergeRule): { root: YamlMap; losses: Loss[] } {
  const losses: Loss[] = [];

  const choose = (key: string, winner: YamlNode, loser: YamlNode, places?: Places): YamlNode => {
    if (JSON.stringify(toPlain(winner)) !== JSON.stringify(toPlain(loser))) {
      const [lost, by] = [loser, winner].map((node) => places?.get(node) ?? node) as [Placed, Placed];
      losses.push({ key, lost, by, isCollection: loser.kind !== 'scalar' });
    }
    return winner;
  };

  const merge = (key: string, old: YamlNode, value: YamlNode, places?: Places): YamlNode => {
    if (old.kind === 'map' && value.kind === 'map' && rule.dict) return mergeDict(key, old, value, rule.dict);
    if (old.kind === 'list' && rule.list) {
      if (value.kind === 'list') return mergeList(key, old, value, rule.list);
      if (listMethod(rule.list) === 'replace') return choose(key, value, old, places);
      if (listMethod(rule.list) !== 'no_replace') return mergeList(key, old, iterated(value), rule.list);
      if (value.kind === 'map' && value.entries.size > 0 && old.items.length > 0)
        throw new MergeError(`${key} is a list in an earlier part and a mapping here`);
    }
    if (old.kind === 'scalar' && old.type === 'string' && rule.str) {
      if (!rule.str.includes('append')) return choose(key, value, old, places);
      if (stringOf(value) === undefined) throw new MergeError(`${key} cannot be appended to a string`);
      const text = old.text + stringOf(value);
      return { ...old, text, value: text };
    }
    return choose(key, old, value, places);
  };

  const mergeDict = (path: string, old: YamlMap, map: YamlMap, options: string[]): YamlMap => {
    const entries = new Map(old.entries);
    for (const [name, entry] of map.entries) {
      const key = path === '' ? name : `${path}.${name}`;
      const previous = entries.get(name);
      if (!previous) {
        entries.set(name, entry);
        continue;
      }
      const places: Places = new Map([previous, entry].map((side) => [side.value, side.key]));
      let value: YamlNode;
      if (options.includes('replace')) value = choose(key, entry.value, previous.value, places);
      else if (recurses(entry.value, [...options, 'recurse_dict'])) {
        value = merge(key, previous.value, entry.value, places);
      } else if (isDeletion(entry.value, options)) value = choose(key, entry.value, previous.value, places);
      else value = choose(key, previous.value, entry.value, places);

      if (isDeletion(entry.value, options)) entries.delete(name);
      else entries.set(name, value === entry.value ? entry : { key: previous.key, value });
    }
    return { ...old, entries };
  };

  const mergeList = (path: string, old: YamlList, list: YamlList, options: string[]): YamlList => {
    const method = listMethod(options);
    if (method === 'append') return { ...old, items: old.items.concat(list.items) };
    if (method === 'prepend') return { ...old, items: list.items.concat(old.items) };
    // The other methods go item by item, and never make the list longer.
    const items = old.items.map((item, index) => {
      const [key, value] = [`${path}.${index}`, list.items[index]];
      if (!value) return item;
      if (method === 'no_replace') return choose(key, item, value);
      return recurses(value, options) ? merge(key, item, value) : choose(key, value, item);
    });
    const surplus = list.items[items.length];
    if (surplus) losses.push({ key: `${path}.${items.length}`, lost: surplus, by: old, isCollection: true });
    return { ...old, items };
  };

  if (!rule.dict) throw new MergeError('the rule names no dict() merger, so none of its keys are taken');
  return { root: mergeDict('', base, next, rule.dict), losses };
}

/** A value is pointed at by the line of its key. */
type Places = Map<YamlNode, Placed>;

/** What Python adds to a list when it is given something else: a mapping's keys, or a string's characters. */
function iterated(node: YamlMap | YamlScalar): YamlList {
  const items =
    node.kind === 'map'
      ? [...node.entries.values()].map(({ key }) => key)
      : Array.from(node.text, (text) => ({ ...node, text, value: text }));
  return { kind: 'list', part: node.part, line: node.line, items };
}

function listMethod(options: string[]): string {
  return (
    ['append', 'prepend', 'replace', 'no_replace'].find((method) => options.includes(method)) ?? 'replace'
  );
}

function isDeletion(node: YamlNode, options: string[]): boolean {
  return node.kind === 'scalar' && node.value === null && options.includes('allow_delete');
}

function recurses(node: YamlNode, options: string[]): boolean {
  if (node.kind === 'map') return options.includes('recurse_dict');
  if (node.kind === 'list') return options.includes('recurse_list') || options.includes('recurse_array');
  return node.type === 'string' && options.includes('recurse_str');
}
