import { randomBytes } from 'node:crypto';
import type { ReplayOutline } from '../../app/contract/replay.ts';
import type { RunView } from '../../app/contract/views.ts';
import { FirstbootError } from '../../app/errors.ts';
import { summarise } from '../../app/run/summary.ts';
import type { Recording } from '../store/recording.ts';
import type { Replay } from './replay.ts';

/** The recordings that windows are playing. */
export class Replays {
  private readonly playing = new Map<string, Replay>();

  /** It is closed once `until` aborts. */
  add(replay: Replay, until: AbortSignal): ReplayOutline {
    // No run's id has a colon, so nothing can be destroyed, resumed or logged in to by this one.
    const id = `replay:${randomBytes(5).toString('hex')}`;
    const { reel, recording } = replay;
    this.playing.set(id, replay);
    const close = (): void => void this.close(id).catch(() => {});
    if (until.aborted) close();
    else until.addEventListener('abort', close);
    return {
      id,
      times: reel.times,
      marks: reel.marks(recording.state),
      isRedacted: recording.start.isRedacted ?? false,
      isCutShort: recording.state.endedAt === null,
    };
  }

  recording(id: string): Recording | undefined {
    return this.playing.get(id)?.recording;
  }

  async view(id: string, wanted: number): Promise<RunView> {
    const reel = this.playing.get(id)?.reel;
    if (!reel) throw new FirstbootError('usage', 'unknown-run', 'This recording is no longer open.');
    const position = Math.min(wanted, reel.times.length - 1);
    const state = await reel.stateAt(position);
    return {
      ...summarise(state),
      id,
      // The fleet that a stranger's recording names is not ours to open.
      fleet: null,
      phase: state.endedAt ? 'ended' : position < reel.times.length - 1 ? 'watching' : 'abandoned',
      isOurs: false,
      exists: false,
      canOpenTerminal: false,
      isDestroying: false,
      hasKey: false,
      fleetView: null,
      isReplay: true,
    };
  }

  async close(id: string): Promise<void> {
    const replay = this.playing.get(id);
    this.playing.delete(id);
    await replay?.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.playing.keys()].map((id) => this.close(id)));
  }
}
