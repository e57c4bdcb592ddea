import { setTimeout as sleep } from 'node:timers/promises';
import { CloudError } from './errors.ts';
import type { Pace } from './pace.ts';

const ATTEMPTS = 6;
const LONGEST_PAUSE_MS = 65_000;

/** What reads or deletes is retried. What creates is repeated only if it is known to have done nothing. */
export async function retrying<Value>(
  pace: Pace,
  creates: boolean,
  send: () => Promise<Value>,
): Promise<Value> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      const isPassing = error.code === 'rate-limited' || error.code === 'cloud-unanswered';
      const pause = error.pauseMs ?? pace.backoffMs * 2 ** (attempt - 1) * (0.5 + Math.random());
      if (!isPassing || (creates && !error.isRefusal) || attempt === ATTEMPTS || pause > LONGEST_PAUSE_MS)
        throw error;
      await sleep(pause);
    }
  }
}
