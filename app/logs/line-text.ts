import type { Level } from '../contract/logs.ts';
import { readFailureSign } from '../run/failure-signs.ts';
import { readRecordHead } from '../run/log-record.ts';

/** In characters. The rest of a line is neither shown nor searched, but it is saved. */
export const LONGEST_LINE = 4000;

const RECORD_LEVELS: Record<string, Level> = {
  TRACE: 'debug',
  DEBUG: 'debug',
  INFO: 'info',
  DEPRECATED: 'warning',
  WARNING: 'warning',
};

/** What is left to see once carriage returns have had their effect. */
export function visibleText(line: string): string {
  const text = line.includes('\r') ? (line.split('\r').findLast((state) => state !== '') ?? '') : line;
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
}

export function withoutColours(text: string): string {
  // oxlint-disable-next-line no-control-regex
  return text.includes('\x1b') ? text.replace(/\x1b\[[0-?]*[ -/]*[@-~]/g, '') : text;
}

export function startsTraceback(text: string): boolean {
  return text.startsWith('Traceback (most recent call last)');
}

/** Null for a line that does not say. */
export function levelOf(text: string): Level | null {
  const head = readRecordHead(text);
  if (head) return /^finish: \S+ FAIL/.test(head.message) ? 'error' : (RECORD_LEVELS[head.level] ?? 'error');
  const mayBeFailure = /: | failed|Abort\./.test(text);
  return startsTraceback(text) || (mayBeFailure && readFailureSign(text)) ? 'error' : null;
}
