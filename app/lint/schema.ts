import { validate } from '../cloud-config/validate.ts';
import type { Violation } from '../cloud-config/validate.ts';
import { child, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlNode } from '../cloud-config/yaml-nodes.ts';
import { reportChangedType } from './commands.ts';
import { replaceMatch, replaceWord } from './edits.ts';
import { RENDERED } from './jinja-render.ts';
import type { Config, Scope } from './scope.ts';
import { closest, excerpt, listWords } from './text.ts';
import { reportUnknownKey } from './unknown-keys.ts';

type Of<Kind> = Extract<Violation, { kind: Kind }>;

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  null: 'empty',
  number: 'a number',
  object: 'a mapping',
  string: 'text',
};
const SUCCESSORS: Record<string, string> = {
  apt_update: 'package_update',
  apt_upgrade: 'package_upgrade',
  apt_reboot_if_required: 'package_reboot_if_required',
  ubuntu_advantage: 'ubuntu_pro',
};
const ADVICE: Record<string, string> = {
  'chpasswd.list': 'Use `chpasswd.users`, a list of `name`, `password` and `type`.',
  'users[].sudo': 'Leave it out, or write `null`.',
  'users[].uid': 'Write the number without quotes.',
  'power_state.delay': 'Write the minutes as a number, or `now`.',
  'growpart.mode': 'Write `"off"` in quotes.',
  ssh_pwauth: 'Write `true` or `false` without quotes, or leave it out.',
  system_info: 'Set the default user with `user`; the rest belongs in the image.',
  manage_etc_hosts: 'Write `true`.',
};
// Other rules explain these better than their type does.
const EXPLAINED_ELSEWHERE = /^(runcmd|bootcmd)\[\]|^write_files\[\]\.permissions$/;
// A single value where these expect a list or mapping makes the module fail. Most others put up with it.
const NEEDS_COLLECTION =
  /^(runcmd|bootcmd|write_files(\[\])?|ssh_authorized_keys|power_state|chpasswd|mounts|ntp|apt|swap|phone_home|fs_setup|disk_setup|ca_certs|yum_repos|keyboard)$/;
// Older or newer releases take another shape here.
const SHAPE_VARIES =
  /^(ansible\.pull|apt\.sources|users\[\]\.|groups|mounts\[\]|reporting|output|snap|chpasswd\.list)/;
// Where a number or boolean instead of text is not converted, or is converted to something else.
const USED_AS_TEXT =
  /^(hostname|fqdn|password|packages\[\].*|write_files\[\]\.(content|path|owner)|.*(passwd|\.password|version|\.name))$/;
const MUST_BE_TEXT = /^(write_files\[\]\.(content|path|owner)|users\[\]\.name)$/;
const NEWER_KEYS: [path: string[], since: [number, number]][] = [
  [
    ['write_files', 'source'],
    [24, 2],
  ],
  [['ubuntu_pro'], [24, 1]],
  [['create_hostname_file'], [23, 4]],
  [
    ['packages', 'apt'],
    [23, 4],
  ],
  [
    ['packages', 'snap'],
    [23, 4],
  ],
  [
    ['users', 'doas'],
    [23, 3],
  ],
  [
    ['chpasswd', 'users'],
    [22, 3],
  ],
  [['ansible'], [22, 3]],
  [['wireguard'], [22, 3]],
];

export function checkSchema({ scope, root }: Config): void {
  const violations = validate(root);
  for (const violation of violations) {
    const { node, at, path } = violation;
    const isRendered = stringOf(node)?.includes(RENDERED) ?? false;
    if (isRendered || EXPLAINED_ELSEWHERE.test(path)) continue;
    switch (violation.kind) {
      case 'unknown-key':
        reportUnknownKey(scope, violation);
        break;
      case 'type':
        reportType(scope, violation);
        break;
      case 'enum':
        reportEnum(scope, violation);
        break;
      case 'deprecated':
        reportDeprecated(scope, violation);
        break;
      case 'missing-key': {
        const keys = listWords(violation.oneOf.map((key) => `\`${key}\``));
        const isFatal = /^(write_files\[\]|power_state|phone_home)$/.test(path);
        const outcome = isFatal ? 'cloud-init skips it' : 'cloud-init warns, and may skip it';
        scope.report('missing-key', at.line, `${nameOf(path)} has no ${keys}, so ${outcome}.`, {
          severity: isFatal && !scope.isGuess ? 'error' : 'warning',
        });
        break;
      }
      case 'constraint':
        scope.report(
          'invalid-value',
          at.line,
          `${nameOf(path)} must ${violation.must}. cloud-init warns about it.`,
        );
    }
  }
  checkAge(scope, root);
}

function nameOf(path: string): string {
  const dotted = excerpt(path.replaceAll('[]', ''));
  return path.endsWith('[]') ? `This item of ${dotted}` : dotted;
}

