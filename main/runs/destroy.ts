import pLimit from 'p-limit';
import { hasExpired } from '../../app/cloud/mark.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { RunState } from '../../app/run/fold.ts';
import type { OnProgress } from '../providers/provider.ts';
import { findProvider } from '../providers/registry.ts';
import { containerState } from '../providers/sandbox/sandbox.ts';
import { readHeadline } from '../store/headline.ts';
import { unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { Ledger, hasLedgerEntry, readLedgerEntry, removeLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { Recording } from '../store/recording.ts';
import { codeOf, explain, reworded } from '../store/system-errors.ts';
import { recordingPath, takeOver } from './active-run.ts';

// A destroy is mostly waiting, and each one polls an API that has a rate limit.
export const DESTROYS_AT_ONCE = 4;

/** Does `work`, and however that ends, destroys an instance that is not meant to stay. */
export async function destroyIfDue(
  ledger: Ledger,
  recording: Recording,
  work: () => Promise<void>,
  isUseless: () => boolean,
): Promise<void> {
  const [result] = await Promise.allSettled([work()]);
  const { removeAfter, isDestroying, cloud } = ledger.entry;
  if (removeAfter || isDestroying || isUseless() || hasExpired(cloud?.expiresAt, Date.now())) {
    await destroyInstance(ledger, recording).catch((error: unknown) => {
      // What went wrong first is still the reason, and must not be hidden by the failure to clean up after it.
      const first: unknown = result.status === 'rejected' ? result.reason : null;
      if (codeOf(first) === 'internal' || codeOf(error) === 'internal') throw error;
      throw reworded(first, `${explain(first)}\nCleaning up failed too: ${explain(error)}`);
    });
  }
  if (result.status === 'rejected') throw result.reason;
}

/** Destroying what is already destroyed succeeds. Says what had to stay. */
export async function destroyRun(home: Home, id: string, onProgress?: OnProgress): Promise<string[]> {
  const path = recordingPath(home, id);
  if (!(await hasLedgerEntry(home, id))) {
    const state = await readHeadline(path).catch(ifMissing(null));
    if (!state) throw unknownRun(id);
    return destroyMembers(home, state, onProgress);
  }
  // Where no lock can be made, as on a full disk, no other process has one either.
  const release = await takeOver(home, id).catch((error: unknown) => {
    if (error instanceof FirstbootError) throw error;
    return null;
  });
  try {
    // A damaged file is no reason to leave a server running.
    const recording = await Recording.open(path).catch(() => null);
    const entry = await readLedgerEntry(home, id).catch(async (error: unknown) => {
      const isDamaged = error instanceof FirstbootError && error.code === 'damaged-file';
      const rebuilt = isDamaged && (await rebuildEntry(id, recording));
      if (!rebuilt) throw error;
      return rebuilt;
    });
    return entry ? await destroyInstance(new Ledger(home, entry), recording, onProgress) : [];
  } finally {
    await release?.();
  }
}

/** One that cannot be destroyed is no reason to leave the rest running. */
async function destroyMembers(home: Home, { members }: RunState, onProgress?: OnProgress): Promise<string[]> {
  const limit = pLimit(DESTROYS_AT_ONCE);
  const destroys = members.map(({ id }) =>
    limit(async () => ((await hasLedgerEntry(home, id)) ? destroyRun(home, id, onProgress) : [])),
  );
  await Promise.allSettled(destroys);
  return (await Promise.all(destroys)).flat();
}

/**
 * For the holder of the run's lock. The ledger lets go only once the provider has confirmed.
 * No write may stop it: a full disk is no reason to leave a server running.
 */
async function destroyInstance(
  ledger: Ledger,
  recording: Recording | null,
  onProgress?: OnProgress,
): Promise<string[]> {
  await ledger.update({ isDestroying: true, ownerPid: process.pid }).catch(() => {});
  const instance = await (await findProvider(ledger.entry.provider)).open(ledger);
  const kept = await instance.destroy((message) => {
    if (onProgress) onProgress(message);
    else if (recording?.state.wait?.hint !== message)
      recording?.appendIfAble({ type: 'waiting', name: 'destroy', hint: message });
  });
  const { id } = ledger.entry;
  await removeLedgerEntry(ledger.home, id).catch((error: unknown) => {
    const message = `${id} is destroyed, but stays in the list until a destroy can remove its files. ${explain(error)}`;
    throw reworded(error, [message, ...kept].join('\n'));
  });
  if (kept.length > 0)
    recording?.appendIfAble({ type: 'note', code: 'resource-kept', message: kept.join(' ') });
  recording?.appendIfAble({ type: 'destroyed' });
  return kept;
}

async function rebuildEntry(id: string, recording: Recording | null): Promise<LedgerEntry | null> {
  const provider = recording?.start.provider ?? ((await containerState(id)) ? 'sandbox' : null);
  if (!provider) return null;
  const { name = id, order = null, startedAt = Date.now() } = recording?.state ?? {};
  const cloud = order && { ...order, resources: [], sshPort: 22, isPrivate: false };
  const createdAt = new Date(startedAt).toISOString();
  return {
    id,
    name,
    provider,
    createdAt,
    host: null,
    user: null,
    hostKey: null,
    ...(cloud && { cloud, scope: order.scope }),
  };
}
