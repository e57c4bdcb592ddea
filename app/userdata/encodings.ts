import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf, refused } from '../errors.ts';
import { asBuffer, startsWith } from './bytes.ts';
import { MAX_BYTES, tooLarge } from './limits.ts';

// Three distinct types, so that compressing or encoding twice does not compile.
export interface Plain {
  readonly form: 'plain';
  readonly bytes: Uint8Array;
}
export interface Gzip {
  readonly form: 'gzip';
  readonly bytes: Uint8Array;
}
export interface Base64 {
  readonly form: 'base64';
  readonly bytes: Uint8Array;
}

const GZIP_OS_FIELD = 9;
const GZIP_OS_UNKNOWN = 255;

export function isGzip(bytes: Uint8Array): boolean {
  return startsWith(bytes, [0x1f, 0x8b]);
}

// What a string makes of gzip's second byte: U+FFFD, a Latin-1 character, a question mark or nothing.
const RUINED_SECOND_BYTES = [[0xef, 0xbf, 0xbd], [0xc2, 0x8b], [0x3f], []];

/** Gzip that was read as text and written out again. */
export function isRuinedGzip(bytes: Uint8Array): boolean {
  return RUINED_SECOND_BYTES.some((second) => startsWith(bytes, [0x1f, ...second, 0x08]));
}

export function plain(bytes: Uint8Array): Plain {
  return { form: 'plain', bytes };
}

export function plainOrGzip(bytes: Uint8Array): Plain | Gzip {
  return isGzip(bytes) ? { form: 'gzip', bytes } : plain(bytes);
}

export function gzip(content: Plain): Gzip {
  const bytes = gzipSync(content.bytes, { level: 9 });
  // zlib records the operating system here, which would make the bytes differ between machines.
  bytes[GZIP_OS_FIELD] = GZIP_OS_UNKNOWN;
  return { form: 'gzip', bytes };
}

export function base64(content: Plain | Gzip): Base64 {
  return { form: 'base64', bytes: Buffer.from(asBuffer(content.bytes).toString('base64')) };
}

export function gunzip(bytes: Uint8Array, what: string): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(`${what}, once unpacked,`);
    throw refused('gzip-damaged', `${what} starts like gzip but cannot be unpacked: ${messageOf(error)}.`);
  }
}
