import { expect, test } from 'vitest';
import { checkUserData } from './check.ts';

const filesOf = (body: string) => [{ name: 'a.yaml', bytes: Buffer.from(`#cloud-config\n${body}\n`) }];

test('an unset variable is the only finding on its line', async () => {
  expect(await checkUserData({ files: filesOf('hostname: @var{name}') }, undefined)).toMatchObject([
    { rule: 'variable-not-set', severity: 'error', line: 2 },
  ]);
});

test('lines and fixes are those of the saved file, after a value of several lines', async () => {
  const userData = {
    files: filesOf('@var{head}\nruncmds: [id]'),
    variables: { head: 'hostname: a\nfqdn: a.b' },
  };
  expect(await checkUserData(userData, undefined)).toMatchObject([
    { rule: 'unknown-key', line: 3, fix: { line: 3, after: ['runcmd: [id]'] } },
  ]);
});

test('no fix writes the value of a variable into the file', async () => {
  const [finding] = await checkUserData(
    { files: filesOf('runcmds: [@var{a}]'), variables: { a: 'id' } },
    undefined,
  );
  expect([finding?.rule, finding?.fix]).toEqual(['unknown-key', undefined]);
});

test('the provider decides whether dropping the default user locks anyone out', async () => {
  const severity = async (provider: 'aws' | 'digitalocean') =>
    (await checkUserData({ files: filesOf('users: [ada]') }, undefined, provider))[0]?.severity;
  expect([await severity('aws'), await severity('digitalocean')]).toEqual(['error', 'info']);
});

test('attachments are linted as written files, under their own names', async () => {
  const attach = (name: string, mode: string, text: string) => ({
    name,
    path: `/opt/${name}`,
    mode,
    bytes: Buffer.from(text),
  });
  const attachments = [
    attach('plain.sh', '0644', '#!/bin/sh\n'),
    attach('windows.sh', '0755', '#!/bin/sh\r\n'),
  ];
  expect(
    await checkUserData({ files: filesOf('runcmd: [/opt/plain.sh]'), attachments }, undefined),
  ).toMatchObject([
    { file: 'a.yaml', line: 2, rule: 'script-not-executable' },
    { file: 'windows.sh', line: null, rule: 'script-crlf' },
  ]);
});
