import type { GuestShell } from '../ssh/guest-shell.ts';
import { readStartupJournal, readStartupUnit } from '../ssh/startup-unit.ts';
import type { Recording } from '../store/recording.ts';
import { isLogFull, recordLog } from './record-log.ts';

/** Follows Google's startup script, on a guest that has the unit for it. One of these serves one boot. */
export class StartupFollower {
  readonly bootId: string;
  private readonly recording: Recording;
  private readonly generation: number;
  private offset: number;
  private hasUnit = true;

  constructor(recording: Recording, bootId: string) {
    this.recording = recording;
    this.bootId = bootId;
    const last = recording.lastChunkOf('startup');
    // After a resume, the journal of this very boot may be partly recorded.
    const isSameBoot = last?.bootId === bootId;
    this.generation = last ? last.generation + (isSameBoot ? 0 : 1) : 0;
    this.offset = last && isSameBoot ? last.end : 0;
  }

  /** True once there is nothing to wait for, and its journal is read to the end. */
  async catchUp(shell: GuestShell): Promise<boolean> {
    const { recording, generation } = this;
    const state = this.hasUnit ? await readStartupUnit(shell) : null;
    this.hasUnit = state !== null;
    if (state === null) return true;
    // The state is read first, so the journal is never behind it.
    while (!isLogFull(recording, 'startup')) {
      const { bytes, isCut } = await readStartupJournal(shell, this.offset);
      recordLog(recording, 'startup', { generation, offset: this.offset, bytes });
      this.offset += bytes.length;
      if (!isCut) break;
    }
    if (state !== recording.state.startupUnit) recording.append({ type: 'startup-unit', state });
    return state === 'ended';
  }
}
