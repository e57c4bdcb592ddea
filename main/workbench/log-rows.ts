import type { LogRow } from '../../app/contract/logs.ts';
import type { LogSource } from '../../app/contract/run-terms.ts';
import { firstIndex } from '../../app/logs/line-set.ts';
import {
  LONGEST_LINE,
  levelOf,
  startsTraceback,
  visibleText,
  withoutColours,
} from '../../app/logs/line-text.ts';
import type { ChunkPlace, Recording } from '../store/recording.ts';

// Room for the longest line in characters of four bytes.
const ENOUGH_BYTES = 4 * LONGEST_LINE;

/** Reads lines back from the recording. `lines` are in order, so one chunk at a time is in memory. */
export async function readRows(recording: Recording, source: LogSource, lines: number[]): Promise<LogRow[]> {
  const chunks = recording.chunks[source];
  let held: { place: ChunkPlace; pieces: string[] } | undefined;
  const pieceOf = async (line: number, index: number): Promise<string> => {
    const place = chunks[index] as ChunkPlace;
    // One character to a byte, because a chunk may end inside a UTF-8 sequence.
    if (held?.place !== place)
      held = { place, pieces: (await recording.readChunk(place)).toString('latin1').split('\n') };
    return held.pieces[line - 1 - place.newlinesBefore] ?? '';
  };

  const rows: LogRow[] = [];
  for (const line of lines) {
    const first = firstIndex(chunks, ({ newlinesAfter }) => newlinesAfter >= line - 1);
    const last = Math.min(
      chunks.length - 1,
      firstIndex(chunks, ({ newlinesAfter }) => newlinesAfter >= line),
    );
    let raw = '';
    for (let index = first; index <= last; index += 1) {
      // Of an endless line only the start is shown, and of a progress bar only the end.
      if (raw.length > ENOUGH_BYTES) index = Math.max(index, last - 1);
      raw += await pieceOf(line, index);
    }
    const text = visibleText(Buffer.from(raw, 'latin1').toString());
    const plain = withoutColours(text);
    rows.push({ line, text, level: levelOf(plain), startsTraceback: startsTraceback(plain) });
  }
  return rows;
}
