import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { test } from '../support/guest.ts';
import {
  LESSONS,
  PLANTED,
  joinedLogs,
  leaksIn,
  parseLines,
  plantedEvents,
  toLines,
} from '../support/recordings.ts';

test.concurrent('an export is redacted unless told otherwise, and plays without becoming a run', async ({
  desk,
  expect,
}) => {
  desk.write('data/runs/planted.ndjson', toLines(plantedEvents()));
  const { stdout, stderr } = await desk.run(['export', 'run', 'planted', '--format=recording']);
  expect(leaksIn(stdout + joinedLogs(parseLines(stdout)) + stderr)).toEqual([]);
  expect(stderr).toMatch(/Passwords: \d+, in user-data/);
  const raw = await desk.run(['export', 'run', 'planted', '--format=markdown', '--no-redact']);
  expect([raw.stdout.includes(PLANTED.password), raw.stderr]).toEqual([
    true,
    expect.stringContaining('not redacted'),
  ]);

  const elsewhere = join(desk.folder, 'elsewhere');
  const played = await desk.run(['replay', desk.write('shared.ndjson', stdout), '--speed=1000'], {
    env: { FIRSTBOOT_HOME: elsewhere },
  });
  expect(played).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^The recorded verdict:\nFailed/),
  });
  expect(played.stderr).toContain('recording │ The last line');
  expect(existsSync(elsewhere)).toBe(false);
});

test.concurrent('replay gives JSON, and refuses what it cannot play', async ({ desk, expect }) => {
  const { json } = await desk.json([
    'replay',
    join(LESSONS, '4-dropped/recording.ndjson.gz'),
    '--speed=1000',
  ]);
  expect(json).toMatchObject({ recording: true, verdict: 'not-delivered', fault: 'drop' });
  expect(await desk.json(['replay', desk.write('newer.ndjson', '{"version":9}\n')])).toMatchObject({
    exitCode: 65,
    json: { error: { code: 'newer-format' } },
  });
  expect(await desk.json(['replay', 'nosuchrun'])).toMatchObject({ exitCode: 64 });
});

test.concurrent("a project's secret variable is hidden in the export of its run", async ({
  desk,
  expect,
}) => {
  const manifest = {
    version: 1,
    parts: [{ file: 'a.sh' }],
    secrets: ['licence'],
    variables: { licence: PLANTED.variable },
  };
  desk.write('site/firstboot.json', JSON.stringify(manifest));
  desk.write('site/a.sh', '#!/bin/sh\nactivate "@var{licence}"\n');
  desk.write('boot.log', joinedLogs(plantedEvents().filter(({ source }) => source === 'output')));
  const { json: run } = await desk.json(['explain', 'boot.log', '--user-data=site']);
  const { json } = await desk.json(['export', 'run', run.id, '--format=markdown']);
  expect(json.content).toContain('activate "*************"');
  expect(json.content).not.toContain(PLANTED.variable);
});

test.concurrent('the sandbox image is saved and loaded, and no other archive is', async ({
  desk,
  expect,
}) => {
  expect((await desk.json(['image', 'save', 'class.tar'])).json).toEqual({ images: ['debian-13'] });
  expect(statSync(join(desk.folder, 'class.tar')).size).toBeGreaterThan(100e6);
  expect((await desk.json(['image', 'load', 'class.tar'])).json).toEqual({ images: ['debian-13'] });

  const archive = pack();
  archive.entry({ name: 'manifest.json' }, '[{"RepoTags":["localhost/firstboot/debian-13:older"]}]');
  archive.finalize();
  desk.write('older.tar', await buffer(archive));
  desk.write('notes.txt', 'no archive');
  const codeOf = async (...args: string[]) => (await desk.json(['image', ...args])).json.error.code;
  expect(await codeOf('load', 'older.tar')).toBe('wrong-image');
  expect(await codeOf('load', 'notes.txt')).toBe('damaged-file');
  expect(await codeOf('save', 'notes.txt')).toBe('file-exists');
});
