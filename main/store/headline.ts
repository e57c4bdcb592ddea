import { rm, stat } from 'node:fs/promises';
import { fold, startRun } from '../../app/run/fold.ts';
import type { RunState } from '../../app/run/fold.ts';
import { notARecording, parseEvent, readEventLines } from './event-lines.ts';

const LOG_EVENT = Buffer.from('{"type":"log"');

// The window lists runs every few seconds, and a recording only ever grows.
const known = new Map<string, { size: number; state: RunState }>();

/** A run's state without its logs, which is all that a list of runs needs. */
export async function readHeadline(path: string): Promise<RunState> {
  const last = known.get(path);
  const sizeNow = last ? (await stat(path)).size : 0;
  if (last?.size === sizeNow) return last.state;
  // One that has shrunk was damaged or replaced.
  let { size = 0, state } = last && last.size < sizeNow ? last : {};
  for await (const line of readEventLines(path, size)) {
    size += line.length;
    if (line.subarray(0, LOG_EVENT.length).equals(LOG_EVENT)) continue;
    const event = parseEvent(line, path);
    if (state) state = fold(state, event);
    else if (event.type === 'started') state = startRun(event);
    else break;
  }
  if (!state) throw notARecording(path);
  known.set(path, { size, state });
  return state;
}

/** Deletes a recording, with what is remembered of it and the lock that a killed process left. */
export async function removeRecording(path: string): Promise<void> {
  known.delete(path);
  await rm(path, { force: true });
  await rm(`${path}.lock`, { force: true, recursive: true });
}
