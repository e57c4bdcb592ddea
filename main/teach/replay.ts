import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { constants, gunzip } from 'node:zlib';
import type { NamedBytes } from '../../app/contract/documents.ts';
import { FirstbootError, messageOf, refused } from '../../app/errors.ts';
import { Reel } from '../../app/replay/reel.ts';
import type { EventOf, RunEvent } from '../../app/run/events.ts';
import { toStoredBytes } from '../../app/run/stored-files.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { isGzip } from '../../app/userdata/encodings.ts';
import { markLayer } from '../../app/userdata/layers.ts';
import { readLimited } from '../inputs/read-file.ts';
import { PRIVATE_FILE } from '../store/home.ts';
import { Recording } from '../store/recording.ts';
import type { ChunkPlace } from '../store/recording.ts';
import { cannot } from '../store/system-errors.ts';

export const MAX_RECORDING_BYTES = 256 * 1024 * 1024;

export interface Replay {
  recording: Recording;
  reel: Reel;
  close(): Promise<void>;
}

/** For a recording in the data folder, which is only ever appended to. */
export async function replayInPlace(path: string): Promise<Replay> {
  const reel = new Reel();
  const recording = await Recording.open(path, (opened) => {
    requireOneRun(opened.start);
    reel.add(opened.start, opened.state, async () => opened.start);
    opened.subscribe((event, state) => reel.add(event, state, loaderOf(opened, event)));
  });
  return { recording, reel, close: async () => {} };
}

export async function replayFile(path: string): Promise<Replay> {
  return replayCopy({ name: path, bytes: await readLimited(path, MAX_RECORDING_BYTES) });
}

/** Someone else's recording is played from a copy outside the data folder, so it never becomes a run of ours. */
export async function replayCopy({ name, bytes }: NamedBytes): Promise<Replay> {
  const content = asItWasWritten(isGzip(bytes) ? await unpack(name, bytes) : bytes);
  const folder = await mkdtemp(join(tmpdir(), 'firstboot-replay-'));
  const close = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const copy = join(folder, 'recording.ndjson');
  try {
    await writeFile(copy, content, PRIVATE_FILE);
    return { ...(await replayInPlace(copy)), close };
  } catch (error) {
    await close();
    if (!(error instanceof FirstbootError)) throw cannot('write', copy, error);
    throw refused(error.code, error.message.replaceAll(copy, name));
  }
}

/** PowerShell's `>` and editors add a byte order mark, and add or drop line ends after the verdict. */
function asItWasWritten(saved: Uint8Array): Uint8Array[] {
  const bytes = asBuffer(markLayer(saved)?.inner ?? saved);
  const events = bytes.subarray(0, bytes.findLastIndex((byte) => byte > 32) + 1);
  try {
    JSON.parse(events.subarray(events.lastIndexOf(10) + 1).toString());
    return [events, Buffer.from('\n')];
  } catch {
    // Its last line is cut short or damaged, which the reader tells apart.
    return [bytes];
  }
}

async function unpack(name: string, bytes: Uint8Array): Promise<Buffer> {
  try {
    // One that is cut short opens up to its last event, as it does unpacked.
    return await promisify(gunzip)(bytes, {
      maxOutputLength: MAX_RECORDING_BYTES,
      finishFlush: constants.Z_SYNC_FLUSH,
    });
  } catch (error) {
    throw error instanceof RangeError
      ? tooLarge(name)
      : refused('damaged-file', `${name} is damaged: ${messageOf(error)}.`);
  }
}

/** A fleet's recording only lists the ids of its members, and those must never be looked up for a stranger's. */
export function requireOneRun({ kind = 'run' }: EventOf<'started'>): void {
  if (kind === 'run') return;
  throw refused('not-one-run', `This is a ${kind}, which has no boot of its own. Choose one of its members.`);
}

export function tooLarge(name: string): Error {
  return refused(
    'input-too-large',
    `${name} holds more than 256 MiB, the most that Firstboot shares or opens.`,
  );
}

/** A log's bytes stay on disk until they are asked for. */
function loaderOf(recording: Recording, event: RunEvent): () => Promise<RunEvent> {
  if (event.type !== 'log') return async () => event;
  return chunkLoader(recording, { ...event, data: '' }, recording.chunks[event.source].at(-1) as ChunkPlace);
}

// Apart from `loaderOf`, whose other closure would keep the event's data alive.
function chunkLoader(recording: Recording, head: RunEvent, place: ChunkPlace): () => Promise<RunEvent> {
  return async () => ({ ...head, data: toStoredBytes(await recording.readChunk(place)) });
}
