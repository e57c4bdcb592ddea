import { DEFAULT_RULE, MergeError, mergeMaps, readMergeRule } from './mergers.ts';
import type { Loss, MergeRule } from './mergers.ts';
import { child } from './yaml-nodes.ts';
import type { YamlMap } from './yaml-nodes.ts';

export interface MergeStep {
  root: YamlMap;
  losses: Loss[];
  /** Null if the part asked for none. */
  rule: MergeRule | null;
  /** Why cloud-init drops the part. */
  failure: string | null;
}

export function emptyConfig(): YamlMap {
  return { kind: 'map', part: 0, line: 1, entries: new Map() };
}

/** Merges one cloud-config into those before it. */
export function mergeDocument(base: YamlMap, config: YamlMap, headers: Record<string, string>): MergeStep {
  // cloud-init takes out the key that it read the rule from, and leaves the other.
  const entries = new Map(config.entries);
  const how = child(config, 'merge_how');
  entries.delete('merge_how');
  if (!how || (how.kind === 'scalar' && how.value === null)) entries.delete('merge_type');
  try {
    const rule = readMergeRule(config, headers);
    return { ...mergeMaps(base, { ...config, entries }, rule ?? DEFAULT_RULE), rule, failure: null };
  } catch (error) {
    if (error instanceof MergeError) return { root: base, losses: [], rule: null, failure: error.message };
    throw error;
  }
}
