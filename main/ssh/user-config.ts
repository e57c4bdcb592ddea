import { readFile } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import SSHConfig from 'ssh-config';
import { glob } from 'tinyglobby';
import { FirstbootError, messageOf, refused } from '../../app/errors.ts';
import { ifMissing } from '../store/json-file.ts';
import { readConfigLine } from './config-line.ts';
import type { ConfigLine } from './config-line.ts';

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
// The parser is shown no others, because it acts on some: `CanonicalDomains` has it run nslookup.
const KEYWORDS = new Set(
  `host match include hostname port user proxyjump proxycommand identityfile identitiesonly identityagent
  hostkeyalias userknownhostsfile globalknownhostsfile hashknownhosts stricthostkeychecking`.split(/\s+/),
);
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
    if (error instanceof FirstbootError) throw error;
    throw refused('ssh-config', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** The parser does not follow `Include`. */
async function withIncludes(path: string, depth: number): Promise<string> {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error('its Include lines go round in a circle');
  const lines: string[] = [];
  let section = 'Host *';
  for (const line of readLines(path, await readFile(path))) {
    const text = forParser(line);
    if (line.keyword === 'host' || line.keyword === 'match') section = text;
    if (line.keyword !== 'include') lines.push(text);
    for (const pattern of line.keyword === 'include' ? line.words : []) {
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

function readLines(path: string, bytes: Uint8Array): ConfigLine[] {
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    try {
      return readConfigLine(line, KEYWORDS) ?? [];
    } catch (error) {
      throw refused('ssh-config', `Cannot read line ${index + 1} of ${path}: ${messageOf(error)}.`);
    }
  });
}

/** The parser takes a ProxyCommand apart and loses some of it, and `Match` sees only two exact spellings. */
function forParser({ keyword, rest, words }: ConfigLine): string {
  if (keyword === 'match') return `Match ${rest}`;
  if (keyword === 'proxycommand') return `ProxyCommand ${encodeURIComponent(rest)}`;
  const spelling = { hostname: 'HostName', user: 'User' }[keyword] ?? keyword;
  const values = keyword === 'host' || keyword.endsWith('knownhostsfile') ? words : [words.join(' ')];
  return [spelling, ...values.map((value) => `"${value.replaceAll('"', '\\"')}"`)].join(' ');
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

function expandVariables(path: string): string {
  return path.replace(/\$\{(\w+)\}/g, (written, name: string) => process.env[name] ?? written);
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
  const unlessNone = (value: string | undefined): string | null =>
    value && !/^none$/i.test(value) ? value : null;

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
    values.filter(unlessNone).map((value) => expandHome(expandVariables(expand(value))));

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
    agent: (one('identityagent') ? paths([agent])[0] : agent) || windowsAgent,
    jumps: proxy && proxyKind === 'proxyjump' ? proxy.split(/\s*,\s*/) : [],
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
