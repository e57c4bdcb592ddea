import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { projectFiles, readProject, writeProject } from './project-folder.ts';
import { readInput, readInputs } from './read-input.ts';

const PROJECT = {
  files: [
    { name: 'base.yaml', bytes: Buffer.from('#cloud-config\r\n'), merge: 'list(append)+dict()' },
    { name: 'parts/boot.sh', bytes: Buffer.from('#!/bin/sh\n'), type: 'text/x-shellscript-per-boot' },
  ],
  attachments: [{ name: 'logo.bin', path: '/srv/logo', mode: '0600', bytes: Buffer.from([0, 255]) }],
  variables: { port: '80', host: 'web' },
  checks: ['true'],
};

let root = '';
let folder = '';
let manifest = '';
beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'firstboot-inputs-'));
  folder = join(root, 'project');
  manifest = join(folder, 'firstboot.json');
  await writeProject(manifest, PROJECT);
});
afterEach(() => rmSync(root, { recursive: true }));

test('a saved project reads back the same, and its manifest suits git', async () => {
  expect(await readProject(manifest)).toEqual(PROJECT);
  expect(readFileSync(manifest, 'utf8')).toMatch(/^\{\n {2}"version": 1,\n[^]*"host"[^]*"port"[^]*\}\n$/);
});

test('a folder or its manifest stands for the project, and given variables win', async () => {
  const project = await readInputs([folder], { port: '81' });
  expect(project.files.map(({ name }) => name)).toEqual([
    join(folder, 'base.yaml'),
    join(folder, 'parts/boot.sh'),
  ]);
  expect(project.variables).toEqual({ port: '81', host: 'web' });
  expect((await readInput(manifest)).files).toEqual(project.files);
});

test('a manifest may have a byte order mark', async () => {
  writeFileSync(manifest, `\ufeff${readFileSync(manifest, 'utf8')}`);
  expect(await readProject(manifest)).toEqual(PROJECT);
});

test.each(['latin1', 'utf16le'] as const)('a manifest in %s is refused, not misread', async (encoding) => {
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace('web', 'café'), encoding);
  await expect(readProject(manifest)).rejects.toThrow(/is not UTF-8.*UTF-16.*Save it as UTF-8/);
});

test.each([
  ['a NUL', 'a\0b', 'damaged-file'],
  ['more than any path', 'a/'.repeat(100_000), 'damaged-file'],
  ['more than the system takes', 'a'.repeat(1000), 'unreadable-file'],
  ['a file for a folder', 'firstboot.json/a', 'unreadable-file'],
])("a part's name with %s is refused", async (_, file, code) => {
  writeFileSync(manifest, JSON.stringify({ version: 1, parts: [{ file }] }));
  await expect(readProject(manifest)).rejects.toMatchObject({ kind: 'refused', code });
});

test('a variable may be a bare number, unless JSON would change it', async () => {
  const saved = readFileSync(manifest, 'utf8');
  writeFileSync(manifest, saved.replace('"80"', '80'));
  expect(await readProject(manifest)).toEqual(PROJECT);
  for (const number of ['3.10', '8.0', '12345678901234567890']) {
    writeFileSync(manifest, saved.replace('"80"', number));
    await expect(readProject(manifest)).rejects.toThrow(`Write "${number}".`);
  }
});

const parts = [{ file: 'base.yaml' }];
test.each([
  ['newer-format', { version: 2, parts }],
  ['damaged-file', { version: 1, parts, variable: {} }],
  ['damaged-file', { version: 1, parts: [] }],
  ['damaged-file', { version: 1, parts, attachments: [{ file: 'logo.bin', path: 'relative' }] }],
  ['unreadable-file', { version: 1, parts: [{ file: 'missing.yaml' }] }],
  ['outside-project', { version: 1, parts: [{ file: '../private' }] }],
  ['outside-project', { version: 1, parts, attachments: [{ file: 'link/key', path: '/key' }] }],
])('refuses with %s: %j', async (code, content) => {
  mkdirSync(join(root, 'elsewhere'));
  writeFileSync(join(root, 'elsewhere/key'), 'private');
  symlinkSync(join(root, 'elsewhere'), join(folder, 'link'), 'junction');
  writeFileSync(manifest, JSON.stringify(content));
  await expect(readInput(folder)).rejects.toMatchObject({ code });
});

test.each([
  ['name-clash', 'base.yaml'],
  ['name-clash', 'firstboot.json'],
  ['outside-project', '../escape'],
])('saving refuses with %s for a file named %s', async (code, name) => {
  const files = [...PROJECT.files, { name, bytes: Buffer.from('other') }];
  await expect(projectFiles(manifest, { ...PROJECT, files })).rejects.toMatchObject({ code });
});

test('an address picks a resource from a plan, unless a file has that very name', async () => {
  const resources = [{ address: 'aws_instance.a', type: 'aws_instance', values: { user_data: '#!/bin/sh' } }];
  writeFileSync(
    join(root, 'plan.json'),
    JSON.stringify({ format_version: '1.0', values: { root_module: { resources } } }),
  );
  writeFileSync(join(root, 'plan.json#2'), 'itself');
  const text = async (name: string) => String((await readInput(join(root, name))).files[0]?.bytes);
  expect([await text('plan.json#aws_instance.a'), await text('plan.json#2')]).toEqual([
    '#!/bin/sh',
    'itself',
  ]);
});
