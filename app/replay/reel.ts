import type { ReplayMark } from '../contract/replay.ts';
import { STAGE_LABELS } from '../contract/run-terms.ts';
import type { LogSource } from '../contract/run-terms.ts';
import { VERDICT_LABELS } from '../contract/verdicts.ts';
import { formatPlace } from '../contract/wording.ts';
import { firstIndex } from '../logs/line-set.ts';
import { currentBoots } from '../run/boots.ts';
import type { RunEvent } from '../run/events.ts';
import { fold } from '../run/fold.ts';
import type { RunState } from '../run/fold.ts';
import { lineCount } from '../run/log-digest.ts';

// A seek folds at most this much again, however long the recording is.
const KEYFRAME_EVENTS = 40;
const KEYFRAME_BYTES = 256 * 1024;

const MILESTONES: Partial<Record<RunEvent['type'], string>> = {
  created: 'Created',
  connected: 'Logged in',
  delivery: 'Delivery compared',
  aborted: 'Stopped',
};

/** A recording that can be wound to any event. It keeps some of the fold's states, and none of the logs. */
export class Reel {
  readonly times: number[] = [];
  private readonly loaders: (() => Promise<RunEvent>)[] = [];
  private readonly keyframes: { position: number; state: RunState }[] = [];
  private readonly chunks: { position: number; source: LogSource; lines: number }[] = [];
  private readonly milestones: ReplayMark[] = [];
  private bytesSinceKeyframe = 0;
  private firstStatus: number | undefined;

  /** `state` is the fold's after the event, and `load` gives the event again. */
  add(event: RunEvent, state: RunState, load: () => Promise<RunEvent>): void {
    const position = this.loaders.push(load) - 1;
    // A clock may be set back while a run goes on.
    this.times.push(Math.max(this.times.at(-1) ?? 0, event.at - state.startedAt));
    if (event.type === 'log') {
      this.chunks.push({ position, source: event.source, lines: lineCount(state.digests[event.source]) });
      this.bytesSinceKeyframe += event.data.length;
    }
    if (event.type === 'cloud-init') this.firstStatus ??= position;
    const label = event.type === 'verdict' ? VERDICT_LABELS[event.verdict] : MILESTONES[event.type];
    if (label) this.milestones.push({ position, label, isError: false, log: null });

    const eventsSinceKeyframe = position - (this.keyframes.at(-1)?.position ?? -Infinity);
    if (eventsSinceKeyframe < KEYFRAME_EVENTS && this.bytesSinceKeyframe < KEYFRAME_BYTES) return;
    this.keyframes.push({ position, state });
    this.bytesSinceKeyframe = 0;
  }

  async stateAt(position: number): Promise<RunState> {
    const keyframe = this.keyframes[firstIndex(this.keyframes, (other) => other.position > position) - 1];
    if (!keyframe) throw new RangeError(`A recording has no position ${position}.`);
    const loading = this.loaders.slice(keyframe.position + 1, position + 1).map((load) => load());
    return (await Promise.all(loading)).reduce(fold, keyframe.state);
  }

  async *events(): AsyncGenerator<RunEvent> {
    for (const load of this.loaders) yield await load();
  }

  /** Milestones, stages and errors, in order. `final` is the state at the end. */
  marks(final: RunState): ReplayMark[] {
    const stages = currentBoots(final, 'cloud-init')
      .flatMap(({ spans }) => spans.filter(({ module }) => module === null))
      .map(({ stage, line }) =>
        this.mark(`The ${STAGE_LABELS[stage]} stage`, false, { source: 'cloud-init', line }),
      );
    const errors = (final.outcome?.causes ?? []).map((cause) =>
      this.mark([cause.code, formatPlace(cause)].filter(Boolean).join(' at '), true, cause.log),
    );
    return [...stages, ...errors, ...this.milestones].toSorted(
      (left, right) => left.position - right.position,
    );
  }

  private mark(label: string, isError: boolean, log: ReplayMark['log']): ReplayMark {
    const chunk = log && this.chunks.find(({ source, lines }) => source === log.source && lines >= log.line);
    const position = chunk?.position ?? this.milestones.at(-1)?.position ?? 0;
    // The first look at a guest brings its logs a moment before its login and status.
    return { position: Math.max(position, this.firstStatus ?? 0), label, isError, log };
  }
}
