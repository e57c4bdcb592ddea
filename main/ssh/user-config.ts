import { readFile } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import SSHConfig from 'ssh-config';
import { glob } from 'tinyglobby';
import { FirstbootError, messageOf, refused } from '../../app/errors.ts';
import { ifMissing } from '../store/json-file.ts';

/** What the user's ssh configuration says about one destination. */
export interface HostSettings {
  host: string;
  port: number;
  user: string;
  /** Empty if none is configured. */
  identityFiles: string[];
  identitiesOnly: boolean;
  agent: string | null;
  jumps: string[];
  proxyCommand: string | null;
  knownHosts: { name: string; files: string[]; hashesNames: boolean; acceptsNew: boolean };
}

export type SshConfig = SSHConfig;

const GLOBAL_KNOWN_HOSTS = '/etc/ssh/ssh_known_hosts';
// OpenSSH's own limit.
const MAX_INCLUDE_DEPTH = 16;
// Nothing that a shell would interpret, because a ProxyCommand puts these on a command line.
const DESTINATION =
  /^(?:ssh:\/\/)?(?:(\w[\w.@-]*)@)?(?:\[([\da-f:.%\w]+)\]|([\da-f]*:[\da-f]*:[\da-f:.]*)|(\w[\w.-]*))(?::(\d{1,5}))?$/i;

export function sshFolder(): string {
  return join(homedir(), '.ssh');
}

export async function readSshConfig(file: string | undefined): Promise<SshConfig> {
  const path = file ?? join(sshFolder(), 'config');
  try {
    return SSHConfig.parse(await withIncludes(path, 0).catch(file ? undefined : ifMissing('')));
  } catch (error) {
    throw refused('ssh-config', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** The parser does not follow `Include`. */
async function withIncludes(path: string, depth: number): Promise<string> {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error('its Include lines go round in a circle');
  const lines: string[] = [];
  let section = 'Host *';
  for (const line of new TextDecoder().decode(await readFile(path)).split(/\r?\n/)) {
    if (/^\s*(?:host|match)\b/i.test(line)) section = line;
    const patterns = /^\s*include[\s=]+(.+)/i.exec(line)?.[1];
    if (!patterns) lines.push(forParser(line));
    for (const pattern of words(patterns)) {
      const files = await glob(resolve(sshFolder(), expandHome(pattern)).replaceAll('\\', '/'), {
        absolute: true,
        expandDirectories: false,
      });
      // The section that holds the Include goes on after it.
      for (const file of files.toSorted()) lines.push(await withIncludes(file, depth + 1), section);
    }
  }
  return lines.join('\n');
}

/** The parser takes a ProxyCommand apart and loses some of it, and `Match` sees only two exact spellings. */
function forParser(line: string): string {
  const command = /^\s*proxycommand[\s=]+(.*\S)/i.exec(line)?.[1];
  if (command) return `ProxyCommand ${encodeURIComponent(command)}`;
  return line.replace(/^\s*hostname\b/i, 'HostName').replace(/^\s*user\b/i, 'User');
}

function words(text: string | undefined): string[] {
  return [...(text ?? '').matchAll(/"([^"]*)"|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare ?? '');
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

export function settingsFor(config: SshConfig, destination: string, givenPort?: number): HostSettings {
  const [, givenUser, bracketed, bareAddress, name, portInDestination] = DESTINATION.exec(destination) ?? [];
  const alias = bracketed ?? bareAddress ?? name;
  if (!alias)
    throw new FirstbootError(
      'usage',
      'bad-destination',
      `"${destination}" is not of the form [USER@]HOST[:PORT].`,
    );

  // Without matchExec: false, merely reading the configuration would run its commands.
  const computed = config.compute(
    { Host: alias, ...(givenUser && { User: givenUser }) },
    { ignoreCase: true, matchExec: false },
  );
  const all = (key: string): string[] => [computed[key] ?? []].flat();
  const one = (key: string): string | undefined => all(key).join(' ') || undefined;
  const isOn = (key: string): boolean => /^(?:yes|true)$/i.test(one(key) ?? '');
  const unlessNone = (value: string | undefined): string | null => (value && value !== 'none' ? value : null);

  const host = (one('hostname') ?? alias).replaceAll('%h', alias);
  const port = Number(portInDestination ?? givenPort ?? one('port') ?? 22);
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    throw new FirstbootError(
      'usage',
      'bad-destination',
      `The port of "${destination}" is not between 1 and 65535.`,
    );
  const user = givenUser ?? one('user') ?? userInfo().username;
  const tokens: Record<string, string> = {
    h: host,
    p: String(port),
    r: user,
    n: alias,
    k: one('hostkeyalias') ?? alias,
    d: homedir(),
    u: userInfo().username,
    '%': '%',
  };
  const expand = (text: string): string =>
    text.replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token);
  const paths = (values: string[]): string[] =>
    values.filter((value) => value !== 'none').map((value) => expandHome(expand(value)));

  const userFiles = one('userknownhostsfile')
    ? paths(all('userknownhostsfile'))
    : ['known_hosts', 'known_hosts2'].map((file) => join(sshFolder(), file));
  const agent = (one('identityagent') ?? 'SSH_AUTH_SOCK').replace(
    /^(?:\$\{?(\w+)\}?|(SSH_AUTH_SOCK))$/,
    (_, named?: string, usual?: string) => process.env[named ?? usual ?? ''] ?? '',
  );
  const windowsAgent =
    process.platform === 'win32' && !one('identityagent') ? String.raw`\\.\pipe\openssh-ssh-agent` : null;
  // Of the two ways through a proxy, the one that comes first in the file counts.
  const proxyKind = Object.keys(computed).find((key) => key === 'proxycommand' || key === 'proxyjump');
  const proxy = unlessNone(proxyKind && one(proxyKind));
  return {
    host,
    port,
    user,
    identityFiles: paths(all('identityfile')),
    identitiesOnly: isOn('identitiesonly'),
    agent: unlessNone(expandHome(agent)) ?? windowsAgent,
    jumps: proxy && proxyKind === 'proxyjump' ? proxy.split(',') : [],
    proxyCommand: proxy && proxyKind === 'proxycommand' ? expand(decodeURIComponent(proxy)) : null,
    knownHosts: {
      name: (one('hostkeyalias') ?? (port === 22 ? host : `[${host}]:${port}`)).toLowerCase(),
      files:
        userFiles.length > 0
          ? [
              ...userFiles,
              ...paths(one('globalknownhostsfile') ? all('globalknownhostsfile') : [GLOBAL_KNOWN_HOSTS]),
            ]
          : [],
      hashesNames: isOn('hashknownhosts'),
      acceptsNew: !isOn('stricthostkeychecking'),
    },
  };
}
