import type { Cause } from '../run/events.ts';
import type { CauseCode } from './codes.ts';

export interface Place {
  file: string | null;
  line: number | null;
}

export const NOWHERE: Place = { file: null, line: null };

/** Something that the run showed. A cause lowers the verdict; a note does not. */
export type Observation = Cause & ({ isNote: false; code: CauseCode } | { isNote: true });

export type Details = Partial<Omit<Cause, 'code' | 'message'>>;

const NO_DETAILS = { ...NOWHERE, evidence: '', fix: null, log: null };

export function cause(code: CauseCode, message: string, details: Details = {}): Observation {
  return { code, ...NO_DETAILS, message, ...details, isNote: false };
}

export function note(code: string, message: string, details: Details = {}): Observation {
  return { code, ...NO_DETAILS, message, ...details, isNote: true };
}

const LONGEST_QUOTE = 120;

/** Text from the guest or the user, short enough for the middle of a sentence. */
export function quoted(text: string): string {
  const line = text.trim().replace(/[\s\p{Cc}]+/gu, ' ');
  return `\`${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}\``;
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}

/** A cause if the user-data is to blame, and otherwise a note. */
export function blame(
  isUsers: boolean,
  code: CauseCode,
  message: string,
  details: Details = {},
): Observation {
  return isUsers ? cause(code, message, details) : note(code, message, details);
}
