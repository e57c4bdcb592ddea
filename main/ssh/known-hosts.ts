import { createHmac, randomBytes } from 'node:crypto';
import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import type { HostKeyPolicy } from './connection.ts';
import { keyFingerprint } from './keys.ts';

export interface KnownHostsOptions {
  /** As it stands in the file: a name, `[name]:port`, or a HostKeyAlias. */
  name: string;
  /** A new key is added to the first. */
  files: string[];
  hashesNames: boolean;
  acceptsNew: boolean;
  onPinned: (message: string) => void;
}

interface Entry {
  isRevoked: boolean;
  type: string;
  key: Buffer;
  place: string;
}

const ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

/** OpenSSH's `accept-new`: an unknown key is added, and a changed or revoked one stops the connection. */
export async function knownHostsPolicy(options: KnownHostsOptions): Promise<HostKeyPolicy> {
  const { name } = options;
  const entries = (await Promise.all(options.files.map((file) => readEntries(file, name)))).flat();
  const trusted = (): Entry[] => entries.filter(({ isRevoked }) => !isRevoked);
  const isKnown = (key: Buffer): boolean => trusted().some((entry) => entry.key.equals(key));
  return {
    algorithms: () => {
      const isOnFile = (algorithm: string): boolean =>
        trusted().some(({ type }) => type === algorithm.replace(/^rsa-.*/, 'ssh-rsa'));
      return ALGORITHMS.toSorted((left, right) => Number(isOnFile(right)) - Number(isOnFile(left)));
    },
    objection: (key) => {
      const revoked = entries.find((entry) => entry.isRevoked && entry.key.equals(key));
      if (revoked) return `The host key of ${name}, ${keyFingerprint(key)}, is revoked in ${revoked.place}.`;
      if (isKnown(key)) return null;
      const pinned = trusted().find(({ type }) => type === typeOf(key)) ?? trusted()[0];
      if (pinned)
        return `The host key of ${name} changed from ${keyFingerprint(pinned.key)} (${pinned.place}) to ${keyFingerprint(key)}.`;
      return options.acceptsNew
        ? null
        : `The host key of ${name}, ${keyFingerprint(key)}, is unknown, and StrictHostKeyChecking is on.`;
    },
    pin: async (key) => {
      const [file] = options.files;
      if (isKnown(key)) return;
      entries.push({ isRevoked: false, type: typeOf(key), key, place: 'first seen in this run' });
      const where = file
        ? await addEntry(file, options.hashesNames ? hashedName(name, randomBytes(20)) : name, key)
        : 'for this run';
      options.onPinned(`The host key of ${name} was unknown. ${keyFingerprint(key)} is now pinned ${where}.`);
    },
  };
}

function typeOf(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

async function readEntries(file: string, name: string): Promise<Entry[]> {
  const text = await readFile(file, 'utf8').catch(ifMissing(''));
  return text.split('\n').flatMap((line, index) => {
    const fields = line.trim().split(/\s+/);
    const marker = fields[0]?.startsWith('@') ? fields.shift() : undefined;
    const [hosts = '', type = '', key] = fields;
    // ssh2 cannot check certificates, so an authority says nothing about the key that it is shown.
    if (!key || hosts.startsWith('#') || marker === '@cert-authority' || !namesHost(hosts, name)) return [];
    return [
      {
        isRevoked: marker === '@revoked',
        type,
        key: Buffer.from(key, 'base64'),
        place: `${file}:${index + 1}`,
      },
    ];
  });
}

function hashedName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

function namesHost(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|'))
    return hosts === hashedName(name, Buffer.from(hosts.split('|')[2] ?? '', 'base64'));
  const matching = hosts.split(',').filter((pattern) => {
    const source = pattern
      .replace(/^!/, '')
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    return new RegExp(`^${source}$`, 'i').test(name);
  });
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

async function addEntry(file: string, hosts: string, key: Buffer): Promise<string> {
  try {
    await mkdir(dirname(file), PRIVATE_FOLDER);
    const before = await readFile(file, 'utf8').catch(ifMissing(''));
    const lineBreak = before === '' || before.endsWith('\n') ? '' : '\n';
    await appendWhole(file, `${lineBreak}${hosts} ${typeOf(key)} ${key.toString('base64')}\n`);
    return `in ${file}`;
  } catch (error) {
    // A CI job's ~/.ssh is often read-only, and OpenSSH carries on there too.
    return `for this run only, as ${file} cannot be written (${(error as NodeJS.ErrnoException).code})`;
  }
}

/** Half a key would pass for a changed one at the next login. */
async function appendWhole(path: string, line: string): Promise<void> {
  const file = await open(path, 'a', PRIVATE_FILE.mode);
  try {
    const { bytesWritten } = await file.write(line);
    if (bytesWritten === Buffer.byteLength(line)) return;
    await file.truncate((await file.stat()).size - bytesWritten);
    throw Object.assign(new Error('The disk is full.'), { code: 'ENOSPC' });
  } finally {
    await file.close();
  }
}
