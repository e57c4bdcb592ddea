import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { LogSource } from '../../app/contract/run-terms.ts';
import { RECORDING_VERSION } from '../../app/run/events.ts';
import type { EventOf, NewEvent, RunEvent } from '../../app/run/events.ts';
import { fold, startRun } from '../../app/run/fold.ts';
import type { RunState } from '../../app/run/fold.ts';
import { fromStoredBytes } from '../../app/run/stored-files.ts';
import { notARecording, parseEvent, readEventLines } from './event-lines.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from './home.ts';
import { cannot } from './system-errors.ts';

/** Where one log event sits in the file, so that lines can be read back without keeping them in memory. */
export interface ChunkPlace {
  position: number;
  length: number;
  newlinesBefore: number;
  newlinesAfter: number;
}

/** Where a log left off, for a process that carries on with it. */
interface LastChunk {
  generation: number;
  end: number;
  bootId: string | undefined;
}

type Listener = (event: RunEvent, state: RunState) => void;

/** One run's NDJSON file, and the state that its events fold to. */
export class Recording {
  readonly path: string;
  readonly start: EventOf<'started'>;
  readonly chunks: Record<LogSource, ChunkPlace[]> = {
    output: [],
    'cloud-init': [],
    startup: [],
    console: [],
  };
  state: RunState;
  /** The guest's copy of the user-data in base64, if it is not simply what was sent. */
  heldData: string | null = null;
  private readonly lastChunks: Partial<Record<LogSource, LastChunk>> = {};
  private size: number;
  private readonly listeners = new Set<Listener>();
  private reading: Promise<void> = Promise.resolve();
  /** Why an event could not be written. */
  private loss: unknown = null;

  static create(path: string, fields: Omit<EventOf<'started'>, 'type' | 'at' | 'version'>): Recording {
    const start: EventOf<'started'> = {
      type: 'started',
      version: RECORDING_VERSION,
      at: Date.now(),
      ...fields,
    };
    const line = `${JSON.stringify(start)}\n`;
    mkdirSync(dirname(path), PRIVATE_FOLDER);
    // Without its whole first line, it would stay in the history as a damaged file.
    const temporary = `${path}.${process.pid}`;
    try {
      appendFileSync(temporary, line, { ...PRIVATE_FILE, flag: 'w' });
      renameSync(temporary, path);
    } catch (error) {
      if (existsSync(temporary)) rmSync(temporary);
      throw cannot('write', path, error);
    }
    return new Recording(path, start, Buffer.byteLength(line));
  }

  /** `onStart` is called before any later event is read, so that it can subscribe to them all. */
  static async open(path: string, onStart?: (recording: Recording) => void): Promise<Recording> {
    for await (const line of readEventLines(path, 0)) {
      const event = parseEvent(line, path);
      if (event.type !== 'started') break;
      const recording = new Recording(path, event, line.length);
      onStart?.(recording);
      await recording.refresh();
      return recording;
    }
    throw notARecording(path);
  }

  private constructor(path: string, start: EventOf<'started'>, size: number) {
    this.path = path;
    this.start = start;
    this.state = startRun(start);
    this.size = size;
  }

  /** Only for the process that holds the run's lock. It is synchronous, so a crash loses no event that was shown. */
  append(fields: NewEvent): void {
    const event = { ...fields, at: Date.now() };
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    // The disk may have room again by now, but what was lost may be the very failure.
    if (this.loss && event.type === 'verdict') throw this.loss;
    try {
      this.settleEnd();
      appendFileSync(this.path, line);
    } catch (error) {
      throw (this.loss = cannot('write', this.path, error));
    }
    this.take(event, line.length);
  }

  /** For how a run ended. If that cannot be written, this process at least shows it. */
  appendIfAble(fields: Exclude<NewEvent, { type: 'log' | 'verdict' }>): void {
    try {
      this.append(fields);
    } catch {
      this.take({ ...fields, at: Date.now() }, 0);
    }
  }

  /** Takes in what another process has appended. */
  refresh(): Promise<void> {
    const read = async (): Promise<void> => {
      for await (const line of readEventLines(this.path, this.size))
        this.take(parseEvent(line, this.path), line.length);
    };
    this.reading = this.reading.then(read, read);
    return this.reading;
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async readChunk({ position, length }: ChunkPlace): Promise<Buffer> {
    const file = await open(this.path);
    try {
      const { buffer } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
      return fromStoredBytes((JSON.parse(buffer.toString()) as EventOf<'log'>).data);
    } finally {
      await file.close();
    }
  }

  /** The log from its start, up to the chunk in which it passes `limit`. */
  async readLog(source: LogSource, limit: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for (const place of this.chunks[source]) {
      if (size >= limit) break;
      const chunk = await this.readChunk(place);
      chunks.push(chunk);
      size += chunk.length;
    }
    return Buffer.concat(chunks);
  }

  lastChunkOf(source: LogSource): LastChunk | undefined {
    return this.lastChunks[source];
  }

  /** Deals with whatever lies beyond the events that this process knows of. */
  private settleEnd(): void {
    const unknown = Buffer.alloc(Math.max(0, statSync(this.path).size - this.size));
    if (unknown.length === 0) return;
    const file = openSync(this.path, 'r');
    try {
      readSync(file, unknown, 0, unknown.length, this.size);
    } finally {
      closeSync(file);
    }
    // While this process was suspended its lock went stale, and another may have destroyed the instance.
    for (const line of unknown
      .toString()
      .split('\n')
      .slice(0, -1)
      .map((text) => Buffer.from(`${text}\n`)))
      this.take(parseEvent(line, this.path), line.length);
    // A crash or a full disk can leave half a line, which would swallow the next one.
    truncateSync(this.path, this.size);
  }

  private take(event: RunEvent, length: number): void {
    const before = this.state;
    this.state = fold(before, event);
    if (event.type === 'log') {
      const [newlinesBefore, newlinesAfter] = [
        before.digests[event.source].newlines,
        this.state.digests[event.source].newlines,
      ];
      this.chunks[event.source].push({ position: this.size, length, newlinesBefore, newlinesAfter });
      const end = event.offset + Buffer.byteLength(event.data, 'base64');
      this.lastChunks[event.source] = { generation: event.generation, end, bootId: before.login?.bootId };
    }
    if (event.type === 'delivery') this.heldData = event.data;
    this.size += length;
    for (const listener of this.listeners) listener(event, this.state);
  }
}
