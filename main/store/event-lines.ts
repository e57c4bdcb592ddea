import { open } from 'node:fs/promises';
import { refused } from '../../app/errors.ts';
import { RECORDING_VERSION, runEventSchema } from '../../app/run/events.ts';
import type { RunEvent } from '../../app/run/events.ts';
import { parseStored, unreadable } from './json-file.ts';

/** Whole lines only: the last one may still be in the writing, or have been cut short by a crash. */
export async function* readEventLines(path: string, start: number): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for await (const block of readBlocks(path, start)) {
    let from = 0;
    for (let end = block.indexOf(10); end !== -1; end = block.indexOf(10, from)) {
      yield Buffer.concat([...pieces, block.subarray(from, end + 1)]);
      [pieces, from] = [[], end + 1];
    }
    pieces.push(block.subarray(from));
  }
}

async function* readBlocks(path: string, start: number): AsyncGenerator<Buffer> {
  try {
    yield* (await open(path)).createReadStream({ start, highWaterMark: 1024 * 1024 });
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function parseEvent(line: Buffer, path: string): RunEvent {
  return parseStored(line.toString(), path, runEventSchema, RECORDING_VERSION);
}

export function notARecording(path: string): Error {
  return refused('damaged-file', `${path} does not start like a recording.`);
}
