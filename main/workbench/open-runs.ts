import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import type { RunListing, RunView } from '../../app/contract/views.ts';
import { FirstbootError, messageOf } from '../../app/errors.ts';
import { summarise } from '../../app/run/summary.ts';
import { recordingPath } from '../runs/active-run.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import { prepareAttach } from '../runs/attach.ts';
import type { AttachRequest } from '../runs/attach.ts';
import { destroyRun } from '../runs/destroy.ts';
import { startLaunch } from '../runs/launch.ts';
import type { LaunchRequest } from '../runs/launch.ts';
import { launchedTarget } from '../runs/launched-target.ts';
import { listRuns } from '../runs/list.ts';
import { resumeRun } from '../runs/resume.ts';
import { connect } from '../ssh/connection.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import { unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { Ledger, readLedgerEntry } from '../store/ledger.ts';
import { isLocked } from '../store/lock.ts';
import { Recording } from '../store/recording.ts';

interface OwnRun {
  active?: ActiveRun;
  connection?: Connection;
  target?: SshTarget;
}

/** The runs that a window can see: those that this process drives, and any that it has read from disk. */
export class OpenRuns {
  readonly changes = new EventEmitter().setMaxListeners(0);
  /** Like `changes`, less the log events, which no list shows. */
  readonly listChanges = new EventEmitter().setMaxListeners(0);
  private readonly home: Home;
  private readonly recordings = new Map<string, Promise<Recording>>();
  private readonly own = new Map<string, OwnRun>();
  private readonly destroying = new Map<string, Promise<string[]>>();

  constructor(home: Home) {
    this.home = home;
  }

  async launch(request: LaunchRequest): Promise<string> {
    const run: OwnRun = {};
    const onConnection = (connection: Connection): void => void (run.connection = connection);
    return this.adopt(run, await startLaunch(this.home, { ...request, onConnection }));
  }

  async resume(id: string): Promise<void> {
    const run: OwnRun = {};
    this.adopt(run, await resumeRun(this.home, id, (connection) => (run.connection = connection)));
  }

  /** Like `resume`, but it lasts until the run has ended, and throws what ended it. */
  async seeThrough(id: string): Promise<void> {
    await this.resume(id);
    await this.own.get(id)?.active?.done;
  }

  isInHand(id: string): boolean {
    return this.own.get(id)?.active !== undefined || this.destroying.has(id);
  }

  async attach(request: AttachRequest): Promise<string> {
    const run: OwnRun = {};
    const onConnection = (connection: Connection): void => void (run.connection = connection);
    const prepared = await prepareAttach(this.home, { ...request, onConnection });
    run.target = prepared.target;
    return this.adopt(run, await prepared.start());
  }

  async recording(id: string): Promise<Recording> {
    const opening = this.recordings.get(id) ?? Recording.open(recordingPath(this.home, id));
    this.recordings.set(id, opening);
    try {
      const recording = await opening;
      if (!this.own.get(id)?.active) await recording.refresh();
      return recording;
    } catch (error) {
      this.recordings.delete(id);
      throw ifMissing(unknownRun(id))(error);
    }
  }

  async view(id: string): Promise<RunView> {
    const isOurs = this.own.get(id)?.active !== undefined;
    // Asked first: a run that ends in between then shows its verdict, rather than looking abandoned.
    const isWatched = isOurs || (await isLocked(recordingPath(this.home, id)));
    const entry = await readLedgerEntry(this.home, id);
    const { state } = await this.recording(id);
    return {
      ...summarise(state),
      isOurs,
      phase: state.endedAt ? 'ended' : isWatched ? 'watching' : 'abandoned',
      exists: entry !== null,
      isDestroying: this.destroying.has(id) || (isWatched && Boolean(entry?.isDestroying)),
      canOpenTerminal: state.login !== null && (entry !== null || this.own.get(id)?.target !== undefined),
    };
  }

  /** The watcher's own connection while it has one, and a new login after that. */
  async connect(id: string, until: AbortSignal): Promise<Connection> {
    const { connection, target } = this.own.get(id) ?? {};
    if (connection && !connection.closed.aborted) return connection.share(until);
    try {
      return await connect(target ?? (await this.targetInLedger(id)), until);
    } catch (error) {
      throw new FirstbootError('provider', 'no-login', messageOf(error));
    }
  }

  async instances(): Promise<RunListing[]> {
    return (await listRuns(this.home, false)).runs;
  }

  async stop(id: string): Promise<void> {
    const active = this.own.get(id)?.active;
    active?.stop();
    await active?.done.catch(() => {});
  }

  /** Says what had to stay. A second call waits for the first, which on a cloud takes minutes. */
  destroy(id: string): Promise<string[]> {
    const destroy = async (): Promise<string[]> => {
      try {
        await this.stop(id);
        return await destroyRun(this.home, id);
      } finally {
        this.destroying.delete(id);
        this.announce(true);
      }
    };
    const destroying = this.destroying.get(id) ?? destroy();
    this.destroying.set(id, destroying);
    this.announce(true);
    return destroying;
  }

  async forget(id: string): Promise<void> {
    const { exists, phase } = await this.view(id);
    if (exists || phase === 'watching')
      throw new FirstbootError('usage', 'run-in-use', 'Stop the run and destroy its instance first.');
    this.recordings.delete(id);
    this.own.delete(id);
    await rm(recordingPath(this.home, id));
    this.announce(true);
  }

  async close(): Promise<void> {
    await Promise.all([...this.own.keys()].map((id) => this.stop(id)));
  }

  private adopt(run: OwnRun, active: ActiveRun): string {
    const { id } = active.recording.state;
    run.active = active;
    this.own.set(id, run);
    this.recordings.set(id, Promise.resolve(active.recording));
    const unsubscribe = active.recording.subscribe(({ type }) => this.announce(type !== 'log'));
    const release = (): void => {
      delete run.active;
      unsubscribe();
      this.announce(true);
    };
    // Why a run failed is in its recording, which is where the window reads it.
    active.done.then(release, release);
    return id;
  }

  private announce(affectsList: boolean): void {
    this.changes.emit('change');
    if (affectsList) this.listChanges.emit('change');
  }

  private async targetInLedger(id: string): Promise<SshTarget> {
    const entry = await readLedgerEntry(this.home, id);
    if (!entry) throw new Error('There is no instance to log in to.');
    return launchedTarget(new Ledger(this.home, entry));
  }
}