function reportType(scope: Scope, { path, node, at, expected }: Of<'type'>): void {
  const isEmpty = node.kind === 'scalar' && node.type === 'null';
  if (node.kind === 'scalar' && !isEmpty && expected.includes('string')) {
    const severity = USED_AS_TEXT.test(path) ? undefined : 'warning';
    const report: Scope['report'] = (rule, line, message, details) =>
      scope.report(rule, line, message, { ...details, ...(severity && { severity }) });
    reportChangedType({ ...scope, report }, node, 'cloud-init', MUST_BE_TEXT.test(path));
    return;
  }
  if (isEmpty && scope.isGuess) return;
  const wanted = listWords(
    expected.filter((type) => type !== 'null').map((type) => TYPE_NAMES[type] ?? type),
  );
  const actual = node.kind === 'scalar' ? node.type : { list: 'array', map: 'object' }[node.kind];
  const isFatal = node.kind === 'scalar' ? !isEmpty && NEEDS_COLLECTION.test(path) : !SHAPE_VARIES.test(path);
  const outcome = isFatal ? 'cloud-init cannot use it' : 'cloud-init warns, and may not use it';
  const text = stringOf(node) ?? '';
  const isQuoted = /^(true|false)$/i.test(text)
    ? expected.includes('boolean')
    : /^[1-9]\d*$/.test(text) && expected.includes('integer');
  const message = `${nameOf(path)} must be ${wanted}, but is ${TYPE_NAMES[actual] ?? 'something else'}, so ${outcome}.${hintFor(node, expected)}`;
  scope.report('wrong-type', at.line, message, {
    severity: isFatal ? 'error' : 'warning',
    edit: isQuoted
      ? replaceMatch('Remove the quotes', new RegExp(`(['"])${text}\\1`), text.toLowerCase())
      : undefined,
  });
}

function hintFor(node: YamlNode, expected: string[]): string {
  if (node.kind === 'scalar' && node.type === 'null') return ' Check the indentation of the lines below it.';
  if (node.kind === 'list') return expected.includes('object') ? ' Remove the `-` before its keys.' : '';
  if (expected.includes('string') && node.kind === 'map') return ' Quote it, or use a `|` block.';
  return expected.includes('array') ? ' Start each item with a dash and a space.' : '';
}

function reportEnum(scope: Scope, { path, node, at, allowed }: Of<'enum'>): void {
  const words = allowed.map(String);
  const text = stringOf(node);
  const meant = text === undefined ? null : closest(text, words);
  const advice = meant
    ? `Did you mean \`${meant}\`?`
    : `It can be ${listWords(words.slice(0, 12))}${words.length > 12 ? ', among others' : ''}.`;
  // The module that writes files forgives capitals, and the validator does not.
  const isFatal =
    path === 'power_state.mode' ||
    (path === 'write_files[].encoding' &&
      !/^(utf-?8|text|plain|raw|ascii)$/i.test(text ?? '') &&
      !words.includes(text?.toLowerCase().trim() ?? ''));
  const shown = node.kind === 'scalar' ? excerpt(node.text) : 'this';
  scope.report(
    'invalid-value',
    at.line,
    `${nameOf(path)} cannot be ${shown}, so cloud-init ${isFatal ? 'does not apply it' : 'warns about it'}. ${advice}`,
    {
      severity: isFatal ? 'error' : 'warning',
      edit:
        meant && text && meant !== text && meant !== 'off'
          ? replaceWord(`Change to ${meant}`, text, meant)
          : undefined,
    },
  );
}

function reportDeprecated(scope: Scope, { path, at, since, isKey }: Of<'deprecated'>): void {
  const key = path.slice(path.lastIndexOf('.') + 1);
  const renamed = key.includes('-') && !path.includes('groups.') ? key.replaceAll('-', '_') : undefined;
  const successor = isKey ? (SUCCESSORS[path] ?? renamed) : undefined;
  const advice = successor
    ? `Use \`${successor}\`.`
    : (ADVICE[path] ?? 'See its hover text for the current form.');
  const subject = isKey ? nameOf(path) : `This form of ${nameOf(path)}`;
  scope.report(
    'deprecated',
    at.line,
    `${subject} is deprecated since cloud-init ${since}. It still works, but the boot can end degraded. ${advice}`,
    {
      edit: successor ? replaceWord(`Rename to ${successor}`, key, successor) : undefined,
    },
  );
}

function checkAge(scope: Scope, root: YamlNode): void {
  if (!scope.target) return;
  const { cloudInit, label } = scope.target;
  for (const [[outer = '', inner], [year, release]] of NEWER_KEYS) {
    if ((year - cloudInit[0] || release - cloudInit[1]) <= 0) continue;
    const top = child(root, outer);
    const [node] =
      inner === undefined ? [top] : [top, ...itemsOf(top)].flatMap((item) => child(item, inner) ?? []);
    if (!node) continue;
    const message = `\`${inner ?? outer}\` needs cloud-init ${year}.${release}, and some current ${label} images ship ${cloudInit.join('.')}, which does not know it.`;
    scope.report('needs-newer-cloud-init', node.line, message);
  }
}
