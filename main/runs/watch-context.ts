import type { WaitOptions } from '../../app/contract/launch.ts';
import type { WaitName } from '../../app/contract/run-terms.ts';
import type { Instance } from '../providers/provider.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import type { Pacer } from '../ssh/pacer.ts';
import type { Recording } from '../store/recording.ts';

/** A machine to watch, and what else is known about it. */
export interface Guest {
  target: SshTarget;
  /** What its provider shows of it. */
  outside?: Pick<Instance, 'pollMs' | 'inspect' | 'readConsole'>;
  /** In the place of the timeout, where that began before there was anything to log in to. */
  timeIsUp?: AbortSignal;
  afterLogin?: ((connection: Connection) => Promise<void>) | undefined;
  /** Waits until few enough other members are at their post-boot steps. */
  takeTurn?: ((signal: AbortSignal) => Promise<() => void>) | undefined;
}

/** What the steps of one watch share. */
export interface Watch {
  guest: Guest;
  recording: Recording;
  options: WaitOptions;
  pacer: Pacer;
  /** Aborted when time is up, when waiting has become pointless, or when the user stops the run. */
  signal: AbortSignal;
  /** Ends the watch with whatever verdict the events so far give. */
  giveUp(): void;
}

export function announceWait(recording: Recording, name: WaitName, hint: string): void {
  const { wait } = recording.state;
  if (wait?.name !== name || wait.hint !== hint) recording.append({ type: 'waiting', name, hint });
}

export function addNote(recording: Recording, code: string, message: string): void {
  if (!recording.state.notes.some((note) => note.code === code))
    recording.append({ type: 'note', code, message });
}
