import type { LogSource } from '../contract/run-terms.ts';
import { asBuffer } from '../userdata/bytes.ts';

export interface LogPiece {
  source: LogSource;
  bytes: Uint8Array;
}

// Only cloud-init.log has debug records, and only the output has a banner that is no record.
const DEBUG_RECORD = /^(?:\d{4}-\d\d-\d\d [\d:,]+ - |.{0,80}\[CLOUDINIT\] )?[\w.]+\[(?:DEBUG|INFO)\]: /gm;
const BARE_BANNER = /^Cloud-init v\. \S+ running '/gm;
const BARE_READ = /^(?=Read(?:ing)? \d+ bytes from )/gm;
const CONSOLE_LINE = /^.{0,120}cloud-init\[\d+\]: /m;
const SNIFFED_LENGTH = 64 * 1024;

/** Tells by its content which log a text is. A paste may hold several, one after the other. */
export function splitSavedLog(bytes: Uint8Array): LogPiece[] {
  // One character to a byte, so that whatever a script printed comes out as it went in.
  const text = unquoted(asBuffer(bytes).toString('latin1'));
  if (text.trim() === '') return [];
  const firstRecord = indexFrom(DEBUG_RECORD, text, 0);
  if (firstRecord === text.length) {
    if (CONSOLE_LINE.test(text)) return [piece('console', text)];
    const isExcerpt =
      indexFrom(BARE_READ, text, 0) < text.length && indexFrom(BARE_BANNER, text, 0) === text.length;
    return [
      isExcerpt ? piece('cloud-init', text.replace(BARE_READ, 'util.py[DEBUG]: ')) : piece('output', text),
    ];
  }
  const pieces: LogPiece[] = [];
  let isOutput = indexFrom(BARE_BANNER, text, 0) < firstRecord;
  for (let start = 0; start < text.length; isOutput = !isOutput) {
    const end = indexFrom(isOutput ? DEBUG_RECORD : BARE_BANNER, text, start + 1);
    pieces.push(piece(isOutput ? 'output' : 'cloud-init', text.slice(start, end)));
    start = end;
  }
  return pieces;
}

function indexFrom(pattern: RegExp, text: string, start: number): number {
  const search = new RegExp(pattern);
  search.lastIndex = start;
  return search.exec(text)?.index ?? text.length;
}

function piece(source: LogSource, text: string): LogPiece {
  return { source, bytes: Buffer.from(text.endsWith('\n') ? text : `${text}\n`, 'latin1') };
}

/** Undoes what a chat, a mail or an editor does to every line of a paste. */
function unquoted(original: string): string {
  const text = original.includes('\n') ? original : original.replaceAll('\r', '\n');
  const lines = text
    .slice(0, SNIFFED_LENGTH)
    .split('\n')
    .slice(0, 200)
    .filter((line) => /[^\s>]/.test(line) && !line.startsWith('```'));
  const margin = /^[ \t>]*/.exec(lines[0] ?? '')?.[0] ?? '';
  if (margin === '' || !lines.every((line) => line.startsWith(margin))) return text;
  return text.replace(new RegExp(`^${margin}`, 'gm'), '');
}
