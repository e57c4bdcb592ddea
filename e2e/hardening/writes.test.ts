// Each kind of write that replaces something, against each way in which a write can fail.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { TestContext } from 'vitest';
import { settingsSchema } from '../../app/contract/documents.ts';
import { generateKeyPair } from '../../main/ssh/keys.ts';
import { knownHostsPolicy } from '../../main/ssh/known-hosts.ts';
import { pointAt } from '../clouds/desk.ts';
import { CLI, Desk } from '../support/cli.ts';
import { ageAll, filesIn, inWindow, killedAt } from './rig.ts';
import { SmallDisk } from './small-disk.ts';

interface Write {
  /** On the small disk. The first is the one whose write fails. */
  files: Record<string, string>;
  act: (desk: Desk, path: string) => Promise<unknown>;
  /** Any of the files may be the first to fail. */
  isSeveral?: boolean;
}

// Longer than a block on any system, so that a disk can have room for a part of it.
const LONG = 'a comment that takes room\n'.repeat(6000);
const many = <Item>(make: (index: number) => Item) => Array.from({ length: 1000 }, (_, index) => make(index));
const PROJECT = {
  files: [{ name: 'a.yaml', bytes: Buffer.from(`#cloud-config\n${LONG.replace(/^a/gm, '#')}`) }],
  attachments: [],
  variables: {},
  checks: [],
};
const LOG = { name: 'cloud-init-output.log', bytes: Buffer.from(LONG) };
const HOST_KEY = generateKeyPair('').publicKey.split(' ')[1] ?? '';
const ENTRY = { version: 1, id: 'one', name: 'a', provider: 'sandbox', createdAt: '2026-01-01T00:00:00Z' };

function cli(...args: string[]) {
  return async (desk: Desk) => {
    const { stdout, stderr, exitCode } = await desk.run([...args, '--json']);
    if (exitCode === 0) return;
    const { error } = stdout ? JSON.parse(stdout) : { error: { code: 'killed' } };
    if (stdout) expect([exitCode, stderr]).toEqual([70, `firstboot: ${error.message}\n`]);
    throw error;
  };
}

const WRITES: Record<string, Write> = {
  presets: {
    files: {
      'data/presets.json': JSON.stringify({
        version: 1,
        presets: many((index) => ({ name: `p${index}`, provider: 'aws' })),
      }),
    },
    act: cli('presets', 'save', 'new', '--provider=vultr'),
  },
  accounts: {
    files: {
      'data/accounts.json': JSON.stringify({
        version: 1,
        accounts: many((index) => ({
          provider: 'google',
          name: `a${index}`,
          settings: {},
          keychainKey: null,
        })),
      }),
    },
    act: cli('accounts', 'remove', 'google', 'a1'),
  },
  "a launch's known hosts": {
    files: {
      'data/keys/one.known_hosts': LONG,
      'data/ledger/one.json': JSON.stringify({ ...ENTRY, host: '127.0.0.1:1', user: 'a', hostKey: HOST_KEY }),
    },
    act: cli('ssh', 'one', '--print'),
  },
  'the draft': {
    files: { 'data/draft.json': 'the last draft' },
    act: (desk) =>
      inWindow(desk, (api) =>
        api.draft.save({
          project: PROJECT,
          location: null,
          isDirty: true,
          settings: settingsSchema.parse({}),
        }),
      ),
  },
  "the user's file": {
    files: { 'work/a.yaml': 'as it was' },
    act: (desk, path) =>
      inWindow(desk, (api) =>
        api.files.save({ project: PROJECT, location: { kind: 'file', path }, overwrite: true }),
      ),
  },
  // The manifest would fit, and must not get ahead of its part.
  "the user's project": {
    files: { 'work/a.yaml': 'as it was', 'work/firstboot.json': '{}' },
    isSeveral: true,
    act: (desk, path) =>
      inWindow(desk, (api) =>
        api.files.save({
          project: PROJECT,
          location: { kind: 'project', path: dirname(path) },
          overwrite: true,
        }),
      ),
  },
  'an export of a run': {
    files: { 'work/run.ndjson': 'an older export' },
    act: (desk, path) =>
      inWindow(desk, async (api) => {
        const { id } = await api.runs.explain({ logs: [LOG] });
        await api.share.save({ id, format: 'recording', isRedacted: false, path, overwrite: true });
      }),
  },
  'an export to Terraform': {
    files: { 'work/main.tf': 'an older export' },
    act: (desk, path) => {
      const flags = ['--format=terraform', '--provider=google', '--region=a-b1-c', '--size=s', '--image=i'];
      return cli(
        'export',
        'project',
        desk.write('a.yaml', PROJECT.files[0]?.bytes ?? ''),
        ...flags,
        `--out=${path}`,
      )(desk);
    },
  },
  'a saved log': {
    files: { 'work/output.log': 'an older log' },
    act: (desk, path) =>
      inWindow(desk, async (api) => {
        const { id } = await api.runs.explain({ logs: [LOG] });
        await api.logs.save({ id, source: 'output', path, overwrite: true });
      }),
  },
};

