import { isAscii, isUtf8 } from 'node:buffer';
import { asBuffer, sha256, toBytes, toText } from './bytes.ts';
import { gzip, plain } from './encodings.ts';
import type { Plain } from './encodings.ts';
import { UNRECOGNISED, typeFromHeader } from './formats.ts';
import type { Part } from './parts.ts';

export type Piece = Pick<Part, 'type' | 'filename' | 'headers' | 'content'>;

// The headers that change what cloud-init does with a part, spelt as it looks them up.
const CARRIED_HEADERS = ['Merge-Type', 'X-Merge-Type', 'Launch-Index'];

// cloud-init expands these only when they are parts of the MIME document itself.
const NOT_IN_ARCHIVES = new Set([
  'text/x-include-url',
  'text/x-include-once-url',
  'text/cloud-config-archive',
]);

/** An ASCII MIME document. It has no date or random boundary, so the same parts give the same bytes. */
export function composeMultipart(pieces: readonly Piece[]): Plain {
  const boundary = `firstboot-${sha256(Buffer.concat(pieces.map(({ content }) => content))).slice(0, 12)}`;
  const sections = pieces.map((piece) => `--${boundary}\n${mimeSection(piece)}\n`);
  const head = `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\n\n`;
  return plain(toBytes(`${head}${sections.join('')}--${boundary}--\n`));
}

/**
 * Compression for providers that carry only text. A gzip MIME part corrupts anything but ASCII and
 * loses its Merge-Type, so what goes into it is an archive with every other character escaped.
 */
export function composeCompressedText(pieces: readonly Piece[]): Plain {
  const sections: Piece[] = [];
  let batch: Piece[] = [];
  const closeBatch = (): void => {
    if (batch.length > 0) sections.push(gzipPiece(asciiArchive(batch)));
    batch = [];
  };
  for (const piece of pieces) {
    if (piece.type.startsWith('text/') && !NOT_IN_ARCHIVES.has(piece.type) && isUtf8(piece.content)) {
      batch.push(piece);
      continue;
    }
    closeBatch();
    const survivesGzip = isAscii(piece.content) && typeFromHeader(piece.content) === piece.type;
    sections.push(survivesGzip ? gzipPiece(piece.content) : piece);
  }
  closeBatch();
  return composeMultipart(sections);
}

function gzipPiece(ascii: Uint8Array): Piece {
  return { type: 'application/x-gzip', filename: null, headers: {}, content: gzip(plain(ascii)).bytes };
}

function carriedHeaders(piece: Piece): [name: string, value: string][] {
  return CARRIED_HEADERS.flatMap((name) => {
    const value = piece.headers[name.toLowerCase()];
    // A line break in a value would start a header of its own.
    return value ? [[name, value.replace(/[^!-~]+/g, ' ')] satisfies [string, string]] : [];
  });
}

function mimeSection(piece: Piece): string {
  const text = asBuffer(piece.content).toString('latin1');
  // cloud-init's mail parser mangles raw non-ASCII text, and line ends other than LF are not safe either.
  const isSevenBit = !/[^\t\n -~]/.test(text);
  const headers = [
    ['Content-Type', piece.type === UNRECOGNISED ? 'text/plain' : piece.type],
    ...(isSevenBit ? [] : [['Content-Transfer-Encoding', 'base64']]),
    ...(piece.filename === null
      ? []
      : [['Content-Disposition', `attachment; ${filenameParameter(piece.filename)}`]]),
    ...carriedHeaders(piece),
  ];
  const body = isSevenBit
    ? text
    : asBuffer(piece.content)
        .toString('base64')
        .replace(/.{76}(?=.)/g, '$&\n');
  return `${headers.map((header) => header.join(': ')).join('\n')}\n\n${body}`;
}

function filenameParameter(filename: string): string {
  if (/^[\w .+-]+$/.test(filename)) return `filename="${filename}"`;
  return `filename*=utf-8''${asBuffer(toBytes(filename)).toString('hex').replace(/../g, '%$&')}`;
}

function asciiArchive(pieces: readonly Piece[]): Uint8Array {
  const entries = pieces.map((piece) => {
    const fields = [
      ['type', piece.type],
      ...(piece.filename === null ? [] : [['filename', piece.filename]]),
      ...carriedHeaders(piece),
      ['content', toText(piece.content)],
    ];
    return `- ${fields.map(([key, value = '']) => `${key}: ${asciiString(value)}`).join('\n  ')}\n`;
  });
  return toBytes(`#cloud-config-archive\n${entries.join('')}`);
}

/** JSON's escapes are YAML's too, except that PyYAML does not join surrogate pairs. */
export function asciiString(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
  });
}
