import { setTimeout as sleep } from 'node:timers/promises';
import { FirstbootError } from '../../app/errors.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { recordLog } from './record-log.ts';
import { addNote } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

// While SSH works, the provider's word is only shown, and is asked for this much less often.
const POLLS_WHILE_CONNECTED = 5;
// Enough of the console's end to find it again once the provider has dropped the start.
const OVERLAP_BYTES = 2048;

/** What the provider shows of a guest: its state and its console. They matter most while SSH does not work. */
export class OutsideView {
  private readonly watch: Watch;
  /** The console as it was last seen. Null until the recording has been asked what it already holds. */
  private console: Buffer | null = null;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(watch: Watch) {
    this.watch = watch;
  }

  /** Ends when the watch does. */
  async poll(): Promise<void> {
    const { guest, recording, signal } = this.watch;
    if (!guest.outside) return;
    for (let polls = 1; await sleep(guest.outside.pollMs, true, { signal }).catch(() => false); polls += 1) {
      if (!recording.state.isConnected) await this.look();
      else if (polls % POLLS_WHILE_CONNECTED === 0) await this.lookAtState().catch(ifUnanswered);
    }
  }

  async look(): Promise<void> {
    // One reading of the console at a time, so that an older one cannot come in after a newer.
    const reading = this.turn.then(() => this.lookAtConsole());
    this.turn = reading.catch(() => {});
    await Promise.all([this.lookAtState(), reading].map((look) => look.catch(ifUnanswered)));
  }

  private async lookAtState(): Promise<void> {
    const { guest, recording } = this.watch;
    const status = await guest.outside?.inspect();
    if (status === undefined || recording.state.endedAt !== null) return;
    // A list that has a gap must not end the watch of a guest that answers.
    if (status === null && recording.state.isConnected) return;
    const state = status?.state ?? 'gone';
    if (state !== recording.state.providerState) recording.append({ type: 'provider-state', state });
    if (status !== null) return;
    addNote(recording, 'instance-gone', 'The instance was removed by something other than this run.');
    this.watch.giveUp();
  }

  private async lookAtConsole(): Promise<void> {
    const { guest, recording } = this.watch;
    if (!guest.outside?.readConsole) return;
    const seen = this.console ?? (await recording.readLog('console', Infinity));
    const text = asBuffer(await guest.outside.readConsole());
    if (recording.state.endedAt !== null || seen.subarray(0, text.length).equals(text)) return;
    this.console = text;
    const overlap = seen.subarray(-OVERLAP_BYTES);
    const at = text.subarray(0, seen.length).equals(seen)
      ? seen.length - overlap.length
      : text.indexOf(overlap);
    const { generation = 0, end = 0 } = recording.lastChunkOf('console') ?? {};
    recordLog(
      recording,
      'console',
      at === -1
        ? { generation: generation + 1, offset: 0, bytes: text }
        : { generation, offset: end, bytes: text.subarray(at + overlap.length) },
    );
  }
}

/** Only the guest decides, so a provider that fails to answer does not end the watch. */
export function ifUnanswered(error: unknown): null {
  if (error instanceof FirstbootError) return null;
  throw error;
}
