import { LEVELS } from '../contract/logs.ts';
import type { Level, LogFilter, Search } from '../contract/logs.ts';
import type { LogSource, Stage } from '../contract/run-terms.ts';
import { messageOf, refused } from '../errors.ts';
import { readMarker, readRecordHead } from '../run/log-record.ts';
import { LONGEST_LINE, levelOf, startsTraceback, visibleText, withoutColours } from './line-text.ts';
import { isRoutine } from './routine-lines.ts';

/** All that a scan must remember to go on with the next chunk. */
export interface ScanState {
  /** The number of the unfinished line. */
  line: number;
  partial: Uint8Array;
  stage: Stage | null;
  module: string | null;
  /** Of the latest record, which the lines that continue it share. */
  level: Level;
  isInFold: boolean;
  isInHostKey: boolean;
}

export interface Scanned {
  state: ScanState;
  /** The finished lines that passed, as pairs of a first line and a count. */
  ranges: number[];
  partialPasses: boolean;
}

type Test = (state: ScanState, text: string) => boolean;

// Room for the longest line in characters of four bytes.
const PARTIAL_BYTES = 4 * LONGEST_LINE;
const BANNER = /Cloud-init v\. \S+ running '([\w:-]+)'/;

export function startOfLog(): ScanState {
  return {
    line: 1,
    partial: new Uint8Array(),
    stage: null,
    module: null,
    level: 'info',
    isInFold: false,
    isInHostKey: false,
  };
}

export function passesEverything(filter: LogFilter): boolean {
  const { level, stage, module, search, unfolded, hidesRoutine, problemsOnly } = filter;
  return (
    level === 'debug' && !stage && !module && !search && unfolded === 'all' && !hidesRoutine && !problemsOnly
  );
}

/** Finds the lines that pass a filter. A user's pattern runs here, so call it only where it can be killed. */
export function scanLog(
  chunks: Iterable<Uint8Array>,
  source: LogSource,
  filter: LogFilter,
  previous: ScanState,
): Scanned {
  const passes = compileFilter(filter, source);
  const state = { ...previous };
  const ranges: number[] = [];
  let endOfRange = -1;
  for (const chunk of chunks) {
    const bytes = Buffer.concat([state.partial, chunk]);
    const end = bytes.lastIndexOf(10);
    state.partial = boundedLine(bytes.subarray(end + 1));
    for (const text of end === -1 ? [] : bytes.toString('utf8', 0, end).split('\n')) {
      if (passes(state, text)) {
        if (state.line === endOfRange) ranges.push((ranges.pop() ?? 0) + 1);
        else ranges.push(state.line, 1);
        endOfRange = state.line + 1;
      }
      state.line += 1;
    }
  }
  const partialPasses =
    state.partial.length > 0 && passes({ ...state }, Buffer.from(state.partial).toString());
  return { state, ranges, partialPasses };
}

function boundedLine(bytes: Buffer): Uint8Array {
  const lastState = bytes.length > PARTIAL_BYTES ? bytes.lastIndexOf(13, -3) + 1 : 0;
  return Uint8Array.from(bytes.subarray(lastState, lastState + PARTIAL_BYTES));
}

function compileFilter(filter: LogFilter, source: LogSource): Test {
  const tests: Test[] = [];
  if (filter.stage || filter.module) tests.push(placeTest(filter, source));
  if (filter.level !== 'debug') tests.push(levelTest(filter.level, source));
  if (filter.unfolded !== 'all') tests.push(foldTest(new Set(filter.unfolded)));
  if (filter.hidesRoutine) tests.push((state, text) => !isRoutine(state, text));
  const pattern = filter.search && toPattern(filter.search);
  return (state, line) => {
    const text = withoutColours(visibleText(line));
    let passes = true;
    // Each keeps track of where the log is, so none may be skipped.
    for (const test of tests) passes = test(state, text) && passes;
    if (passes && filter.problemsOnly) passes = isAtLeast(levelOf(text) ?? 'info', 'warning');
    return passes && (!pattern || pattern.test(text));
  };
}

function isAtLeast(level: Level, least: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(least);
}

function toPattern({ text, isRegex }: Search): RegExp {
  try {
    return new RegExp(isRegex ? text : text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i');
  } catch (error) {
    throw refused('bad-pattern', messageOf(error).replace(/^.*: /, 'Not a pattern: '));
  }
}

function placeTest({ stage, module }: LogFilter, source: LogSource): Test {
  return (state, text) => {
    const banner = text.includes('Cloud-init v. ') ? BANNER.exec(text)?.[1] : undefined;
    if (banner) state.stage = banner.replace(':', '-') as Stage;
    const hasMarker = source === 'cloud-init' && text.includes(' - handlers.py[');
    const marker = hasMarker ? readMarker(readRecordHead(text)?.message ?? '') : null;
    if (marker) Object.assign(state, { stage: marker.stage, module: marker.module });
    const passes = (!stage || state.stage === stage) && (!module || state.module === module);
    if (marker?.edge === 'finish') state.module = null;
    return passes;
  };
}

function levelTest(least: Level, source: LogSource): Test {
  return (state, text) => {
    // In the other logs, what follows a record is a script's output.
    state.level = levelOf(text) ?? (source === 'cloud-init' ? state.level : 'info');
    return isAtLeast(state.level, least);
  };
}

function foldTest(unfolded: Set<number>): Test {
  return (state, text) => {
    if (state.isInFold && text.startsWith('  ')) return false;
    state.isInFold = startsTraceback(text) && !unfolded.has(state.line);
    return true;
  };
}
