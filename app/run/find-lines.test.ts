import { expect, test } from 'vitest';
import { findLines } from './find-lines.ts';

const OUTPUT = [
  'Reading package lists...',
  "Cloud-init v. 25.1 running 'modules:final' at Sun, 01 Mar 2026 10:00:00 +0000. Up 9.00 seconds.",
  'Reading package lists...\r',
  '',
  '  vendor done  ',
  '',
  'user starts',
  'vendor extra',
].join('\n');
const knowsNone = () => false;

test('lines are found in the final stage, despite the blank lines and space that the journal drops', () => {
  expect(findLines(OUTPUT, 'Reading package lists...\nvendor done\n', knowsNone)).toEqual({
    firstLine: 3,
    lastLine: 5,
  });
});

test("it stops at the first line that differs, which stays the user's", () => {
  expect(findLines(OUTPUT, 'vendor done\nvendor extra\n', knowsNone)).toEqual({ firstLine: 5, lastLine: 5 });
});

test.for(['', '\n \n', 'never printed\nvendor done\n'])('the journal %j marks nothing', (journal) => {
  expect(findLines(OUTPUT, journal, knowsNone)).toBeNull();
});

test.for([
  ['Reading package lists...\n', 3],
  ['', 5],
] as const)(
  'after the journal %j, a late line counts if it is known, up to the first that is not',
  ([journal, firstLine]) => {
    expect(findLines(OUTPUT, journal, (line) => line.startsWith('vendor'))).toEqual({
      firstLine,
      lastLine: 5,
    });
  },
);
