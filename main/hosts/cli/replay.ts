import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LONGEST_PAUSE_MS } from '../../../app/contract/replay.ts';
import type { RunEvent } from '../../../app/run/events.ts';
import { fold, startRun } from '../../../app/run/fold.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { recordingPath } from '../../runs/active-run.ts';
import { findHome, unknownRun } from '../../store/home.ts';
import { replayFile, replayInPlace } from '../../teach/replay.ts';
import type { Replay } from '../../teach/replay.ts';
import type { JsonFlag } from './options.ts';
import { paint, print, printJson, say } from './output.ts';
import { Progress } from './progress.ts';
import { printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';

interface Flags extends JsonFlag {
  speed: number;
  verbose?: boolean;
}

/** It exits 0 whatever the verdict was: a recording is no news about any machine. */
export function run(source: string, flags: Flags): Promise<number> {
  return untilSignal(async (signal) => {
    const replay = await open(source);
    try {
      const { name, startedAt } = replay.recording.state;
      say(paint('bold', `A recording of ${name}, from ${new Date(startedAt).toJSON()}. Nothing is running.`));
      report(await play(replay, flags, signal), flags);
      return 0;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      await replay.close();
    }
  });
}

async function open(source: string): Promise<Replay> {
  if (!/^\w[\w-]*$/.test(source)) return replayFile(source);
  const path = recordingPath(findHome(), source);
  if (existsSync(path)) return replayInPlace(path);
  if (existsSync(source)) return replayFile(source);
  throw unknownRun(source);
}

async function play({ recording, reel }: Replay, flags: Flags, signal: AbortSignal): Promise<RunState> {
  let state = startRun(recording.start);
  let show: (event: RunEvent, state: RunState) => void = () => {};
  const subscribe = (listener: typeof show): (() => void) => {
    show = listener;
    return () => {};
  };
  // Progress reminds of a wait by this state, which has none: nothing is really being waited for.
  const progress = new Progress({ state, subscribe }, 'recording ', flags.verbose ?? false);
  let [lastAt, due] = [state.startedAt, performance.now()];
  try {
    for await (const event of reel.events()) {
      due += Math.min(LONGEST_PAUSE_MS, Math.max(0, event.at - lastAt)) / flags.speed;
      lastAt = event.at;
      if (due > performance.now()) await sleep(due - performance.now(), undefined, { signal });
      signal.throwIfAborted();
      state = fold(state, event);
      show(event, state);
    }
  } finally {
    progress.close();
  }
  return state;
}

function report(state: RunState, { json }: Flags): void {
  const { id, outcome, aborted } = state;
  if (json) return printJson({ ...(outcome ? runAsJson(state) : { id, verdict: null }), recording: true });
  if (!outcome)
    return print('', `The recording has no verdict. ${aborted?.message ?? 'It ends before the run did.'}`);
  print('The recorded verdict:');
  printRun(state);
}
