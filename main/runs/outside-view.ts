import { setTimeout as sleep } from 'node:timers/promises';
import { FirstbootError } from '../../app/errors.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { recordLog } from './record-log.ts';
import { addNote } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

const POLL_MS = 2000;

/** What the provider shows of a guest: its state and its console. They matter most while SSH does not work. */
export class OutsideView {
  private readonly watch: Watch;
  private console: Buffer = Buffer.alloc(0);
  private generation = 0;

  constructor(watch: Watch) {
    this.watch = watch;
  }

  /** Ends when the watch does. */
  async poll(): Promise<void> {
    const { recording, signal } = this.watch;
    while (await sleep(POLL_MS, true, { signal }).catch(() => false)) {
      if (!recording.state.isConnected) await this.look();
    }
  }

  async look(): Promise<void> {
    try {
      await Promise.all([this.lookAtState(), this.lookAtConsole()]);
    } catch (error) {
      // Only the guest decides, so a provider that fails to answer does not end the watch.
      if (!(error instanceof FirstbootError)) throw error;
    }
  }

  private async lookAtState(): Promise<void> {
    const { guest, recording } = this.watch;
    const state = await guest.readState?.();
    if (state === undefined || recording.state.endedAt !== null) return;
    if (state !== recording.state.providerState)
      recording.append({ type: 'provider-state', state: state ?? 'gone' });
    if (state !== null) return;
    addNote(recording, 'instance-gone', 'The instance was removed by something other than this run.');
    this.watch.giveUp();
  }

  private async lookAtConsole(): Promise<void> {
    const { guest, recording } = this.watch;
    if (!guest.readConsole) return;
    const text = asBuffer(await guest.readConsole());
    if (recording.state.endedAt !== null || this.console.subarray(0, text.length).equals(text)) return;
    const continues = text.subarray(0, this.console.length).equals(this.console);
    if (!continues) this.generation += 1;
    const offset = continues ? this.console.length : 0;
    this.console = text;
    recordLog(recording, 'console', { generation: this.generation, offset, bytes: text.subarray(offset) });
  }
}
