import { randomBytes } from 'node:crypto';
import type { WaitOptions } from '../../app/contract/launch.ts';
import { describeStep } from '../../app/contract/steps.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import { tidyBeforeRun } from '../store/history.ts';
import { fileOfRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { makePrivateFolder } from '../store/json-file.ts';
import { LOCK_STALE_MS, waitForLock } from '../store/lock.ts';
import type { Release } from '../store/lock.ts';
import { Recording } from '../store/recording.ts';
import { codeOf, explain } from '../store/system-errors.ts';

/** A run that this process drives. It holds the run's lock until `done` settles. */
export interface ActiveRun {
  recording: Recording;
  /** Rejects if the run ended without a verdict, other than by `stop`. */
  done: Promise<void>;
  stop(): void;
  /** The latest login, which a terminal may share or repeat. */
  link: Link | null;
  /** Set it to be told of each run of a fleet as it begins. */
  onMember: (member: ActiveRun) => void;
}

export interface Link {
  connection: Connection;
  target: SshTarget;
}

/** What the code that drives a run is given. */
export interface Drive {
  recording: Recording;
  stop: AbortSignal;
  onLogin: (link: Link) => void;
  onMember: (member: ActiveRun) => void;
}

export type StartFields = Omit<Parameters<typeof Recording.create>[1], 'id'>;

export function recordingPath(home: Home, id: string): string {
  return fileOfRun(home.runs, id, '.ndjson');
}

export async function beginRun(
  home: Home,
  fields: StartFields,
  drive: (drive: Drive) => Promise<void>,
): Promise<ActiveRun> {
  const id = randomBytes(5).toString('hex');
  await tidyBeforeRun(home, Boolean(fields.fleet));
  const start = { id, ...fields, checks: [...new Set(fields.checks)] };
  return takeAndDrive(home, id, async (path) => Recording.create(path, start), drive);
}

/** Takes up a run that has no verdict, in its own recording. */
export function continueRun(
  home: Home,
  id: string,
  drive: (drive: Drive) => Promise<void>,
): Promise<ActiveRun> {
  const reopen = async (path: string): Promise<Recording> => {
    const recording = await Recording.open(path);
    recording.append({ type: 'resumed' });
    return recording;
  };
  return takeAndDrive(home, id, reopen, drive);
}

/** Takes the run's lock, and gives it back if `open` fails. */
async function takeAndDrive(
  home: Home,
  id: string,
  open: (path: string) => Promise<Recording>,
  drive: (drive: Drive) => Promise<void>,
): Promise<ActiveRun> {
  const release = await takeOver(home, id);
  const recording = await open(recordingPath(home, id)).catch(async (error: unknown) => {
    await release();
    throw error;
  });
  return driveRun(recording, release, drive);
}

/** The fields of a run that expects nothing in particular. */
export function watchFields({
  allowEmpty,
  checks,
  steps,
}: WaitOptions): Omit<StartFields, 'name' | 'provider'> {
  return {
    image: null,
    fault: null,
    files: [],
    payload: null,
    allowEmpty,
    checks,
    steps: steps.map(describeStep),
  };
}

/** Takes the run's lock, unless a process that is still at work has it. */
export async function takeOver(home: Home, id: string): Promise<Release> {
  await makePrivateFolder(home.runs);
  // Long enough for the lock of a killed process to go stale.
  const patience = AbortSignal.timeout(LOCK_STALE_MS + 2000);
  try {
    return await waitForLock(recordingPath(home, id), patience);
  } catch (error) {
    if (!patience.aborted) throw error;
    throw new FirstbootError(
      'provider',
      'run-in-use',
      `Another Firstboot process is still watching ${id}. Stop it there first.`,
    );
  }
}

export function driveRun(
  recording: Recording,
  release: Release,
  drive: (drive: Drive) => Promise<void>,
): ActiveRun {
  const stopping = new AbortController();
  const run = async (): Promise<void> => {
    // The caller subscribes first, and so sees every event.
    await new Promise(setImmediate);
    try {
      await drive({
        recording,
        stop: stopping.signal,
        onLogin: (link) => (active.link = link),
        onMember: (member) => active.onMember(member),
      });
    } catch (error) {
      const wasStopped = stopping.signal.aborted && (error as Error).name === 'AbortError';
      if (!recording.state.outcome)
        recording.appendIfAble({ type: 'aborted', ...describeAbort(error, wasStopped) });
      if (!wasStopped) throw error;
    } finally {
      await release();
    }
  };
  const active: ActiveRun = {
    recording,
    done: run(),
    stop: () => stopping.abort(),
    link: null,
    onMember: () => {},
  };
  return active;
}

function describeAbort(error: unknown, wasStopped: boolean): { code: string; message: string } {
  if (wasStopped) return { code: 'interrupted', message: 'The run was stopped before its verdict.' };
  return { code: codeOf(error), message: explain(error) };
}
