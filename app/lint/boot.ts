import { child, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap, YamlNode } from '../cloud-config/yaml-nodes.ts';
import type { CarrierId } from '../delivery/carriers.ts';
import type { ReportAt, Scope } from './scope.ts';
import type { Call } from './shell/calls.ts';
import type { Script } from './shell/script.ts';
import type { Target } from './targets.ts';
import type { WrittenFile } from './written-files.ts';

/** All parts together, for the rules about what happens when. */
export interface Boot {
  scopes: Scope[];
  /** The merged cloud-config. */
  config: YamlMap;
  files: WrittenFile[];
  /** Those that cloud-init runs, directly or through another. */
  scripts: Script[];
  /** Every command of those scripts. */
  steps: Step[];
  target: Target | null;
  provider: CarrierId | null;
  /** An include, a template or a part handler may add what seems to be missing. */
  isIncomplete: boolean;
  reportAt: ReportAt;
}

export interface Step {
  script: Script;
  call: Call;
}

export function stepsOf(scripts: Script[]): Step[] {
  return scripts.flatMap((script) => script.calls.map((call) => ({ script, call })));
}

/** Boothooks and `bootcmd` come before every other module. */
export function isEarly({ stage }: Script): boolean {
  return stage === 'boothook' || stage === 'bootcmd';
}

/** The names in a list, a comma-separated string or the keys of a mapping, as `users` and `groups` take them. */
export function namesIn(node: YamlNode | undefined): string[] {
  if (node?.kind === 'map') return [...node.entries.keys()];
  if (node?.kind === 'list') return node.items.flatMap(namesIn);
  return (stringOf(node) ?? '').split(',').flatMap((name) => name.trim() || []);
}

/** The entries of `users` and `user` that have settings. */
export function userEntries(config: YamlMap): YamlMap[] {
  return [...itemsOf(child(config, 'users')), child(config, 'user')].filter((node) => node?.kind === 'map');
}

/** The users that the cloud-config creates, with `default` for the image's own. */
export function userNames(config: YamlMap): string[] {
  const nameOf = (node: YamlNode | undefined): string[] => {
    if (node?.kind !== 'map') return namesIn(node);
    return [stringOf(child(node, 'name')) ?? 'default'];
  };
  const users = child(config, 'users');
  return [
    ...(users?.kind === 'list' ? users.items.flatMap(nameOf) : namesIn(users)),
    ...nameOf(child(config, 'user')),
  ];
}
