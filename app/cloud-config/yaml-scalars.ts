import type { Cursor } from './yaml-cursor.ts';
import { YamlError } from './yaml-nodes.ts';
import type { ScalarStyle } from './yaml-nodes.ts';

export interface RawScalar {
  style: ScalarStyle;
  text: string;
  lastLine: number;
}

const ESCAPES: Record<string, string> = {
  '0': '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  '\t': '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  ' ': ' ',
  '"': '"',
  '/': '/',
  '\\': '\\',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};
const LAST_CODE_POINT = 0x10_ff_ff;

// Unlike YAML 1.2, PyYAML ends an unquoted value at a tab, and inside brackets at a question mark.
const WORD_END = /[ \t\n]|:(?![^ \t\n])/g;
const WORD_END_IN_BRACKETS = /[ \t\n,?[\]{}]|:(?![^ \t\n,[\]{}])/g;

/** `indent` is the column that further lines must reach, or null inside brackets. */
export function readPlain(cursor: Cursor, indent: number | null): RawScalar {
  const wordEnd = indent === null ? WORD_END_IN_BRACKETS : WORD_END;
  let text = '';
  let gap = '';
  let lastLine = cursor.line;
  while (cursor.peek() !== '#') {
    wordEnd.lastIndex = cursor.offset;
    const end = wordEnd.test(cursor.text) ? wordEnd.lastIndex - 1 : cursor.text.length;
    if (end === cursor.offset) break;
    text += gap + cursor.text.slice(cursor.offset, end);
    cursor.offset = end;
    lastLine = cursor.line;
    gap = readGap(cursor, / */y);
    if (gap === '' || cursor.isAtDocumentMarker() || cursor.column < (indent ?? 0)) break;
  }
  return { style: 'plain', text, lastLine };
}

/** One line end folds into a space, and each further one is kept. */
function readGap(cursor: Cursor, blanks: RegExp): string {
  const spaces = cursor.take(blanks);
  let lineEnds = 0;
  for (; cursor.takeLineEnd(); lineEnds += 1) cursor.take(blanks);
  if (lineEnds === 0) return spaces;
  return lineEnds === 1 ? ' ' : '\n'.repeat(lineEnds - 1);
}

/** PyYAML lets a quoted value go on at any indentation. */
export function readQuoted(cursor: Cursor): RawScalar {
  const { line } = cursor;
  const quote = cursor.take(/['"]/y);
  const ordinary = quote === '"' ? /[^"\\ \t\n]*/y : /[^' \t\n]*/y;
  let text = '';
  for (;;) {
    if (cursor.peek() === '' || cursor.isAtDocumentMarker()) throw new YamlError('unclosed-quote', line);
    text += cursor.take(ordinary);
    if (cursor.peek() === quote) {
      cursor.offset += 1;
      if (quote === '"') return { style: 'double', text, lastLine: cursor.line };
      if (cursor.take(/'/y) === '') return { style: 'single', text, lastLine: cursor.line };
      text += quote;
    } else {
      text += cursor.peek() === '\\' ? readEscape(cursor) : readGap(cursor, /[ \t]*/y);
    }
  }
}

function readEscape(cursor: Cursor): string {
  cursor.offset += 1;
  if (cursor.peek() === '\n') return readGap(cursor, /[ \t]*/y).replace(' ', '');
  const simple = ESCAPES[cursor.peek()];
  if (simple !== undefined) {
    cursor.offset += 1;
    return simple;
  }
  const hex = cursor.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y).slice(1);
  const codePoint = Number.parseInt(hex, 16);
  if (hex === '' || codePoint > LAST_CODE_POINT) throw new YamlError('bad-escape', cursor.line);
  return String.fromCodePoint(codePoint);
}

export function readBlock(cursor: Cursor, leastIndent: number): RawScalar {
  const header = cursor.take(/[|>](?:[+-][1-9]?|[1-9][+-]?)?/y);
  let lastLine = cursor.line;
  if (!/^(?: +(?:#[^]*)?)?$/.test(cursor.takeRestOfLine())) throw new YamlError('block-header', lastLine);
  cursor.takeLineEnd();

  const stated = /\d/.exec(header);
  let indent = stated ? leastIndent + Number(stated[0]) - 1 : Infinity;
  const first = skipEmptyLines(cursor, indent);
  if (!stated) indent = Math.max(leastIndent, first.deepest);

  const folds = header.startsWith('>');
  let { emptyLines } = first;
  let text = '';
  let lineEnd = '';
  let wasFlush = false;
  while (cursor.column === indent && cursor.peek() !== '') {
    const isFlush = !cursor.isBlankAt(0);
    const joins = folds && wasFlush && isFlush;
    text += (joins ? emptyLines || ' ' : lineEnd + emptyLines) + cursor.takeRestOfLine();
    wasFlush = isFlush;
    lastLine = cursor.line;
    lineEnd = cursor.takeLineEnd() ? '\n' : '';
    ({ emptyLines } = skipEmptyLines(cursor, indent));
  }
  if (!header.includes('-')) text += lineEnd;
  if (header.includes('+')) text += emptyLines;
  return { style: folds ? 'folded' : 'literal', text, lastLine };
}

function skipEmptyLines(cursor: Cursor, indent: number): { emptyLines: string; deepest: number } {
  let deepest = 0;
  for (let count = 0; ; count += 1) {
    cursor.skipSpaces(indent);
    deepest = Math.max(deepest, cursor.column);
    if (!cursor.takeLineEnd()) return { emptyLines: '\n'.repeat(count), deepest };
  }
}
