// The window's process lives for days. Whatever one launch leaves behind in it adds up.
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { createHook } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { serveWorkbench } from '../../main/hosts/web/server.ts';
import { RUN_LABEL } from '../../main/providers/sandbox/guest.ts';
import { podman } from '../../main/providers/sandbox/podman.ts';
import { findHome } from '../../main/store/home.ts';
import { Workbench } from '../../main/workbench/workbench.ts';
import { skipUnless } from '../clouds/skip.ts';
import { Desk } from '../support/cli.ts';
import { gate } from '../support/machine.ts';
import { namesIn } from '../support/running-cli.ts';
import { connectWindow } from './rig.ts';
import type { Api } from './rig.ts';

// The workbench runs from its source here, so that the test can see its heap. Its workers must be built ones.
vi.mock('../../main/workbench/bundle.ts', async (original) => ({
  ...(await original()),
  WORKER_FILE: join(import.meta.dirname, '../../dist/node/worker.js'),
}));

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

const CYCLES = 50;
// By then every module is loaded and every cache of a fixed size is full.
const WARM_UP = 14;
const RUNS_KEPT = 8;
// Each run holds this much user-data, in several forms, so that one which is retained stands out from noise.
const BALLAST_BYTES = 200_000;
const AT_ONCE = 2;
const PATIENTLY = { timeout: 60_000 };

/** When a cycle destroys its guest. */
const MOMENTS = ['verdict', 'at once', 'terminal', 'mid-boot', 'created'] as const;

async function cycle(api: Api, workbench: Workbench, index: number) {
  const moment = MOMENTS[index % MOMENTS.length];
  const script = `#!/bin/sh\necho cycle ${index}\n${moment === 'mid-boot' ? gate('never') : ''}\n#${'x'.repeat(BALLAST_BYTES)}\n`;
  const { id } = await api.runs.launch({
    userData: { files: [{ name: 'a.sh', bytes: Buffer.from(script) }] },
    options: { provider: 'sandbox', offline: true, checks: ['true'] },
  });
  const recording = new WeakRef(await workbench.runs.recording(id));
  let polled = await api.runs.follow({ id, tag: null });
  const follow = async (isThere: (view: typeof polled.value) => unknown) => {
    while (!isThere(polled.value) && polled.value.phase !== 'ended')
      polled = await api.runs.follow({ id, tag: polled.tag });
    expect(isThere(polled.value), JSON.stringify(polled.value.aborted)).toBeTruthy();
  };

  if (moment === 'created') await follow(({ host }) => host);
  if (moment === 'mid-boot') await follow(({ delivery }) => delivery);
  if (moment === 'verdict' || moment === 'terminal') {
    await follow(({ outcome }) => outcome?.verdict === 'ready');
    const filter = { search: { text: `cycle ${index}`, isRegex: false } };
    expect(await api.logs.read({ id, source: 'output', filter, row: 0, count: 9 })).toHaveLength(1);
  }
  // It is left open, as by someone who destroys the guest from under it.
  const terminal =
    (moment === 'terminal' || moment === 'mid-boot') &&
    (await api.terminal.open({ runId: id, columns: 80, rows: 24 }));
  await api.runs.destroy({ id });
  if (terminal) while (await api.terminal.read(terminal));
  await api.runs.list({ tag: null });
  return { id, recording };
}

const OWNERS = ['main', 'app', 'node_modules/ssh2', 'node_modules/proper-lockfile', 'node_modules/execa'].map(
  (folder) => join(import.meta.dirname, '../..', folder, '/'),
);

/** Also those that do not keep the process alive, which Node lists nowhere. */
function watchTimers() {
  const timers = new Map<number, string>();
  const hook = createHook({
    init: (id, type) => {
      const stack = type === 'Timeout' ? (new Error().stack ?? '') : '';
      if (OWNERS.some((folder) => stack.includes(folder))) timers.set(id, stack);
    },
    destroy: (id) => void timers.delete(id),
  }).enable();
  return { pending: () => [...timers.values()], stop: () => void hook.disable() };
}

function children() {
  return readdirSync('/proc/self/task').flatMap(
    (task) => readFileSync(`/proc/self/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
}

function descriptors() {
  return readdirSync('/proc/self/fd').flatMap((number) => {
    try {
      return readlinkSync(`/proc/self/fd/${number}`);
    } catch {
      // That of the listing itself.
      return [];
    }
  });
}

async function retainedBytes() {
  // Buffers are given back a turn after the collection that finds them.
  for (let round = 0; round < 5; round += 1) {
    collectGarbage();
    await nextTurn();
  }
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

test(`${CYCLES} launches and destroys leave nothing behind`, { timeout: 900_000 }, async (context) => {
  skipUnless(process.platform === 'linux', 'it reads /proc', context);
  const desk = new Desk();
  const workbench = new Workbench(findHome(desk.dataFolder));
  const host = await serveWorkbench(workbench, desk.folder, 0);
  const { api } = await connectWindow(host.url);
  const childrenBefore = children();
  const timers = watchTimers();
  context.onTestFinished(async () => {
    timers.stop();
    await host.close();
    await workbench.close();
    await desk.close();
  });

  const done: Awaited<ReturnType<typeof cycle>>[] = [];
  let next = 0;
  const runUpTo = async (count: number) => {
    const lane = async () => {
      while (next < count) done.push(await cycle(api, workbench, next++));
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lane));
    await expect.poll(children, PATIENTLY).toEqual(childrenBefore);
    await expect.poll(timers.pending, PATIENTLY).toEqual([]);
    return { descriptors: descriptors(), bytes: await retainedBytes() };
  };
  const warm = await runUpTo(WARM_UP);
  await runUpTo(CYCLES);

  const running = await podman(['ps', '--all', `--filter=label=${RUN_LABEL}`, '--format={{.Names}}']);
  expect(done.filter(({ id }) => running.includes(id))).toEqual([]);
  expect([namesIn(desk, 'ledger'), namesIn(desk, 'keys')]).toEqual([[], []]);
  expect(namesIn(desk, 'runs').toSorted()).toEqual(done.map(({ id }) => `${id}.ndjson`).toSorted());
  await expect.poll(() => descriptors().length, PATIENTLY).toBeLessThanOrEqual(warm.descriptors.length);
  const inMemory = () => retainedBytes().then(() => done.filter(({ recording }) => recording.deref()).length);
  await expect.poll(inMemory, PATIENTLY).toBeLessThanOrEqual(RUNS_KEPT);
  const perCycle = async () => ((await retainedBytes()) - warm.bytes) / (CYCLES - WARM_UP);
  // The list keeps a few kilobytes of each run in the history.
  await expect.poll(perCycle, PATIENTLY).toBeLessThan(BALLAST_BYTES);
});
