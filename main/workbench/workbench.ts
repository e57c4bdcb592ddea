import type { Home } from '../store/home.ts';
import { WORKER_FILE } from './bundle.ts';
import { JobWorker } from './job-worker.ts';
import { Keeper } from './keeper.ts';
import { LogViews } from './log-views.ts';
import { OpenRuns } from './open-runs.ts';
import { PreferenceStore } from './preferences.ts';
import { Terminals } from './terminals.ts';

const PREVIEW_TIMEOUT_MS = 30_000;
const SCAN_TIMEOUT_MS = 4000;
const EXPORT_TIMEOUT_MS = 180_000;

/** The services behind a window, and the owner of all that they start. Electron and the web host each make one. */
export class Workbench {
  readonly home: Home;
  readonly runs: OpenRuns;
  readonly preferences: PreferenceStore;
  /** Settles once other programs can be found. */
  readonly environment: Promise<void>;
  /** Null until then, because it may start some. */
  keeper: Keeper | null = null;
  readonly logs: LogViews;
  readonly terminals: Terminals;
  readonly previews: JobWorker;
  readonly exports = new JobWorker(WORKER_FILE, EXPORT_TIMEOUT_MS, 'Exporting this run took too long.');
  private readonly scans: JobWorker;
  private isClosed = false;

  constructor(home: Home, environment: Promise<void> = Promise.resolve()) {
    this.home = home;
    this.preferences = new PreferenceStore(home);
    this.previews = new JobWorker(WORKER_FILE, PREVIEW_TIMEOUT_MS, 'Reading this user-data took too long.');
    this.scans = new JobWorker(WORKER_FILE, SCAN_TIMEOUT_MS, 'This pattern is too slow, and was stopped.');
    this.runs = new OpenRuns(home);
    this.environment = environment.then(() => {
      if (!this.isClosed) this.keeper = new Keeper(home, this.runs);
    });
    this.logs = new LogViews(this.runs, this.scans);
    this.terminals = new Terminals(this.runs);
  }

  /** Stops watching. Instances stay, and stay in the ledger. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.keeper?.close();
    this.terminals.closeAll();
    await Promise.all([this.runs.close(), this.previews.close(), this.scans.close(), this.exports.close()]);
    await this.preferences.written;
  }
}
