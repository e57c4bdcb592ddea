import { EventEmitter } from 'node:events';
import type { RunListing, RunView } from '../../app/contract/views.ts';
import { FirstbootError, messageOf } from '../../app/errors.ts';
import { viewFleet } from '../../app/fleet/fleet-view.ts';
import { summarise } from '../../app/run/summary.ts';
import { readMembers } from '../fleets/read-fleet.ts';
import { recordingPath } from '../runs/active-run.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import { destroyRun } from '../runs/destroy.ts';
import { launchedTarget } from '../runs/launched-target.ts';
import { listRuns } from '../runs/list.ts';
import { findOwnInstance } from '../runs/own-instance.ts';
import { resumeRun } from '../runs/resume.ts';
import { connect } from '../ssh/connection.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import { readHeadline, removeRecording } from '../store/headline.ts';
import { unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { Ledger, ledgerIds, readLedgerEntry } from '../store/ledger.ts';
import { isLocked } from '../store/lock.ts';
import { Recording } from '../store/recording.ts';
import { Replays } from '../teach/replays.ts';

// The list shows a member only as part of what its fleet costs.
const LISTED_FOR_A_MEMBER = new Set(['created', 'destroyed']);
// Of the runs that this process does not drive. Any other is read from disk again.
const RECORDINGS_KEPT = 8;

/** The runs that a window can see: those that this process drives, and any that it has read from disk. */
export class OpenRuns {
  readonly changes = new EventEmitter().setMaxListeners(0);
  /** Like `changes`, less the log events, which no list shows. */
  readonly listChanges = new EventEmitter().setMaxListeners(0);
  readonly replays = new Replays();
  private readonly home: Home;
  private readonly recordings = new Map<string, Promise<Recording>>();
  private readonly own = new Map<string, ActiveRun>();
  /** How watches of the user's own hosts logged in, for a terminal. */
  private readonly targets = new Map<string, SshTarget>();
  private readonly destroying = new Map<string, Promise<string[]>>();

  constructor(home: Home) {
    this.home = home;
  }

  /** Keeps a run that has just begun in view, and its members as they begin. Gives its id. */
  adopt(active: ActiveRun): string {
    const { id, fleet } = active.recording.state;
    this.own.set(id, active);
    this.recordings.delete(id);
    active.onMember = (member) => void this.adopt(member);
    const unsubscribe = active.recording.subscribe(({ type }) =>
      this.announce(type !== 'log' && (!fleet || LISTED_FOR_A_MEMBER.has(type))),
    );
    const release = (): void => {
      this.own.delete(id);
      this.keep(id, Promise.resolve(active.recording));
      // An instance of ours has its key in the ledger, for just as long as it exists.
      if (active.link && !active.link.target.isOurs) this.targets.set(id, active.link.target);
      unsubscribe();
      this.announce(true);
    };
    // Why a run failed is in its recording, which is where the window reads it.
    active.done.then(release, release);
    return id;
  }

  async resume(id: string): Promise<void> {
    this.adopt(await resumeRun(this.home, id));
  }

  /** Like `resume`, but it lasts until the run has ended, and throws what ended it. */
  async seeThrough(id: string): Promise<void> {
    await this.resume(id);
    await this.own.get(id)?.done;
  }

  isInHand(id: string): boolean {
    return this.own.has(id) || this.destroying.has(id);
  }

  async recording(id: string): Promise<Recording> {
    const inMemory = this.replays.recording(id) ?? this.own.get(id)?.recording;
    if (inMemory) return inMemory;
    const opening = this.recordings.get(id) ?? Recording.open(recordingPath(this.home, id));
    this.keep(id, opening);
    try {
      const recording = await opening;
      await recording.refresh();
      return recording;
    } catch (error) {
      this.recordings.delete(id);
      throw ifMissing(unknownRun(id))(error);
    }
  }

  async view(id: string): Promise<RunView> {
    const isOurs = this.own.has(id);
    // Asked first: a run that ends in between then shows its verdict, rather than looking abandoned.
    const isLive = isOurs || (await isLocked(recordingPath(this.home, id)));
    // With a damaged entry the run must still show, and offer to destroy its instance.
    const entry = await readLedgerEntry(this.home, id).catch(() => ({ isDestroying: false }));
    const { state } = await this.recording(id);
    const members = await readMembers(this.home, state, (member) => this.own.get(member)?.recording.state);
    const isWatched = isLive || members.some((member) => member.isWatched);
    const inLedger = members.length > 0 ? await ledgerIds(this.home) : [];
    const hasKey = (await findOwnInstance(this.home, id).catch(() => null)) !== null;
    return {
      ...summarise(state),
      isOurs,
      phase:
        state.endedAt && !(isLive && state.wait?.name === 'bake')
          ? 'ended'
          : isWatched
            ? 'watching'
            : 'abandoned',
      exists: entry !== null || members.some(({ member }) => inLedger.includes(member.id)),
      isDestroying: this.destroying.has(id) || (isLive && Boolean(entry?.isDestroying)),
      hasKey,
      canOpenTerminal:
        state.login !== null && !state.isDestroyed && (hasKey || isOurs || this.targets.has(id)),
      fleetView: state.kind === 'run' ? null : viewFleet(state, members),
    };
  }

  /** The watcher's own connection while it has one, and a new login after that. */
  async connect(id: string, until: AbortSignal): Promise<Connection> {
    const { connection, target = this.targets.get(id) } = this.own.get(id)?.link ?? {};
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
    const active = this.own.get(id);
    active?.stop();
    await active?.done.catch(() => {});
  }

  /** Says what had to stay. A second call waits for the first, which on a cloud takes minutes. */
  destroy(id: string): Promise<string[]> {
    const destroy = async (): Promise<string[]> => {
      try {
        // After a crash, a fleet's members are watched one by one.
        const { members } = await readHeadline(recordingPath(this.home, id)).catch(() => ({
          members: [],
        }));
        await Promise.all([id, ...members.map((member) => member.id)].map((run) => this.stop(run)));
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
    const { exists, phase, fleetView } = await this.view(id);
    if (exists || phase === 'watching')
      throw new FirstbootError('usage', 'run-in-use', 'Stop the run and destroy its instance first.');
    for (const run of [...(fleetView?.members.map((member) => member.id) ?? []), id]) {
      this.recordings.delete(run);
      this.targets.delete(run);
      await removeRecording(recordingPath(this.home, run));
    }
    this.announce(true);
  }

  async close(): Promise<void> {
    await this.replays.closeAll();
    await Promise.all([...this.own.keys()].map((id) => this.stop(id)));
  }

  private keep(id: string, recording: Promise<Recording>): void {
    // A map keeps the order of insertion, so the first key is the one unused for longest.
    this.recordings.delete(id);
    this.recordings.set(id, recording);
    for (const old of [...this.recordings.keys()].slice(0, -RECORDINGS_KEPT)) this.recordings.delete(old);
  }

  private announce(affectsList: boolean): void {
    this.changes.emit('change');
    if (affectsList) this.listChanges.emit('change');
  }

  private async targetInLedger(id: string): Promise<SshTarget> {
    const { entry, member } = (await findOwnInstance(this.home, id)) ?? {};
    if (!entry) throw new Error('There is no instance to log in to.');
    return launchedTarget(new Ledger(this.home, entry, { isReadOnly: true }), member);
  }
}
