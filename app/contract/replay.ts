import { z } from 'zod';
import { namedBytesSchema, pathSchema } from './documents.ts';
import type { LogSource } from './run-terms.ts';

export const replaySourceSchema = z.union([
  z.object({ runId: z.string() }),
  z.object({ path: pathSchema }),
  z.object({ lesson: pathSchema }),
  namedBytesSchema,
]);
export type ReplaySource = z.output<typeof replaySourceSchema>;

/** A place to jump to. A position is the index of the last event that has been folded. */
export interface ReplayMark {
  position: number;
  label: string;
  isError: boolean;
  log: { source: LogSource; line: number } | null;
}

export interface ReplayOutline {
  /** It names the replay wherever a run's id is asked for, and can name no instance. */
  id: string;
  /** For each position, the milliseconds since the start. They never fall. */
  times: number[];
  marks: ReplayMark[];
  isRedacted: boolean;
  isCutShort: boolean;
}

/** The most that is waited between two events when idle time is skipped. */
export const LONGEST_PAUSE_MS = 1000;

export function positionAt(times: readonly number[], time: number): number {
  return Math.max(
    0,
    times.findLastIndex((other) => other <= time),
  );
}

/** Where the clock of a replay stands after `elapsed` more of the recording's milliseconds. */
export function advance(times: readonly number[], time: number, elapsed: number, skipsIdle: boolean): number {
  const next = times[positionAt(times, time) + 1] ?? time;
  const from = skipsIdle ? Math.max(time, next - LONGEST_PAUSE_MS) : time;
  return Math.min(times.at(-1) ?? 0, from + elapsed);
}
