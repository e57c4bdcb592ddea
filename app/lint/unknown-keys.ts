import { FACTS } from '../cloud-config/facts.ts';
import { alternativesOf } from '../cloud-config/shape.ts';
import type { Shape } from '../cloud-config/shape.ts';
import type { Violation } from '../cloud-config/validate.ts';
import { child, entryOf } from '../cloud-config/yaml-nodes.ts';
import { replaceWord } from './edits.ts';
import { RENDERED } from './jinja-render.ts';
import type { Scope } from './scope.ts';
import { TARGETS } from './targets.ts';
import { closest, excerpt } from './text.ts';

/** What people write for a key, where no spelling check would find it. */
const SYNONYMS = new Map(
  Object.entries({
    runcmd: ['commands', 'run', 'run_commands', 'cmd', 'cmds', 'script', 'scripts'],
    write_files: ['files'],
    packages: ['install', 'install_packages', 'apt_packages'],
    package_update: ['update'],
    package_upgrade: ['upgrade'],
    ssh_authorized_keys: ['authorized_keys', 'ssh_keys', 'ssh_key', 'ssh_public_keys'],
    ssh_pwauth: ['password_authentication', 'ssh_password_auth'],
    permissions: ['mode', 'perms', 'chmod'],
    content: ['data', 'text', 'body'],
    path: ['dest', 'file', 'filename'],
    name: ['username'],
    homedir: ['home'],
    lock_passwd: ['lock_password'],
    plain_text_passwd: ['password', 'plain_text_password'],
  }).flatMap(([key, words]) => words.map((word) => [word, key] as const)),
);

/** Keys that the schema rejects although something, somewhere, reads them. */
const READ_ELSEWHERE: Record<string, string> = {
  network: 'User-data cannot configure the network: that takes a separate network-config.',
  datasource: "It takes effect only in the image's own configuration.",
  datasource_list: "It takes effect only in the image's own configuration.",
  repo_update: 'Only Amazon Linux reads it; elsewhere use `package_update`.',
  repo_upgrade: 'Only Amazon Linux reads it; elsewhere use `package_upgrade`.',
  apt_sources: 'It is the old spelling of `apt.sources`.',
  apt_mirror: 'It is the old spelling of `apt.primary`.',
  apt_proxy: 'It is the old spelling of `apt.proxy`.',
  apt_preserve_sources_list: 'It is the old spelling of `apt.preserve_sources_list`.',
  rpi: 'Only releases after 25.1 read it.',
};
// Found inside another key, these were almost surely indented by accident.
const TOP_LEVEL_ONLY =
  /^(runcmd|bootcmd|write_files|packages|package_up\w+|users|power_state|final_message|ssh_pwauth|chpasswd)$/;

export function reportUnknownKey(scope: Scope, violation: Extract<Violation, { kind: 'unknown-key' }>): void {
  const { path, node, entry, shape } = violation;
  const { text: key, line } = entry.key;
  const isTop = path === '';
  if (key.includes(RENDERED) || (isTop && key.startsWith('repo_up') && scope.target === TARGETS.amazon))
    return;
  const subject = `${excerpt(key)} is not a key of ${isTop ? 'cloud-config' : excerpt(path.replaceAll('[]', ''))}`;
  if (isTop && Object.hasOwn(READ_ELSEWHERE, key)) {
    scope.report('unknown-key', line, `${subject}, and cloud-init warns about it. ${READ_ELSEWHERE[key]}`);
    return;
  }

  const content = child(node, 'content');
  if (
    content?.kind === 'scalar' &&
    content.style === 'literal' &&
    content.text === '' &&
    content.line < line
  ) {
    const message =
      'This line is not indented below `content: |`, so it becomes a key and the file is empty.';
    scope.report('unknown-key', line, message, { severity: 'error' });
    return;
  }

  const known = Object.entries(shape.properties ?? {}).flatMap(([name, inner]) =>
    inner.deprecatedIn ? [] : [name],
  );
  const synonym = known.find((name) => name === SYNONYMS.get(key));
  const meant = closest(key, known) ?? synonym;
  const home = isTop ? ownerOf(key) : null;
  if (meant && !home) {
    // Several modules read `-` and `_` alike, and newer releases have renamed such keys.
    const mayWork = !isTop && key.replaceAll('-', '_') === meant.replaceAll('-', '_');
    const isTaken = entryOf(node, meant) !== undefined;
    scope.report(
      'unknown-key',
      line,
      `${subject}, so cloud-init ${mayWork ? 'warns about' : 'ignores'} it. Did you mean \`${meant}\`?`,
      {
        severity: mayWork || (isTaken && meant === synonym) ? 'warning' : 'error',
        edit: isTaken ? undefined : replaceWord(`Rename to ${meant}`, key, meant),
      },
    );
  } else if (!isTop && TOP_LEVEL_ONLY.test(key)) {
    scope.report(
      'unknown-key',
      line,
      `${subject}, so it is ignored. It belongs at the top level: remove its indentation.`,
      {
        severity: 'error',
      },
    );
  } else {
    const hint = home ? ` It belongs under \`${home}\`: check its indentation.` : '';
    scope.report('unknown-key', line, `${subject}, so cloud-init ignores it and warns.${hint}`);
  }
}

function ownerOf(key: string): string | null {
  const holds = (shape: Shape): boolean =>
    Object.hasOwn(shape.properties ?? {}, key) ||
    [shape.items ?? [], alternativesOf(shape)].flat().some(holds);
  return (
    ['write_files', 'users', 'chpasswd', 'power_state'].find((owner) => holds(FACTS.keys[owner] ?? {})) ??
    null
  );
}