async function setUp({ files }: Pick<Write, 'files'>, context: TestContext, isMounted = true) {
  const desk = new Desk();
  pointAt(desk);
  context.onTestFinished(() => desk.remove());
  const [name = ''] = Object.keys(files);
  const folder = join(desk.folder, name.split('/')[0] ?? '');
  const disk = (isMounted && (await SmallDisk.mount(folder, context))) as SmallDisk;
  for (const [other, content] of Object.entries(files)) desk.write(other, content);
  return { desk, disk, folder, path: join(desk.folder, name) };
}

describe.concurrent.each(Object.entries(WRITES))('%s', (_name, write) => {
  test('a full or read-only disk is named, and loses nothing', async (context) => {
    const { desk, disk, folder, path } = await setUp(write, context);
    const before = filesIn(folder);
    const faults = [
      [() => disk.fill(1), 'the disk is full. Free some space'],
      [() => disk.useUpInodes(), 'the disk is full. Free some space'],
      [() => disk.makeReadOnly(), 'the disk is read-only. Make it writable'],
    ] as const;
    for (const [cause, words] of faults) {
      await cause();
      await expect(write.act(desk, path)).rejects.toMatchObject({
        code: 'system-error',
        message: expect.stringMatching(
          `^Cannot write ${write.isSeveral ? `${folder}/\\S+` : path}: ${words}`,
        ),
      });
      expect(filesIn(folder)).toEqual(before);
      await disk.mend();
    }
    await write.act(desk, path);
    expect(filesIn(folder)).not.toEqual(before);
  });

  test('kill -9 in the middle loses nothing, and the next try works', async (context) => {
    const { desk, folder, path } = await setUp(write, context, false);
    const before = filesIn(folder);
    Object.assign(desk.env, killedAt(new RegExp(`^${path}`)));
    await expect(write.act(desk, path)).rejects.toBeDefined();
    const after = filesIn(folder);
    expect(after).toMatchObject(before);
    // The half that was written.
    expect(Object.keys(after).length).toBeGreaterThan(Object.keys(before).length);

    desk.env['NODE_OPTIONS'] = '';
    ageAll(folder);
    await write.act(desk, path);
    expect(filesIn(folder)).not.toMatchObject(before);
  });
});

test("a full disk leaves no half line in the user's known_hosts", async (context) => {
  const { disk, folder, path } = await setUp({ files: { 'ssh/known_hosts': '' } }, context);
  writeFileSync(path, `${'#'.repeat(disk.blockBytes - 50)}\n`);
  const before = filesIn(folder);
  disk.fill();
  const said: string[] = [];
  const options = { name: 'web.test', files: [path], hashesNames: false, acceptsNew: true };
  const policy = await knownHostsPolicy({ ...options, onPinned: (message) => said.push(message) });
  await policy.pin(Buffer.from(HOST_KEY, 'base64'));
  expect(said).toEqual([expect.stringContaining(`for this run only, as ${path} cannot be written (ENOSPC)`)]);
  expect(filesIn(folder)).toEqual(before);
});

test('a window opens on a read-only folder whose draft is damaged', async (context) => {
  const { desk, disk, path } = await setUp({ files: { 'data/draft.json': '{"vers' } }, context);
  await disk.makeReadOnly();
  expect(await inWindow(desk, (api) => api.draft.load())).toEqual({
    draft: null,
    problem: expect.stringContaining(`${path} is damaged`),
  });
});

test('a result that is redirected to a full disk is not cut short in silence', async (context) => {
  const { desk, disk, path } = await setUp({ files: { 'work/out': '' } }, context);
  disk.fill(1);
  const out = openSync(path, 'w');
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'decode', desk.write('long', LONG)], {
    stdio: ['ignore', out, 'pipe'],
  });
  closeSync(out);
  expect([status, String(stderr)]).toEqual([
    70,
    expect.stringContaining('Cannot write standard output: the disk is full.'),
  ]);
});
