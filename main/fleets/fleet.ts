import { worstVerdict } from '../../app/contract/verdicts.ts';
import type { FleetView } from '../../app/contract/fleets.ts';
import { viewFleet } from '../../app/fleet/fleet-view.ts';
import type { Cause, EventOf } from '../../app/run/events.ts';
import type { RunState } from '../../app/run/fold.ts';
import type { ActiveRun, Drive } from '../runs/active-run.ts';
import type { Home } from '../store/home.ts';
import { readMembers } from './read-fleet.ts';
import { Turns } from './turns.ts';

type MemberFields = Partial<Pick<EventOf<'member'>, 'name' | 'incarnation' | 'isOutdated'>>;

/** The runs of one fleet, in the process that drives them. Stopping the fleet stops them all. */
export class Fleet {
  readonly id: string;
  /** For post-boot steps. */
  readonly turns: Turns;
  private readonly home: Home;
  private readonly drive: Drive;
  private readonly running = new Map<ActiveRun, Promise<void>>();
  private readonly errors: unknown[] = [];

  constructor(home: Home, drive: Drive, parallel: number) {
    this.home = home;
    this.drive = drive;
    this.id = drive.recording.state.id;
    this.turns = new Turns(parallel);
    drive.stop.addEventListener('abort', () => this.stopMembers());
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  add(run: ActiveRun, { name = '', incarnation = null, isOutdated = false }: MemberFields = {}): void {
    const ended = run.done
      .catch((error: unknown) => void this.errors.push(error))
      .finally(() => this.running.delete(run));
    this.running.set(run, ended);
    this.drive.recording.append({
      type: 'member',
      id: run.recording.state.id,
      name,
      incarnation,
      isOutdated,
      hasLeft: false,
    });
    this.drive.onMember(run);
    if (this.drive.stop.aborted) run.stop();
  }

  /** Does `work`, which adds the members, and then waits for them. None outlives this, however it ends. */
  async run(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.stopMembers();
      throw error;
    } finally {
      await Promise.all(this.running.values());
    }
    // A member that could not be made must not leave the fleet looking as good as the others.
    if (this.errors.length > 0) throw this.errors[0];
    this.drive.stop.throwIfAborted();
  }

  async view(): Promise<FleetView> {
    const { state } = this.drive.recording;
    return viewFleet(state, await readMembers(this.home, state));
  }

  /** `given` are the fleet's own causes, and mean that it never was complete. */
  async conclude(given: Cause[] = []): Promise<void> {
    const { verdict, members } = await this.view();
    const unjudged = members
      .filter((member) => member.counts && !member.verdict)
      .map(({ name, stage }) => bareCause('group-incomplete', `${name} has no verdict. ${stage}`));
    const causes = [...given, ...unjudged];
    const verdicts = [
      ...(verdict ? [verdict] : []),
      ...(causes.length > 0 || !verdict ? ['timed-out' as const] : []),
    ];
    const notes = notesOf(this.drive.recording.state);
    this.drive.recording.append({ type: 'verdict', verdict: worstVerdict(verdicts), causes, notes });
  }

  private stopMembers(): void {
    for (const run of this.running.keys()) run.stop();
  }
}

export function bareCause(code: string, message: string, fix: string | null = null): Cause {
  return { code, message, fix, file: null, line: null, evidence: '', log: null };
}

function notesOf({ notes }: RunState): Cause[] {
  return notes.map(({ code, message }) => bareCause(code, message));
}
