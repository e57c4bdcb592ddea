import { readdirSync, truncateSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Desk } from '../../e2e/support/cli.ts';
import { HISTORY_BYTES, tidyBeforeRun, trimHistory } from './history.ts';
import { findHome } from './home.ts';
import { tryLock } from './lock.ts';

/** Recordings of 1,000 bytes each, the oldest first. */
function history(runs: Record<string, object>) {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  Object.entries(runs).forEach(([id, fields], age) => {
    const line = `${JSON.stringify({ type: 'started', version: 1, id, ...fields }).padEnd(999)}\n`;
    utimesSync(desk.write(`data/runs/${id}.ndjson`, line), age + 1, age + 1);
  });
  const home = findHome(desk.dataFolder);
  const left = () => readdirSync(home.runs).flatMap((name) => /^(\w+)\.ndjson$/.exec(name)?.[1] ?? []);
  return { desk, home, left };
}

test('the oldest go until the rest fit', async () => {
  const { home, left } = history({ c: {}, a: {}, b: {} });
  expect(await trimHistory(home, 3000)).toBe(0);
  expect(await trimHistory(home, 1500)).toBe(2);
  expect(left()).toEqual(['b']);
});

test('a run stays while it has an instance, is watched, or cannot be read', async () => {
  const { desk, home, left } = history({ exists: {}, newer: { version: 2 }, past: {}, watched: {} });
  desk.write('data/ledger/exists.json', 'even a damaged entry');
  const release = await tryLock(`${home.runs}/watched.ndjson`);
  await trimHistory(home, 0);
  await release?.();
  expect(left()).toEqual(['exists', 'newer', 'watched']);
});

test('a fleet goes with all its members, and is as young as its youngest', async () => {
  const { home, left } = history({ m1: { fleet: 'f' }, f: { kind: 'fleet' }, alone: {}, m2: { fleet: 'f' } });
  await trimHistory(home, 3000);
  expect(left()).toEqual(['f', 'm1', 'm2']);
  await trimHistory(home, 2999);
  expect(left()).toEqual([]);
});

test('one member with an instance keeps the whole fleet', async () => {
  const { desk, home } = history({ f: { kind: 'fleet' }, m1: { fleet: 'f' }, m2: { fleet: 'f' } });
  desk.write('data/ledger/m2.json', '{}');
  expect(await trimHistory(home, 0)).toBe(0);
});

test("a fleet's members share one look a minute, and any other run has its own", async () => {
  const { desk, home, left } = history({});
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const leftAfter = async (isMember: boolean) => {
    // It is sparse, and takes no room.
    truncateSync(desk.write('data/runs/big.ndjson', '{"type":"started"}\n'), HISTORY_BYTES + 1);
    await tidyBeforeRun(home, isMember);
    return left();
  };
  expect(await leftAfter(false)).toEqual([]);
  expect(await leftAfter(true)).toEqual(['big']);
  expect(await leftAfter(false)).toEqual([]);
  vi.advanceTimersByTime(60_000);
  expect(await leftAfter(true)).toEqual([]);
});

test("what a killed write has left goes after an hour, and the user's own files stay", async () => {
  const { desk, home } = history({});
  for (const name of ['draft.json.123', 'draft.json.5.unread', 'notes.1'])
    utimesSync(desk.write(`data/${name}`, ''), 1, 1);
  desk.write('data/presets.json.456', '');
  await tidyBeforeRun(home, false);
  expect(readdirSync(home.root)).toEqual(['draft.json.5.unread', 'notes.1', 'presets.json.456']);
});
