import { setTimeout as sleep } from 'node:timers/promises';
import { CloudError } from './errors.ts';
import type { Pace } from './pace.ts';

/** Asks until `look` gives something. */
export async function pollUntil<Value>(
  what: string,
  pace: Pace,
  signal: AbortSignal,
  look: () => Promise<Value | null>,
): Promise<Value> {
  for (
    const end = Date.now() + pace.patienceMs;
    Date.now() < end;
    await sleep(pace.pollMs, null, { signal })
  ) {
    const value = await look();
    if (value !== null) return value;
  }
  throw new CloudError('cloud-unanswered', `${what} did not finish in time.`);
}
