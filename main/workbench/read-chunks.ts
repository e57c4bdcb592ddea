import { closeSync, openSync, readSync } from 'node:fs';
import type { EventOf } from '../../app/run/events.ts';
import { fromStoredBytes } from '../../app/run/stored-files.ts';
import type { ChunkPlace } from '../store/recording.ts';

const DATA_KEY = '"data":"';
// V8 maps fresh memory for every string over 128 KiB, which costs more than the search itself.
// A multiple of 4, so that each piece of base64 decodes on its own.
const PIECE_LENGTH = 64 * 1024;

/** The bytes of a recording's log events, in order and in small pieces. It blocks, so it is for a worker. */
export function* readChunks(path: string, chunks: readonly ChunkPlace[]): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  const buffer = Buffer.allocUnsafe(chunks.reduce((longest, { length }) => Math.max(longest, length), 0));
  try {
    for (const { position, length } of chunks) {
      const data = dataOf(buffer.subarray(0, readSync(file, buffer, 0, length, position)));
      for (let at = 0; at < data.length; at += PIECE_LENGTH)
        yield fromStoredBytes(data.toString('latin1', at, at + PIECE_LENGTH));
    }
  } finally {
    closeSync(file);
  }
}

/** An event's base64. The line was validated when the recording was opened, and parsing it again is slow. */
function dataOf(line: Buffer): Buffer {
  const key = line.indexOf(DATA_KEY);
  const start = key + DATA_KEY.length;
  const end = line.indexOf('"', start);
  // A recording that went through another tool may have spaces, escapes or further fields.
  const isAsWeWriteIt =
    key !== -1 && !line.includes(' ') && !line.includes('\\') && !line.includes('"data"', end);
  if (isAsWeWriteIt) return line.subarray(start, end);
  return Buffer.from((JSON.parse(line.toString()) as EventOf<'log'>).data.replace(/\s/g, ''));
}
