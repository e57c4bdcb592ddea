import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import type { AnyAuthMethod, ParsedKey } from 'ssh2';
import { refused } from '../../app/errors.ts';
import { ifMissing } from '../store/json-file.ts';
import { sshFolder } from './user-config.ts';
import type { HostSettings } from './user-config.ts';

/** Undefined if there is nobody to ask. */
export type AskPassphrase = (keyFile: string) => Promise<string | undefined>;

const DEFAULT_KEYS = ['id_ed25519', 'id_ecdsa', 'id_rsa'];

/** The ways to log in, in the order to try them. The agent only signs; it is never forwarded. */
export async function findIdentities(
  settings: HostSettings,
  keyFile: string | undefined,
  ask: AskPassphrase,
): Promise<AnyAuthMethod[]> {
  const { user: username, agent, identityFiles } = settings;
  const named = keyFile ? [keyFile, ...identityFiles] : identityFiles;
  const files = named.length > 0 ? named : DEFAULT_KEYS.map((name) => join(sshFolder(), name));
  const agentKeys = agent ? await listAgentKeys(agent) : [];
  const methods: AnyAuthMethod[] = [];
  const problems: string[] = [];
  let usesAgent = agentKeys.length > 0 && !settings.identitiesOnly;

  for (const file of files) {
    const text = await readFile(file, 'utf8').catch(ifMissing(null));
    if (text === null && file === keyFile)
      throw refused('unreadable-key', `Cannot read the key ${file}: there is no such file.`);
    if (text === null) continue;
    let key = parseKey(text);
    if (key instanceof Error || !key.isPrivateKey()) {
      if (await agentHolds(agentKeys, file)) {
        usesAgent = true;
        continue;
      }
      // A locked key that nobody named is not worth a question while something else may work.
      const isWorthAsking = named.includes(file) || (methods.length === 0 && !usesAgent);
      if (isLocked(key) && isWorthAsking) key = parseKey(text, await ask(file));
    }
    if (!(key instanceof Error) && key.isPrivateKey()) methods.push({ type: 'publickey', username, key });
    else problems.push(describeProblem(file, key));
    if (file === keyFile && problems.length > 0) throw refused('unreadable-key', problems.join(' '));
  }

  if (agent && usesAgent) methods.push({ type: 'agent', username, agent });
  if (methods.length > 0) return methods;
  throw refused(
    'no-identity',
    problems.join(' ') || 'There is no key to log in with. Name one with -i, or add one to your ssh agent.',
  );
}

function parseKey(text: string, passphrase?: string): ParsedKey | Error {
  return ssh2.utils.parseKey(text.trim(), passphrase);
}

function isLocked(key: ParsedKey | Error): boolean {
  return key instanceof Error && /passphrase/i.test(key.message);
}

function describeProblem(file: string, key: ParsedKey | Error): string {
  if (!(key instanceof Error))
    return `${file} is a public key, and the agent does not hold its private half.`;
  if (!isLocked(key))
    return `Cannot read the key ${file}: ${key.message}. Keys in OpenSSH's own format work.`;
  return /no passphrase/i.test(key.message)
    ? `${file} needs a passphrase. Give it, or add the key to your ssh agent.`
    : `The passphrase of ${file} is wrong.`;
}

function listAgentKeys(socket: string): Promise<Buffer[]> {
  return new Promise((resolve) => {
    ssh2
      .createAgent(socket)
      .getIdentities((_error, keys = []) => resolve(keys.map((key) => (key as ParsedKey).getPublicSSH())));
  });
}

async function agentHolds(agentKeys: Buffer[], file: string): Promise<boolean> {
  const key = parseKey(
    await readFile(file.endsWith('.pub') ? file : `${file}.pub`, 'utf8').catch(ifMissing('')),
  );
  return !(key instanceof Error) && agentKeys.some((held) => held.equals(key.getPublicSSH()));
}
