import { needsResuming } from '../runs/resume.ts';
import type { Home } from '../store/home.ts';
import { ledgerIds } from '../store/ledger.ts';
import { explain } from '../store/system-errors.ts';
import type { OpenRuns } from './open-runs.ts';

const LOOK_MS = 2000;
const RETRY_MS = 60_000;

/** While a window is open: resumes what a crash cut off, and destroys what has outlived its time. */
export class Keeper {
  private readonly home: Home;
  private readonly runs: OpenRuns;
  private readonly timer: NodeJS.Timeout;
  /** The runs that are in hand, and those that failed and are waiting for their next try. */
  private readonly busy = new Map<string, { problem: string | null; until: number }>();
  private isClosed = false;

  constructor(home: Home, runs: OpenRuns) {
    this.home = home;
    this.runs = runs;
    this.timer = setInterval(() => void this.look(), LOOK_MS).unref();
    void this.look();
  }

  /** Of the runs that still exist. */
  problems(ids: string[]): string[] {
    return ids.flatMap((id) => this.busy.get(id)?.problem ?? []);
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
  }

  private async look(): Promise<void> {
    // The list of runs reports a ledger that cannot be read.
    for (const id of await ledgerIds(this.home).catch(() => [])) {
      const isDue = await needsResuming(this.home, id, false).catch(() => false);
      const { until = 0, problem = null } = this.busy.get(id) ?? {};
      if (!isDue || this.isClosed || Date.now() < until || this.runs.isInHand(id)) continue;
      this.busy.set(id, { problem, until: Infinity });
      void this.runs.seeThrough(id).then(
        () => this.busy.delete(id),
        (error: unknown) =>
          this.busy.set(id, {
            problem: `${id} may still be billing. ${explain(error)}`,
            until: Date.now() + RETRY_MS,
          }),
      );
    }
  }
}
