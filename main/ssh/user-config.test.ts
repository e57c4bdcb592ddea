import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readSshConfig, settingsFor } from './user-config.ts';

let home: string;

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'firstboot-home-'));
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
  vi.stubEnv('SSH_AUTH_SOCK', '/agent');
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function write(name: string, text: string) {
  const path = join(home, '.ssh', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function settings(config: string, destination = 'web', port?: number) {
  write('config', config);
  return settingsFor(await readSshConfig(undefined), destination, port);
}

test('no configuration gives the defaults', async () => {
  expect(settingsFor(await readSshConfig(undefined), 'me@web')).toMatchObject({
    host: 'web',
    port: 22,
    user: 'me',
    agent: '/agent',
    knownHosts: { name: 'web', acceptsNew: true },
  });
});

test('the first value wins, keys add up, and the command line beats both', async () => {
  const config = `Host web\n user deploy\n Port=2222\n IdentityFile ~/a\nHost *\n User root\n IdentityFile %d/%r\n`;
  expect(await settings(config)).toMatchObject({
    user: 'deploy',
    identityFiles: [`${home}/a`, `${home}/deploy`],
    knownHosts: { name: '[web]:2222' },
  });
  expect(await settings(config, 'me@web', 23)).toMatchObject({ user: 'me', port: 23 });
});

test.for([
  ['ssh://me@web:2200', 'web', 2200],
  ['[2001:db8::1]:2200', '2001:db8::1', 2200],
  ['2001:db8::1', '2001:db8::1', 22],
] as const)('reads the destination %s', async ([destination, host, port]) => {
  expect(await settings('', destination)).toMatchObject({ host, port });
});

test.for(['web;reboot', '$(id)@web', '-oProxyCommand=x', 'web:0', 'web:70000', ''])(
  'refuses the destination "%s"',
  async (destination) => {
    await expect(settings('', destination)).rejects.toMatchObject({ code: 'bad-destination' });
  },
);

test.for([
  `sh -c "aws ssm start-session --target web --parameters 'portNumber=22'"`,
  `sh -c "tunnel \\"$(lookup web)\\" '#1'  --token=YQ=="`,
  `"/opt/cloud sdk/tunnel"`,
])('hands the shell a ProxyCommand as it was written: %s', async (command) => {
  const written = command.replace('web', '%h').replace('22', '%p');
  expect((await settings(`ProxyCommand ${written}\n`)).proxyCommand).toBe(command);
});

test('the first of ProxyCommand and ProxyJump counts, and "none" turns both off', async () => {
  const general = 'Host *\n ProxyJump one,two\n';
  expect(await settings(general)).toMatchObject({ jumps: ['one', 'two'], proxyCommand: null });
  expect(await settings(`Host web\n ProxyCommand nc %h\n${general}`)).toMatchObject({
    jumps: [],
    proxyCommand: 'nc web',
  });
  expect(await settings(`Host web\n ProxyJump none\n${general}`)).toMatchObject({
    jumps: [],
    proxyCommand: null,
  });
});

test('Match sees the real host name, and its exec is never run', async () => {
  const config = `Host web\n Hostname %h.test\nMatch exec true\n Port 1\nHost db\n hostname db.test\nMatch host db.test\n Port 2\n`;
  expect(await settings(config)).toMatchObject({ host: 'web.test', port: 22 });
  expect((await settings(config, 'db')).port).toBe(2);
});

test('Include takes globs, and the section around it goes on afterwards', async () => {
  write('parts/db.conf', 'Host db\n Port 1\n');
  const config = 'Host web\n Include parts/*.conf missing\n Port 2\n';
  expect((await settings(config)).port).toBe(2);
});

test('a known_hosts path may hold spaces', async () => {
  const { knownHosts } = await settings(
    'UserKnownHostsFile "~/my hosts" ~/more\nGlobalKnownHostsFile none\n',
  );
  expect(knownHosts.files).toEqual([`${home}/my hosts`, `${home}/more`]);
});

test('a circle of Includes and a missing -F file are refused', async () => {
  await expect(settings('Include config\n')).rejects.toMatchObject({ code: 'ssh-config' });
  await expect(readSshConfig(join(home, 'none'))).rejects.toMatchObject({ code: 'ssh-config' });
});

test.for([
  [`'/keys/my key'`, '/keys/my key'],
  [String.raw`/keys/my\ key # the old one`, '/keys/my key'],
  ['/keys/web#2', '/keys/web#2'],
  [String.raw`"C:\Users\Jo O'Neil\key"`, String.raw`C:\Users\Jo O'Neil\key`],
  ['${KEYS}/web', '/keys/web'],
])('reads the path %s as OpenSSH does', async ([written, path]) => {
  vi.stubEnv('KEYS', '/keys');
  expect((await settings(`Host web\r\n IdentityFile = ${written}\r\n`)).identityFiles).toEqual([path]);
});

test('IdentityAgent takes tokens and variables, and "none" in any case', async () => {
  vi.stubEnv('RUNTIME', '/run');
  expect((await settings('IdentityAgent ${RUNTIME}/%h.sock')).agent).toBe('/run/web.sock');
  expect(await settings('IdentityAgent None\nProxyJump None')).toMatchObject({ agent: null, jumps: [] });
});

test('the no-break spaces of a web page count as spaces', async () => {
  expect((await settings('Host\u00a0web\n\u00a0\u00a0HostName\u00a0web.test\n')).host).toBe('web.test');
});

test.for([
  ['HostName', 'HostName has no value'],
  ['HostName: web.test', 'it does not start with a keyword and a space'],
  ['User "deploy', 'a quote is not closed'],
])('refuses "%s" with its line, where it would log in somewhere else', async ([line, reason]) => {
  await expect(settings(`Host web\n ${line}\n Port 23\n`)).rejects.toThrow(
    `Cannot read line 2 of ${join(home, '.ssh', 'config')}: ${reason}.`,
  );
});

test('a keyword that is not supported has no effect', async () => {
  const config = `Host web\n LocalForward\n RemoteCommand echo "up\n Port 23\n`;
  expect(await settings(config)).toMatchObject({ host: 'web', port: 23 });
});
