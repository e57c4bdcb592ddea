import { create } from 'zustand';
import { advance, positionAt } from '../../app/contract/replay.ts';
import type { ReplayMark, ReplayOutline, ReplaySource } from '../../app/contract/replay.ts';
import { LOG_SOURCES } from '../../app/contract/run-terms.ts';
import { api } from '../connection/api.ts';
import { coalesced } from '../connection/pacing.ts';
import { looseFiles, showDocument, useDocument } from '../document/store.ts';
import type { PartFile } from '../document/store.ts';
import { useLesson } from '../lessons/store.ts';
import { LogStore } from '../logs/log-store.ts';
import { selectRun, showInLog, useRuns } from '../runs/store.ts';
import { attempt } from '../ui/toasts.tsx';

interface ReplayState {
  outline: ReplayOutline | null;
  /** The run of ours that it is a recording of, if it is. */
  runId: string | null;
  /** Milliseconds since the recording's start. */
  time: number;
  /** Kept beside the time, because several events may share a millisecond. */
  position: number;
  isPlaying: boolean;
  speed: number;
  skipsIdle: boolean;
}

const TICK_MS = 50;
const STOPPED = { outline: null, runId: null, time: 0, position: 0, isPlaying: false };

export const useReplay = create<ReplayState>(() => ({ ...STOPPED, speed: 1, skipsIdle: true }));

let clock: ReturnType<typeof setInterval> | undefined;

export async function playRecording(source: ReplaySource): Promise<void> {
  const outline = await api.replay.open(source);
  const sources = await api.runs.files({ id: outline.id });
  // Main goes through a log once for each filter. Done now, that does not hold up the first seek.
  await Promise.allSettled(LOG_SOURCES.map((log) => api.logs.measure(new LogStore(outline.id, log).view())));
  selectRun(null);
  showIfEditorIsFree(sources);
  useRuns.setState({ selectedId: outline.id, sources });
  useReplay.setState({ ...STOPPED, outline, runId: 'runId' in source ? source.runId : null });
  const unsubscribe = useRuns.subscribe(({ selectedId }) => {
    if (selectedId === outline.id) return;
    unsubscribe();
    setPlaying(false);
    useReplay.setState(STOPPED);
    attempt(api.replay.close({ id: outline.id }));
  });
  await reloadReplay();
  setPlaying(true);
}

/** Source and log belong side by side, but never at the cost of someone's work. */
function showIfEditorIsFree(sources: PartFile[]): void {
  const { isDirty, location } = useDocument.getState();
  const isFree = !isDirty && !location && !useLesson.getState().lesson;
  if (isFree && sources.length > 0) showDocument(looseFiles(sources));
}

export function setPlaying(isPlaying: boolean): void {
  clearInterval(clock);
  const { outline, position } = useReplay.getState();
  useReplay.setState({ isPlaying: isPlaying && outline !== null });
  if (!isPlaying || !outline) return;
  if (position === outline.times.length - 1) moveTo(0, 0);
  let last = performance.now();
  clock = setInterval(() => {
    const { time, speed, skipsIdle } = useReplay.getState();
    const now = performance.now();
    scrubTo(advance(outline.times, time, (now - last) * speed, skipsIdle));
    last = now;
  }, TICK_MS);
}

export function scrubTo(time: number): void {
  const { times = [] } = useReplay.getState().outline ?? {};
  moveTo(time, positionAt(times, time));
  if (time >= (times.at(-1) ?? 0)) setPlaying(false);
}

export async function jumpTo({ position, log }: ReplayMark): Promise<void> {
  setPlaying(false);
  useReplay.setState(({ outline }) => ({ position, time: outline?.times[position] ?? 0 }));
  await reloadReplay();
  if (log) showInLog(log.source, log.line, { takesFocus: false });
}

export async function reloadReplay(): Promise<void> {
  const { outline, position } = useReplay.getState();
  if (!outline) return;
  const isCurrent = (): boolean => useReplay.getState().outline === outline;
  try {
    const run = await api.replay.seek({ id: outline.id, position });
    if (isCurrent()) useRuns.setState({ run });
  } catch (error) {
    if (isCurrent()) throw error;
  }
}

const showPosition = coalesced(async () => {
  const showing = reloadReplay();
  attempt(showing);
  await Promise.allSettled([showing]);
});

function moveTo(time: number, position: number): void {
  const hasMoved = position !== useReplay.getState().position;
  useReplay.setState({ time, position });
  if (hasMoved) showPosition();
}
