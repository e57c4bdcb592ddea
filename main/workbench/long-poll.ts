import { once } from 'node:events';
import type { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Polled } from '../../app/contract/views.ts';
import { sha256, toBytes } from '../../app/userdata/bytes.ts';

// Another process sends no event, so its runs are looked at this often.
const RECHECK_MS = 700;
// A burst of events becomes one answer.
const GATHER_MS = 30;

/**
 * Answers once the value is no longer the one that `tag` stands for. A window asks again only when
 * it is ready for more, so a flood of events cannot pile up on the way to it.
 */
export async function whenChanged<Value>(
  read: () => Promise<Value>,
  tag: string | null,
  changes: EventEmitter,
  signal: AbortSignal,
  gatherMs = 0,
): Promise<Polled<Value>> {
  for (;;) {
    if (tag !== null) await sleep(Math.max(GATHER_MS, gatherMs), undefined, { signal });
    const waiting = new AbortController();
    // Listening starts before the reading, so that no change slips between the two.
    const wake = Promise.race([
      once(changes, 'change', waiting),
      sleep(RECHECK_MS, undefined, waiting),
    ]).catch(() => {});
    try {
      const value = await read();
      const current = sha256(toBytes(JSON.stringify(value)));
      if (current !== tag) return { tag: current, value };
      await wake;
    } finally {
      waiting.abort();
    }
  }
}
