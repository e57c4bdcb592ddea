import { child, entryOf, isOff, isOn, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap, YamlNode } from '../cloud-config/yaml-nodes.ts';
import { userEntries, userNames } from './boot.ts';
import type { Boot } from './boot.ts';
import { insertAbove } from './edits.ts';
import { RENDERED } from './jinja-render.ts';
import { excerpt } from './text.ts';

const PUBLIC_KEY =
  /(?:^|\s)((?:sk-)?(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d+)(?:-cert-v01)?(?:@openssh\.com)?)[ \t]+(\S+)/;
const PASSWORD_KEYS = ['passwd', 'hashed_passwd', 'hashed-passwd', 'plain_text_passwd', 'plain-text-passwd'];
// These hand over to a tool that may add logins of its own.
const SETS_UP_MORE = ['ansible', 'chef', 'puppet', 'salt_minion'];
// Their images log in as root, whom `users` does not affect.
const ROOT_LOGIN_PROVIDERS = new Set(['digitalocean', 'vultr', 'hetzner', 'linode', 'ionos']);

/** Users, keys and passwords that leave nobody able to log in. */
export function checkAccounts(boot: Boot): void {
  const { config } = boot;
  checkDefaultUser(boot);
  for (const holder of [config, ...userEntries(config)]) {
    for (const key of keysOf(holder)) checkKey(boot, key);
  }
  for (const user of userEntries(config)) {
    checkPassword(boot, user);
    checkSudo(boot, child(user, 'sudo'));
  }
}

function keysOf(holder: YamlMap): YamlNode[] {
  const keys = child(holder, 'ssh_authorized_keys') ?? child(holder, 'ssh-authorized-keys');
  return keys?.kind === 'scalar' && keys.type === 'string' ? [keys] : itemsOf(keys);
}

function checkDefaultUser(boot: Boot): void {
  const { config, provider, reportAt } = boot;
  const users = entryOf(config, 'users');
  if (
    !users ||
    child(config, 'user') ||
    userNames(config).some((name) => name === 'default' || name.includes(RENDERED))
  )
    return;
  const hasOwnLogin = userEntries(config).some(
    (user) =>
      keysOf(user).length > 0 ||
      ['ssh_import_id', 'ssh-import-id', 'snapuser'].some((key) => child(user, key)) ||
      (isOn(child(config, 'ssh_pwauth')) &&
        (PASSWORD_KEYS.some((key) => child(user, key)) || child(config, 'chpasswd'))),
  );
  const rootLogsIn = isOff(child(config, 'disable_root')) || ROOT_LOGIN_PROVIDERS.has(provider ?? '');
  const installsKeys =
    boot.files.some(({ path }) => path.includes('authorized_keys')) ||
    boot.scripts.some(({ text }) => text.includes('authorized_keys'));
  const [first] = itemsOf(users.value);
  const isUnsure =
    installsKeys ||
    boot.isIncomplete ||
    SETS_UP_MORE.some((key) => child(config, key)) ||
    (users.value.kind === 'list' && !first) ||
    boot.steps.some(({ call }) => call.name === 'tailscale');
  const outcome =
    hasOwnLogin || rootLogsIn
      ? 'Only the logins that are set up here remain'
      : 'The launch key then opens no account, and you are locked out';
  const addDefault = insertAbove('Add the default user', '- default');
  reportAt(
    'default-user-dropped',
    users.key,
    `\`users\` does not list \`default\`, so the image's own user is not created. ${outcome}. Add \`- default\` to keep it.`,
    {
      severity: hasOwnLogin || rootLogsIn ? 'info' : isUnsure ? 'warning' : 'error',
      edit: first && {
        ...addDefault,
        line: first.line,
        rewrite: (line) => (/^ *- /.test(line) ? addDefault.rewrite(line) : null),
      },
    },
  );
}

function checkKey({ reportAt }: Boot, node: YamlNode): void {
  const text = stringOf(node);
  // Placeholders have rules of their own.
  if (text === undefined || text.includes(RENDERED) || /\$\{|\{\{/.test(text)) return;
  const [, type, body = ''] = PUBLIC_KEY.exec(text) ?? [];
  const outcome = 'so nobody can log in with it';
  if (text.includes('PRIVATE KEY')) {
    reportAt(
      'ssh-key-invalid',
      node,
      `This is a private key, ${outcome}. Give the content of the .pub file, and replace the key if it was ever sent.`,
    );
  } else if (type === undefined) {
    const isMistake = /^(~|\/|file\()|\.pub$|^AAAA|BEGIN (SSH2 )?PUBLIC KEY/.test(text.trim());
    reportAt(
      'ssh-key-invalid',
      node,
      `This is not an OpenSSH public key such as \`ssh-ed25519 AAAA…\`, ${outcome}.`,
      {
        severity: isMistake ? 'error' : 'warning',
      },
    );
  } else if (!isWholeKey(type, body)) {
    // Only a warning, because samples shorten their keys and another key may work.
    reportAt('ssh-key-invalid', node, `This ${type} key is cut short or has a break in it, ${outcome}.`, {
      severity: 'warning',
    });
  }
}

/** A key is a run of length-prefixed fields, of which the first repeats its type. */
function isWholeKey(type: string, body: string): boolean {
  const blob = Buffer.from(body, 'base64');
  if (/[^A-Za-z0-9+/=]/.test(body) || blob.toString('latin1', 4, 4 + type.length) !== type) return false;
  if (type.includes('-cert-')) return true;
  let [at, fields] = [0, 0];
  for (; at + 4 <= blob.length; fields += 1) at += 4 + blob.readUInt32BE(at);
  return at === blob.length && fields >= (type === 'ssh-ed25519' ? 2 : 3);
}

function checkPassword({ reportAt }: Boot, user: YamlMap): void {
  const key = PASSWORD_KEYS.find((name) => child(user, name));
  const entry = key === undefined ? undefined : entryOf(user, key);
  const password = stringOf(entry?.value);
  if (!entry || password === undefined || /^[*!]|^$/.test(password) || password.includes(RENDERED)) return;
  if (!key?.startsWith('plain') && !/^\$|^[./\w]{13}$/.test(password)) {
    const message = `\`${key}\` takes a hash, and this is not one, so the password will not work. Make one with \`openssl passwd -6\`.`;
    reportAt('password-unusable', entry.key, message);
  } else if (!isOff(child(user, 'lock_passwd') ?? child(user, 'lock-passwd'))) {
    reportAt(
      'password-unusable',
      entry.key,
      'This password is locked as soon as it is set. Add `lock_passwd: false` to log in with it.',
      {
        severity: child(user, 'lock_passwd') ? 'info' : 'warning',
      },
    );
  }
}

function checkSudo({ reportAt }: Boot, sudo: YamlNode | undefined): void {
  for (const node of sudo?.kind === 'list' ? sudo.items : sudo ? [sudo] : []) {
    if (node.kind !== 'scalar' || node.text.includes(RENDERED) || !node.value) continue;
    if (node.text.includes('=') && !/NOPASSWD(?! *:)/.test(node.text)) continue;
    const message = `${excerpt(node.text)} is not a sudoers rule, so the user gets no sudo. Write one such as \`ALL=(ALL) NOPASSWD:ALL\`.`;
    reportAt('sudo-rule-invalid', node, message);
  }
}
