import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { FirstbootError } from '../../app/errors.ts';
import { PROVIDERS, findProvider } from '../providers/registry.ts';
import { PRIVATE_FOLDER, unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { hasLedgerEntry, readLedgerEntry, removeLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { LOCK_STALE_MS, waitForLock } from '../store/lock.ts';
import type { Release } from '../store/lock.ts';
import { Recording } from '../store/recording.ts';
import { recordingPath } from './active-run.ts';

/** For the holder of the run's lock. The ledger lets go only once the provider has confirmed. */
export async function destroyInstance(
  home: Home,
  { id, provider: providerId, scope }: Pick<LedgerEntry, 'id' | 'provider' | 'scope'>,
  recording: Recording | null,
): Promise<void> {
  const provider = findProvider(providerId);
  // Looking in the wrong place also finds nothing, and the instance would be forgotten while it runs.
  const isElsewhere = scope !== undefined && scope !== (provider.scope?.() ?? null);
  if (isElsewhere && !(await provider.inspect(id))) {
    throw new FirstbootError(
      'provider',
      'launched-elsewhere',
      `${id} was launched on ${scope ?? `the default ${providerId}`}, and is not here. Destroy it there, or delete its file in ${home.ledger} if that place is gone.`,
    );
  }
  await provider.destroy(id);
  await removeLedgerEntry(home, id);
  recording?.append({ type: 'destroyed' });
}

/** Destroying what is already destroyed succeeds. */
export async function destroyRun(home: Home, id: string): Promise<void> {
  const path = recordingPath(home, id);
  if (!(await hasLedgerEntry(home, id))) {
    if (await Recording.open(path).catch(ifMissing(null))) return;
    throw unknownRun(id);
  }
  const release = await takeOver(path, id);
  try {
    // A damaged file is no reason to leave a server running.
    const recording = await Recording.open(path).catch(() => null);
    const entry = await readLedgerEntry(home, id).catch(async (error: unknown) => {
      const provider = recording?.start.provider ?? (await providerThatHas(id));
      const isDamaged = error instanceof FirstbootError && error.code === 'damaged-file';
      if (!isDamaged || !provider) throw error;
      return { id, provider };
    });
    if (entry) await destroyInstance(home, entry, recording);
  } finally {
    await release();
  }
}

async function providerThatHas(id: string): Promise<string | undefined> {
  for (const provider of PROVIDERS) if (await provider.inspect(id)) return provider.id;
  return undefined;
}

async function takeOver(path: string, id: string): Promise<Release> {
  await mkdir(dirname(path), PRIVATE_FOLDER);
  // Long enough for the lock of a killed process to go stale.
  const patience = AbortSignal.timeout(LOCK_STALE_MS + 2000);
  try {
    return await waitForLock(path, patience);
  } catch (error) {
    if (!patience.aborted) throw error;
    throw new FirstbootError(
      'provider',
      'run-in-use',
      `Another Firstboot process is still watching ${id}. Stop it there first.`,
    );
  }
}
