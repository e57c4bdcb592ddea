import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VERDICT_EXIT_CODES } from '../contract/verdicts.ts';
import { CAUSE_VERDICTS } from './codes.ts';

const manual = readFileSync(new URL('../../docs/verdicts.md', import.meta.url), 'utf8');
const rows = (pattern) =>
  Object.fromEntries([...manual.matchAll(pattern)].map(([, key, value]) => [key, value]));

test('the manual lists every cause with its verdict, and no other', () => {
  expect(rows(/^\| `([\w-]+)` +\| `([\w-]+)` +\|/gm)).toEqual(CAUSE_VERDICTS);
});

test('the manual has the exit code of every verdict', () => {
  const documented = Object.entries(rows(/^\| `([\w-]+)` +\| (\d+) +\|/gm));
  expect(Object.fromEntries(documented.map(([verdict, code]) => [verdict, Number(code)]))).toEqual(
    VERDICT_EXIT_CODES,
  );
});
