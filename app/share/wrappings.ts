// The ways in which text hides other text. All of it has one character to a byte.
import { FirstbootError } from '../errors.ts';
import { asBuffer } from '../userdata/bytes.ts';
import { gunzip, gzip, isGzip, plain } from '../userdata/encodings.ts';
import { markLayer } from '../userdata/layers.ts';

export interface Base64Run {
  start: number;
  /** As it is written, with its line breaks. */
  text: string;
  inner: string;
}

/** Text as a reader gets it, and for each of its characters the place in the text as it is written. */
export interface Reading {
  text: string;
  places: number[];
  /** Where each character ends. */
  ends: number[];
}

const BASE64_RUN =
  /(?:(?<![A-Za-z\d+/\\])|(?<=\\n))(?=[A-Za-z\d+/]{16})(?:[A-Za-z\d+/]{40,}(?:\r?\n|(?:\\r)?\\n)[ \t]*)*[A-Za-z\d+/]+={0,2}/g;
const BREAK = /\\[rn]|[ \t\r\n]/g;
// A path or a long word is valid base64 too, and decodes to noise.
const SHORTEST_BINARY = 96;
/* oxlint-disable no-control-regex -- These look for control characters. */
const CONTROL = /[\x00-\x08\x0e-\x1a]/;
const COLOUR = /\x1b\[[\d;]{0,32}[mK]/g;
/** Gzip that is damaged, or sits raw in a MIME part or a log. It runs up to whatever follows for certain. */
export const RAW_GZIP = /\x1f(?:\x8b|\xef\xbf\xbd|\xc2\x8b|\?)\x08[^]*?(?=\r?\n--|\nCloud-init v|$)/g;
/* oxlint-enable no-control-regex */

export function toByteText(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('latin1');
}

export function fromByteText(text: string): Buffer {
  return Buffer.from(text, 'latin1');
}

export function* base64Runs(text: string): Generator<Base64Run> {
  for (const { index, 0: run } of text.matchAll(BASE64_RUN)) {
    const inner = toByteText(Buffer.from(run.replace(BREAK, ''), 'base64'));
    const isWorthReading =
      inner.length >= SHORTEST_BINARY || !CONTROL.test(inner) || /^[\xfe\xff]/.test(inner);
    if (isWorthReading || inner.startsWith('\x1f\x8b')) yield { start: index, text: run, inner };
  }
}

/** The run with other content of the same length, and the line breaks where they were. */
export function rewriteRun({ text, inner }: Base64Run, content: string): string {
  const [before, after] = [btoa(inner), btoa(content)];
  let at = -1;
  return text.replace(/\\[rn]|[A-Za-z\d+/]/g, (character) => {
    if (character.length > 1) return character;
    at += 1;
    return before[at] === after[at] ? character : (after[at] ?? character);
  });
}

/** Takes off gzip or UTF-16. Null if there is neither, or the gzip cannot be unpacked. */
export function unwrap(text: string): { inner: string; wrap: (inner: string) => string } | null {
  if (!text.startsWith('\x1f\x8b') && !/^(?:\xff\xfe|\xfe\xff)/.test(text)) return null;
  const bytes = fromByteText(text);
  if (!isGzip(bytes)) {
    const wrap = (inner: string): string =>
      toByteText(Buffer.from(`\ufeff${fromByteText(inner).toString()}`, 'utf16le'));
    return { inner: toByteText(markLayer(bytes)?.inner ?? new Uint8Array()), wrap };
  }
  try {
    const wrap = (inner: string): string => toByteText(gzip(plain(fromByteText(inner))).bytes);
    return { inner: toByteText(gunzip(bytes, 'It')), wrap };
  } catch (error) {
    if (error instanceof FirstbootError) return null;
    throw error;
  }
}

/** Quoted-printable and colour codes can both break a secret into pieces. */
export function* readingsOf(text: string): Generator<Reading> {
  if (/content-transfer-encoding: *quoted-printable/i.test(text))
    yield read(text, 0, /=\r?\n|=([\dA-F]{2})/g);
  for (let at = text.indexOf('\x1b['); at !== -1;) {
    const start = text.lastIndexOf('\n', at) + 1;
    const end = text.indexOf('\n', at);
    yield read(text.slice(start, end === -1 ? undefined : end), start, COLOUR);
    at = end === -1 ? -1 : text.indexOf('\x1b[', end);
  }
}

/** An escape with a group stands for that byte, and any other for nothing. */
function read(text: string, offset: number, escapes: RegExp): Reading {
  const reading: Reading = { text: '', places: [], ends: [] };
  let from = 0;
  const copyUpTo = (end: number): void => {
    reading.text += text.slice(from, end);
    for (; from < end; from += 1) {
      reading.places.push(offset + from);
      reading.ends.push(offset + from + 1);
    }
  };
  for (const { index, 0: escape, 1: hex } of text.matchAll(escapes)) {
    copyUpTo(index);
    from += escape.length;
    if (!hex) continue;
    reading.text += String.fromCharCode(Number.parseInt(hex, 16));
    reading.places.push(offset + index);
    reading.ends.push(offset + from);
  }
  copyUpTo(text.length);
  return reading;
}
