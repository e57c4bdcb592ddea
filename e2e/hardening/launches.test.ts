// A launch writes its recording, its ledger entry, its key and the catalog. Whichever fails, no instance is forgotten.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TestContext } from 'vitest';
import { containerState } from '../../main/providers/sandbox/sandbox.ts';
import { onCloud } from '../clouds/booted/on-cloud.ts';
import { ledgerOf, ours } from '../clouds/desk.ts';
import { Desk } from '../support/cli.ts';
import { gate, openGate } from '../support/machine.ts';
import { RunningCli, namesIn, recordedEvents, until } from '../support/running-cli.ts';
import { ageAll, filesIn, inWindow, killedAt } from './rig.ts';
import { SmallDisk } from './small-disk.ts';

const FULL = /Cannot write \S+\/data\/\S+: the disk is full\. Free some space/;

async function onSmallDisk(context: TestContext) {
  const cloud = await onCloud(context, 'digitalocean', { boots: false });
  return { ...cloud, disk: await SmallDisk.mount(cloud.desk.dataFolder, context) };
}

function expire(desk: Desk, id: string) {
  const path = join(desk.dataFolder, 'ledger', `${id}.json`);
  const entry = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(
    path,
    JSON.stringify({ ...entry, cloud: { ...entry.cloud, expiresAt: '2020-01-01T00:00:00Z' } }),
  );
}

test.concurrent.for(['fill', 'useUpInodes'] as const)(
  'however little room there is, a launch works or says why not, and forgets nothing: %s',
  { timeout: 300_000 },
  async (limit, context) => {
    const { desk, disk, fake, launch } = await onSmallDisk(context);
    const failedAt = new Set<string>();
    for (let room = 0; ; room += 1) {
      disk[limit](room);
      const { json, exitCode } = await launch('user-data');
      const listed = (await desk.json(['list', '--all'])).json;
      expect(listed.problems).toEqual([]);
      if (ours(fake).length > 0) expect(ledgerOf(desk)).toHaveLength(1);
      if (ledgerOf(desk).length > 0) expect((await desk.run(['destroy', '--all'])).exitCode).toBe(0);
      expect([ours(fake), namesIn(desk, 'ledger'), namesIn(desk, 'keys')]).toEqual([[], [], []]);
      await disk.mend();
      if (json.verdict === 'unreachable') break;
      expect([exitCode, json.error]).toEqual([
        70,
        { code: 'system-error', message: expect.stringMatching(FULL) },
      ]);
      failedAt.add(/data\/(\w+)/.exec(json.error.message)?.[1] ?? '');
    }
    expect([...failedAt]).toEqual(expect.arrayContaining(['runs', 'ledger']));
  },
);

test.concurrent.for([
  ['the catalog', /catalogs/, 1],
  ['the start of the recording', /ndjson/, 1],
  ['an event', /ndjson/, 8],
  ['the first ledger entry', /ledger/, 1],
  ['the key', /keys/, 1],
  ...[2, 3, 6, 7].map((count) => [`ledger entry ${count}`, /ledger/, count] as const),
] as const)(
  'kill -9 while writing %s leaves nothing damaged or unlisted',
  async ([, path, count], context) => {
    const { desk, fake, where } = await onCloud(context, 'digitalocean', { boots: false });
    const launch = ['launch', 'user-data', ...where, '--yes', '--timeout=0.3'];
    expect((await desk.run(launch, { env: killedAt(path, count) })).signal).toBe('SIGKILL');
    ageAll(desk.dataFolder);

    const { runs, problems } = (await desk.json(['list', '--all'])).json;
    expect(problems).toEqual([]);
    expect(runs).not.toContainEqual(expect.objectContaining({ verdict: expect.anything() }));
    if (ours(fake).length > 0) expect(runs).toMatchObject([{ exists: true }]);
    expect((await desk.run(['destroy', '--all'])).exitCode).toBe(0);
    expect((await desk.json([...launch, '--rm'])).json.verdict).toBe('unreachable');
    expect(ours(fake)).toEqual([]);
    expect(
      Object.keys(filesIn(desk.dataFolder)).filter(
        (name) => !/^runs.*\.ndjson$|^catalogs.*\.json$/.test(name),
      ),
    ).toEqual([]);
  },
);

