import { renameSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { waitSchema } from '../../app/contract/launch.ts';
import { Desk } from '../../e2e/support/cli.ts';
import { beginFleet } from '../fleets/several.ts';
import { beginRun, watchFields } from './active-run.ts';
import type { Drive } from './active-run.ts';
import { watchInstance } from './watch-instance.ts';
import { findHome } from '../store/home.ts';
import { isLocked } from '../store/lock.ts';

const OPTIONS = waitSchema.parse({});
const FIELDS = { name: 'web', provider: null, ...watchFields(OPTIONS) };
const READY = { type: 'verdict', verdict: 'ready', causes: [], notes: [] } as const;

function newHome() {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  return findHome(desk.dataFolder);
}

const lose = ({ recording: { path } }: Drive) => renameSync(path, `${path}.away`);

test('after an event was lost there is no verdict, even if writes work again', async () => {
  const run = await beginRun(newHome(), FIELDS, async (drive) => {
    const { recording } = drive;
    lose(drive);
    expect(() => recording.append({ type: 'disconnected' })).toThrow(`Cannot write ${recording.path}`);
    renameSync(`${recording.path}.away`, recording.path);
    recording.append(READY);
  });
  await expect(run.done).rejects.toThrow('Cannot write');
  expect(run.recording.state).toMatchObject({ outcome: null, aborted: { code: 'system-error' } });
});

test('a warning of the time to live that cannot be written ends the run, and not the process', async () => {
  const run = await beginRun(newHome(), FIELDS, async (drive) => {
    const order = { account: '', region: '', size: '', hourlyPrice: null, mark: '' };
    drive.recording.append({ type: 'ordered', ...order, expiresAt: new Date(0).toISOString() });
    const inspect = async () => ({ state: 'new', host: null });
    // Once it has said what it waits for, only the clock has anything to write.
    drive.recording.subscribe(({ type }) => type === 'waiting' && lose(drive));
    const targetAt = () => Promise.reject(new Error('It has no address.'));
    const instance = { pollMs: 1, inspect };
    await watchInstance({ options: OPTIONS, instance, host: null, targetAt, ownKey: undefined }, drive);
  });
  await expect(run.done).rejects.toThrow('Cannot write');
  expect(await isLocked(run.recording.path)).toBe(false);
});

test.for([
  ['whose recording is lost', async (drive: Drive) => lose(drive)],
  [
    'that was stopped',
    async ({ recording }: Drive) => recording.append({ type: 'aborted', code: 'interrupted', message: '' }),
  ],
] as const)('a fleet is not ready with a member %s', async ([, second]) => {
  const home = newHome();
  const starters = [async ({ recording }: Drive) => recording.append(READY), second].map(
    (drive) =>
      ({ id }: { id: string }) =>
        beginRun(home, { ...FIELDS, fleet: id }, drive),
  );
  const fleet = await beginFleet(home, FIELDS, 1, starters);
  await fleet.done;
  expect(fleet.recording.state.outcome).toMatchObject({
    verdict: 'timed-out',
    causes: [{ code: 'group-incomplete' }],
  });
});
