import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { cannot } from './system-errors.ts';

export type Release = () => Promise<void>;

/** How long the lock of a killed process outlives it. */
export const LOCK_STALE_MS = 5000;
const RETRY_MS = 200;
const OPTIONS = { realpath: false, stale: LOCK_STALE_MS, update: 1000 };

/** Null if another process holds it. */
export async function tryLock(path: string): Promise<Release | null> {
  let isLost = false;
  try {
    // A laptop's sleep makes a lock look stale. The library would then crash the process, mid-run.
    const release = await lockfile.lock(path, { ...OPTIONS, onCompromised: () => (isLost = true) });
    // One that cannot be removed goes stale, and must not hide how the work ended.
    return async () => (isLost ? undefined : release().catch(() => {}));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return null;
    throw cannot('write', path, error);
  }
}

export async function waitForLock(path: string, signal: AbortSignal): Promise<Release> {
  for (;;) {
    const release = await tryLock(path);
    if (release) return release;
    await sleep(RETRY_MS, undefined, { signal });
  }
}

export function isLocked(path: string): Promise<boolean> {
  return lockfile.check(path, OPTIONS).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return false;
    throw error;
  });
}
