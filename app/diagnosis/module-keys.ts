import { child, eachScalar } from '../cloud-config/yaml-nodes.ts';
import type { YamlScalar } from '../cloud-config/yaml-nodes.ts';
import type { Place } from './observation.ts';
import type { Source } from './source.ts';

// Any other module is driven by the key of its own name.
const KEYS: Record<string, string[]> = {
  apt_configure: ['apt'],
  ca_certs: ['ca_certs', 'ca-certs'],
  disk_setup: ['disk_setup', 'fs_setup'],
  mounts: ['mounts', 'swap'],
  package_update_upgrade_install: ['packages', 'package_update', 'package_upgrade'],
  power_state_change: ['power_state'],
  resizefs: ['resize_rootfs'],
  scripts_user: ['runcmd'],
  set_hostname: ['hostname', 'fqdn'],
  set_passwords: ['chpasswd', 'password', 'ssh_pwauth'],
  ssh: ['ssh_keys', 'ssh_authorized_keys', 'ssh_genkeytypes'],
  ssh_import_id: ['ssh_import_id', 'users'],
  update_etc_hosts: ['manage_etc_hosts'],
  update_hostname: ['hostname', 'fqdn'],
  users_groups: ['users', 'groups', 'user'],
  write_files_deferred: ['write_files'],
  yum_add_repo: ['yum_repos'],
};

export function keysOfModule(module: string): string[] {
  return Object.hasOwn(KEYS, module) ? (KEYS[module] ?? []) : [module];
}

/** The key of the cloud-config that sets a module to work. */
export function placeOfModule(source: Source, module: string): Place {
  return source.placeOfKeys(keysOfModule(module));
}

/** The value under these keys that a message names. Earlier messages come first, then longer values. */
export function placeOfMention(
  source: Source,
  keys: readonly string[],
  messages: readonly string[],
): Place | null {
  const values: YamlScalar[] = [];
  for (const key of keys) {
    const node = child(source.config, key);
    if (node) eachScalar(node, (scalar) => values.push(scalar));
  }
  values.sort((left, right) => right.text.length - left.text.length);
  for (const message of messages) {
    const words = new Set(
      message.split(/[\s'"`‘’,()[\]{}]+/).flatMap((word) => [word, word.replace(/[.:!]+$/, '')]),
    );
    // An owner is `user:group`, and a message names one of the two.
    const isNamed = ({ text, type }: YamlScalar): boolean =>
      type !== 'boolean' &&
      text.length > 1 &&
      (words.has(text) || (/^[\w-]+:[\w-]+$/.test(text) && text.split(':').some((half) => words.has(half))));
    const named = values.find(isNamed);
    if (named) return source.placeOfNode(named);
  }
  return null;
}
