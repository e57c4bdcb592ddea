import { FirstbootError } from '../../app/errors.ts';
import { findProvider } from '../providers/registry.ts';
import { quote } from '../ssh/quote.ts';
import type { Home } from '../store/home.ts';
import { writePrivate } from '../store/json-file.ts';
import { knownHostsPath, launchKeyPath, readLedgerEntry } from '../store/ledger.ts';

/** The arguments with which OpenSSH logs in to an instance of ours, trusting the host key that was pinned. */
export async function sshArguments(home: Home, id: string): Promise<string[]> {
  const entry = await readLedgerEntry(home, id);
  if (!entry?.host || !entry.user)
    throw new FirstbootError(
      'usage',
      'unknown-run',
      `There is no instance "${id}" with an address. "firstboot list" shows them.`,
    );
  const { host, user, hostKey, cloud } = entry;
  const alias = `firstboot-${id}`;
  if (hostKey) await writePrivate(knownHostsPath(home, id), `${alias} ${keyTypeOf(hostKey)} ${hostKey}\n`);
  const route = cloud
    ? { kind: 'tcp' as const, host, port: cloud.sshPort }
    : await (await findProvider(entry.provider)).routeTo({ ...entry, host });
  const options = [
    'IdentitiesOnly=yes',
    `IdentityFile=${pathOption(launchKeyPath(home, id))}`,
    `UserKnownHostsFile=${pathOption(knownHostsPath(home, id))}`,
    `HostKeyAlias=${alias}`,
    ...(cloud?.jump ? [`ProxyJump=${cloud.jump}`] : []),
    // An option is one line, and the relay is a script.
    ...(route.kind === 'command'
      ? [`ProxyCommand=${asCommandLine([route.program, ...route.args.map(asOneLine)]).replaceAll('%', '%%')}`]
      : []),
    ...(route.kind === 'tcp' && route.port !== 22 ? [`Port=${route.port}`] : []),
  ];
  return [
    ...options.flatMap((option) => ['-o', option]),
    '--',
    `${user}@${route.kind === 'tcp' ? route.host : host}`,
  ];
}

export function asCommandLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(' ');
}

function asOneLine(script: string): string {
  return script
    .trim()
    .replace(/(?<=\b(?:do|then)|&)\n\s*/g, ' ')
    .replace(/\n\s*/g, '; ');
}

/** ssh splits these at spaces, and expands `%`. */
function pathOption(path: string): string {
  const escaped = path.replaceAll('%', '%%');
  return /\s/.test(path) ? `"${escaped}"` : escaped;
}

/** A public key starts with the length of its type's name, and then that name. */
function keyTypeOf(base64: string): string {
  const key = Buffer.from(base64, 'base64');
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}
