import type { LogSource } from '../../app/contract/run-terms.ts';
import { toStoredBytes } from '../../app/run/stored-files.ts';
import type { LogChunk } from '../ssh/log-tail.ts';
import type { Recording } from '../store/recording.ts';
import { addNote } from './watch-context.ts';

const MAX_LOG_BYTES = 256 * 1024 * 1024;
// The viewer reads whole events back, so they are kept small.
const EVENT_BYTES = 256 * 1024;

export function isLogFull(recording: Recording, source: LogSource): boolean {
  return recording.state.digests[source].bytes >= MAX_LOG_BYTES;
}

export function recordLog(
  recording: Recording,
  source: LogSource,
  { generation, offset, bytes }: LogChunk,
): void {
  for (let at = 0; at < bytes.length && !isLogFull(recording, source); at += EVENT_BYTES) {
    const data = toStoredBytes(bytes.subarray(at, at + EVENT_BYTES));
    recording.append({ type: 'log', source, generation, offset: offset + at, data });
  }
  if (isLogFull(recording, source)) {
    addNote(
      recording,
      `${source}-log-capped`,
      `The ${source} log passed 256 MiB. The rest was not read, so a failure that shows only there was missed.`,
    );
  }
}
