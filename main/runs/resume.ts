import { hasExpired } from '../../app/cloud/mark.ts';
import { FirstbootError } from '../../app/errors.ts';
import { followOwnGroup, wasGroupCreated } from '../fleets/own-group.ts';
import { findProvider } from '../providers/registry.ts';
import { readHeadline } from '../store/headline.ts';
import type { Home } from '../store/home.ts';
import { Ledger, readLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { isLocked } from '../store/lock.ts';
import { Recording } from '../store/recording.ts';
import { codeOf, explain, reworded } from '../store/system-errors.ts';
import { driveRun, recordingPath, takeOver } from './active-run.ts';
import type { ActiveRun, Drive } from './active-run.ts';
import { destroyIfDue, destroyRun } from './destroy.ts';
import { announceWait } from './watch-context.ts';
import { asWatched, watchInstance } from './watch-instance.ts';

/**
 * Whether a run was left unfinished, and no process is at work on it.
 * One that was stopped on purpose counts only with `includesStopped`.
 */
export async function needsResuming(home: Home, id: string, includesStopped: boolean): Promise<boolean> {
  const entry = await readLedgerEntry(home, id);
  if (!entry) return false;
  const path = recordingPath(home, id);
  const isAlive = isOwnerAlive(entry);
  if (isAlive && (await isLocked(path))) return false;
  if (isDueToGo(entry)) return true;
  const { outcome, endedAt } = await readHeadline(path);
  if (outcome) return Boolean(entry.removeAfter);
  return includesStopped || (endedAt === null && !isAlive);
}

/** It was on its way out when its process ended, or its time is up. */
function isDueToGo({ isDestroying, cloud }: LedgerEntry): boolean {
  return Boolean(isDestroying) || hasExpired(cloud?.expiresAt, Date.now());
}

function isOwnerAlive({ ownerPid }: LedgerEntry): boolean {
  try {
    // Signal 0 only asks.
    return ownerPid !== undefined && process.kill(ownerPid, 0);
  } catch {
    return false;
  }
}

/** Carries on where a process left off: it watches an instance that has no verdict, and removes what should be gone. */
export function resumeRun(home: Home, id: string): Promise<ActiveRun> {
  return takeUp(home, id).catch(async (error: unknown) => {
    const entry = codeOf(error) === 'run-in-use' ? null : await readLedgerEntry(home, id).catch(() => null);
    if (!entry || !(isDueToGo(entry) || (entry.removeAfter && !isOwnerAlive(entry)))) throw error;
    // A full disk or a damaged recording is no reason to let a server outlive its time.
    await destroyRun(home, id);
    throw reworded(error, `${explain(error)}\n${id} was due to go, and is destroyed.`);
  });
}

async function takeUp(home: Home, id: string): Promise<ActiveRun> {
  const release = await takeOver(home, id);
  try {
    const entry = await readLedgerEntry(home, id);
    if (!entry)
      throw new FirstbootError(
        'usage',
        'unknown-run',
        `There is no instance "${id}". "firstboot list" shows them.`,
      );
    const recording = await Recording.open(recordingPath(home, id));
    const ledger = new Ledger(home, entry);
    await ledger.update({ ownerPid: process.pid });
    return driveRun(recording, release, (drive) => carryOn(ledger, drive));
  } catch (error) {
    await release();
    throw error;
  }
}

async function carryOn(ledger: Ledger, drive: Drive): Promise<void> {
  const { recording, stop } = drive;
  let isNothingToWatch = false;
  const watch = async (): Promise<void> => {
    const { group, removeAfter, provider } = ledger.entry;
    // A group's verdict goes out of date, as an instance's does not.
    if ((recording.state.outcome && (!group || removeAfter)) || isDueToGo(ledger.entry)) return;
    recording.append({ type: 'resumed' });
    announceWait(recording, 'create', 'Finding out how far the launch had come.');
    const instance = await (await findProvider(provider)).open(ledger);
    isNothingToWatch = !(await (group ? wasGroupCreated(ledger, stop) : instance.wasCreated(stop)));
    if (!isNothingToWatch)
      return group ? followOwnGroup(ledger, drive) : watchInstance(asWatched(ledger, instance), drive);
    recording.append({
      type: 'aborted',
      code: 'no-instance',
      message:
        'There is no instance: the launch was cut off before it was made, or it has been removed since.',
    });
  };
  await destroyIfDue(ledger, recording, watch, () => isNothingToWatch);
}
