import type { LogHit, LogRow, LogView } from '../../app/contract/logs.ts';
import type { LogSource } from '../../app/contract/run-terms.ts';
import { refused } from '../../app/errors.ts';
import { LineSet } from '../../app/logs/line-set.ts';
import { passesEverything, startOfLog } from '../../app/logs/scan.ts';
import type { ScanState } from '../../app/logs/scan.ts';
import { lineCount } from '../../app/run/log-digest.ts';
import { PRIVATE_FILE } from '../store/home.ts';
import type { ChunkPlace, Recording } from '../store/recording.ts';
import { replaceFile } from '../store/replace-file.ts';
import type { JobWorker } from './job-worker.ts';
import { readRows } from './log-rows.ts';
import type { OpenRuns } from './open-runs.ts';

/** The lines of one log that pass one filter, as far as it has been scanned. */
interface Selection {
  lines: LineSet;
  state: ScanState;
  nextChunk: number;
  holdsPartial: boolean;
  turn: Promise<unknown>;
}

const SELECTIONS_KEPT = 8;
// Small enough that only a runaway pattern overruns the worker's time, and that a stale search stops soon.
const BATCH_BYTES = 4 * 1024 * 1024;
const MAX_RANGES = 1_000_000;

/** Serves a log by rows, however long it is. The text stays on disk. */
export class LogViews {
  private readonly runs: OpenRuns;
  private readonly worker: JobWorker;
  private readonly selections = new Map<string, Selection>();

  constructor(runs: OpenRuns, worker: JobWorker) {
    this.runs = runs;
    this.worker = worker;
  }

  async measure(view: LogView, line: number, signal: AbortSignal): Promise<{ rows: number; rowOf: number }> {
    const lines = await this.select(view, signal);
    return { rows: rowsOf(lines, view), rowOf: Math.max(0, lines.countUpTo(line) - 1) };
  }

  async read(view: LogView, row: number, count: number, signal: AbortSignal): Promise<LogRow[]> {
    const lines = await this.select(view, signal);
    const length = Math.max(0, Math.min(count, rowsOf(lines, view) - row));
    const numbers = Array.from({ length }, (_, offset) => lines.lineAt(row + offset));
    return readRows(await this.runs.recording(view.id), view.source, numbers);
  }

  async find(view: LogView, after: number, isForward: boolean, signal: AbortSignal): Promise<LogHit | null> {
    const lines = await this.select(view, signal);
    const total = rowsOf(lines, view);
    if (total === 0) return null;
    const next = isForward ? lines.countUpTo(after) : lines.countUpTo(after - 1) - 1;
    const row = (Math.min(next, total) + total) % total;
    return { line: lines.lineAt(row), position: row + 1, total };
  }

  /** Every byte, as the guest wrote it. */
  async save(id: string, source: LogSource, path: string): Promise<void> {
    const recording = await this.runs.recording(id);
    async function* chunks(): AsyncGenerator<Buffer> {
      for (const place of recording.chunks[source].slice()) yield await recording.readChunk(place);
    }
    await replaceFile(path, chunks(), PRIVATE_FILE);
  }

  private async select({ id, source, filter }: LogView, signal: AbortSignal): Promise<LineSet> {
    const recording = await this.runs.recording(id);
    if (passesEverything(filter)) {
      const all = new LineSet();
      all.add(1, lineCount(recording.state.digests[source]));
      return all;
    }
    const selection = this.selectionFor(JSON.stringify([id, source, filter]));
    const update = selection.turn.then(() =>
      this.catchUp(selection, recording, { id, source, filter }, signal),
    );
    selection.turn = update.catch(() => {});
    await update;
    return selection.lines;
  }

  private selectionFor(key: string): Selection {
    const selection = this.selections.get(key) ?? {
      lines: new LineSet(),
      state: startOfLog(),
      nextChunk: 0,
      holdsPartial: false,
      turn: Promise.resolve(),
    };
    // A map keeps the order of insertion, so the first key is the one unused for longest.
    this.selections.delete(key);
    this.selections.set(key, selection);
    for (const old of [...this.selections.keys()].slice(0, -SELECTIONS_KEPT)) this.selections.delete(old);
    return selection;
  }

  private async catchUp(
    selection: Selection,
    { path, chunks: allChunks }: Recording,
    { source, filter }: LogView,
    signal: AbortSignal,
  ): Promise<void> {
    const { lines } = selection;
    for (const chunks of inBatches(allChunks[source].slice(selection.nextChunk))) {
      if (lines.rangeCount > MAX_RANGES)
        throw refused('too-many-matches', 'This matches in over a million places. Narrow it down.');
      const request = { path, chunks, source, filter, state: selection.state };
      const { state, ranges, partialPasses } = await this.worker.run('scan', request, signal);
      if (selection.holdsPartial) lines.removeLast();
      for (let at = 0; at < ranges.length; at += 2) lines.add(ranges[at] ?? 0, ranges[at + 1] ?? 0);
      if (partialPasses) lines.add(state.line, 1);
      Object.assign(selection, {
        state,
        holdsPartial: partialPasses,
        nextChunk: selection.nextChunk + chunks.length,
      });
    }
  }
}

function rowsOf(lines: LineSet, { upTo }: LogView): number {
  return upTo === undefined ? lines.size : lines.countUpTo(upTo);
}

function inBatches(chunks: ChunkPlace[]): ChunkPlace[][] {
  const batches: ChunkPlace[][] = [];
  let size = BATCH_BYTES;
  for (const chunk of chunks) {
    if (size >= BATCH_BYTES) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(chunk);
    size += chunk.length;
  }
  return batches;
}
