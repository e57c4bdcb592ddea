import { isAscii } from 'node:buffer';
import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { asBuffer, toText } from './bytes.ts';

/** The type that cloud-init gives a document which it does not recognise, and then ignores. */
export const UNRECOGNISED = 'text/x-not-multipart';

// Longest first, as cloud-init tries them: `#cloud-config-archive` also starts with `#cloud-config`.
const HEADERS: readonly (readonly [header: string, type: string])[] = [
  ['#cloud-config-archive', 'text/cloud-config-archive'],
  ['#cloud-config-jsonp', 'text/cloud-config-jsonp'],
  ['## template: jinja', 'text/jinja2'],
  ['#cloud-boothook', 'text/cloud-boothook'],
  ['#include-once', 'text/x-include-once-url'],
  ['#cloud-config', 'text/cloud-config'],
  ['#part-handler', 'text/part-handler'],
  ['#include', 'text/x-include-url'],
  ['#!', 'text/x-shellscript'],
];

export const GZIP_TYPES: ReadonlySet<string> = new Set([
  'application/gzip',
  'application/gzip-compressed',
  'application/gzipped',
  'application/x-compress',
  'application/x-compressed',
  'application/x-gunzip',
  'application/x-gzip',
  'application/x-gzip-compressed',
]);

const RETYPED_BY_CONTENT = new Set(['text/plain', UNRECOGNISED, 'text/x-shellscript']);
const MIME_SEARCH_BYTES = 4096;

/** The type that the first line announces. cloud-init skips leading white space and ignores case. */
export function typeFromHeader(content: Uint8Array): string | null {
  // Not trimStart(): unlike Python, JavaScript counts a byte order mark as white space.
  const start = toText(content)
    .replace(/^[^\S\uFEFF]+/, '')
    .slice(0, 32)
    .toLowerCase();
  return HEADERS.find(([header]) => start.startsWith(header))?.[1] ?? null;
}

/** What cloud-init handles a MIME part as: for a few labels, the content has the last word. */
export function effectiveType(declared: string, content: Uint8Array): string {
  if (declared === STARTUP_SCRIPT_TYPE) return 'text/x-shellscript';
  return (RETYPED_BY_CONTENT.has(declared) ? typeFromHeader(content) : null) ?? declared;
}

/** cloud-init hands any such document to a mail parser, even a script that only sends mail. */
function mentionsMimeVersion(document: Uint8Array): boolean {
  return /mime-version:/i.test(asBuffer(document).toString('latin1', 0, MIME_SEARCH_BYTES));
}

/** Without a header on its first line, the mail parser takes the whole document as one untyped body. */
export function isMime(document: Uint8Array): boolean {
  const start = asBuffer(document).toString('latin1', 0, MIME_SEARCH_BYTES);
  return mentionsMimeVersion(document) && /^(From |[!-9;-~]*:)/.test(start);
}

/** Such a body keeps only ASCII intact. */
export function isMangledAsMail(document: Uint8Array): boolean {
  return mentionsMimeVersion(document) && !isMime(document) && !isAscii(document);
}