test.concurrent('a read-only folder creates nothing, and still lists and destroys', async (context) => {
  const { desk, disk, fake, launch, where } = await onSmallDisk(context);
  await disk.makeReadOnly();
  expect((await launch('user-data')).json.error.message).toContain(
    `Cannot write ${join(desk.dataFolder, 'runs')}: the disk is read-only.`,
  );
  expect(fake.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
  expect((await desk.run(['catalog', 'sizes', where[0] ?? ''])).exitCode).toBe(0);

  await disk.mend();
  const { id } = (await launch('user-data')).json;
  await disk.makeReadOnly();
  expect((await desk.json(['list'])).json).toMatchObject({ runs: [{ id }], problems: [] });
  const { json, exitCode } = await desk.json(['destroy', id]);
  expect([exitCode, ours(fake)]).toEqual([70, []]);
  expect(json.error.message).toMatch(/is destroyed, but stays in the list.*Cannot remove .*read-only/);

  await disk.mend();
  expect((await desk.json(['destroy', id])).json.destroyed).toEqual([id]);
  expect(ledgerOf(desk)).toEqual([]);
});

test.concurrent('a time to live ends on a full disk too', async (context) => {
  const { desk, disk, fake, launch } = await onSmallDisk(context);
  expire(desk, (await launch('user-data')).json.id);
  disk.fill();
  await inWindow(desk, () => until('the window to destroy it', () => namesIn(desk, 'ledger').length === 0));
  expect(ours(fake)).toEqual([]);
});

test.concurrent('and with a damaged recording', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'digitalocean', { boots: false });
  const { id } = (await launch('user-data')).json;
  expire(desk, id);
  desk.write(`data/runs/${id}.ndjson`, 'garbage\n');
  expect((await desk.json(['resume'])).json.error.message).toContain('was due to go, and is destroyed');
  expect([ours(fake), ledgerOf(desk)]).toEqual([[], []]);
});

// Its output needs blocks that the recording does not have yet.
const GATED = `#!/bin/sh\n${gate('go')}\nseq 100000\n`;

test.concurrent('a disk that fills during a boot gives no verdict, and --rm still cleans up', async (context) => {
  const desk = new Desk();
  context.onTestFinished(() => desk.remove());
  const disk = await SmallDisk.mount(desk.dataFolder, context);
  const cli = new RunningCli(desk, ['launch', desk.write('a.sh', GATED), '--offline', '--rm']);
  context.onTestFinished(() =>
    cli
      .kill()
      .then(() => desk.run(['destroy', '--all']))
      .then(() => {}),
  );
  await cli.until('a login', () => recordedEvents(desk).some(({ type }) => type === 'delivery'));
  const [{ id }] = ledgerOf(desk);
  disk.fill();
  // The run may have met the full disk, and removed its guest, already.
  await openGate(id, 'go').catch(() => {});

  const { json, exitCode } = await cli.result();
  expect([exitCode, json]).toEqual([
    70,
    { error: { code: 'system-error', message: expect.stringMatching(FULL) } },
  ]);
  expect([await containerState(id), namesIn(desk, 'ledger'), namesIn(desk, 'keys')]).toEqual([null, [], []]);
  expect((await desk.json(['list', '--all'])).json).toMatchObject({
    runs: [{ verdict: null }],
    problems: [],
  });
});

test.concurrent('the window says so, and the run can be resumed once there is room', async (context) => {
  const desk = new Desk();
  context.onTestFinished(() => desk.remove());
  const disk = await SmallDisk.mount(desk.dataFolder, context);
  context.onTestFinished(() => desk.run(['destroy', '--all']).then(() => {}));
  await inWindow(desk, async (api) => {
    const userData = { files: [{ name: 'a.sh', bytes: Buffer.from(GATED) }] };
    const { id } = await api.runs.launch({ userData, options: { provider: 'sandbox', offline: true } });
    const view = async () => (await api.runs.follow({ id, tag: null })).value;
    await until('a login', async () => (await view()).delivery);
    disk.fill();
    await openGate(id, 'go');
    await until('its end', async () => !(await view()).isOurs);
    expect(await view()).toMatchObject({
      exists: true,
      outcome: null,
      aborted: { code: 'system-error', message: expect.stringMatching(FULL) },
    });

    await disk.mend();
    await api.runs.resume({ id });
    expect(await until('a verdict', async () => (await view()).outcome)).toMatchObject({ verdict: 'ready' });
  });
});
