import { readFile } from 'node:fs/promises';
import { FirstbootError } from '../../app/errors.ts';
import { findProvider } from '../providers/registry.ts';
import { quote } from '../../app/userdata/quote.ts';
import type { Home } from '../store/home.ts';
import { ifMissing, writePrivate } from '../store/json-file.ts';
import { knownHostsPath, launchKeyPath } from '../store/ledger.ts';
import { findOwnInstance, hostKeyOf } from './own-instance.ts';

/** The arguments with which OpenSSH logs in to an instance of ours, trusting the host key that was pinned. */
export async function sshArguments(home: Home, id: string): Promise<string[]> {
  const { entry, member } = (await findOwnInstance(home, id)) ?? {};
  const host = member?.host ?? entry?.host;
  if (!host || !entry?.user)
    throw new FirstbootError(
      'usage',
      'unknown-run',
      `There is no instance "${id}" with an address. "firstboot list" shows them.`,
    );
  const { user, cloud } = entry;
  const hostKey = hostKeyOf(entry, member);
  const knownHosts = knownHostsPath(home, entry.id);
  const alias = `firstboot-${id}`;
  if (hostKey) await addKnownHost(knownHosts, `${alias} ${keyTypeOf(hostKey)} ${hostKey}`);
  const route = cloud
    ? { kind: 'tcp' as const, host, port: cloud.sshPort }
    : await (await findProvider(entry.provider)).routeTo({ ...entry, host });
  const options = [
    'IdentitiesOnly=yes',
    `IdentityFile=${pathOption(launchKeyPath(home, entry.id))}`,
    `UserKnownHostsFile=${pathOption(knownHosts)}`,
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

/** The members of a group share one file. */
async function addKnownHost(path: string, line: string): Promise<void> {
  const known = await readFile(path, 'utf8').catch(ifMissing(''));
  if (!known.includes(line)) await writePrivate(path, `${known}${line}\n`);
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
