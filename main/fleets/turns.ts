import pLimit from 'p-limit';
import type { LimitFunction } from 'p-limit';

/** Lets only so many members do something at once. */
export class Turns {
  private readonly limit: LimitFunction;

  constructor(count: number) {
    this.limit = pLimit(count);
  }

  /** Gives the function that ends the turn. An abort leaves the queue at once. */
  readonly take = (signal: AbortSignal): Promise<() => void> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => reject(signal.reason);
      signal.addEventListener('abort', leave);
      void this.limit(async () => {
        signal.removeEventListener('abort', leave);
        if (!signal.aborted) await new Promise<void>((release) => resolve(release));
      });
    });
}
