import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logFilterSchema } from '../contract/logs.ts';
import type { LogFilter } from '../contract/logs.ts';
import type { LogSource } from '../contract/run-terms.ts';
import { LineSet } from './line-set.ts';
import { scanLog, startOfLog } from './scan.ts';

const at = '2025-03-01 10:00:00,000 - ';
const LOG = [
  `${at}log_util.py[DEBUG]: Cloud-init v. 25.1 running 'modules:config' at Sat.`,
  `${at}handlers.py[DEBUG]: start: modules-config/config-runcmd: running`,
  `${at}util.py[INFO]: Schrödinger`,
  `${at}handlers.py[DEBUG]: finish: modules-config/config-runcmd: SUCCESS: ran`,
  `${at}handlers.py[DEBUG]: start: modules-final/config-scripts-user: running`,
  `${at}util.py[WARNING]: Failed to run module`,
  'Traceback (most recent call last):',
  '  File "/usr/lib/a.py", line 1, in run',
  '    raise RuntimeError',
  'RuntimeError: Runparts: 1 failures',
  `${at}handlers.py[DEBUG]: finish: modules-final/config-scripts-user: FAIL: running`,
  `${at}util.py[DEBUG]: Writing a file`,
];

function passing(
  chunks: (string | Uint8Array)[],
  filter: Partial<LogFilter>,
  source: LogSource = 'cloud-init',
) {
  const set = new LineSet();
  let state = startOfLog();
  let partialPasses = false;
  for (const chunk of chunks) {
    const scanned = scanLog([Buffer.from(chunk)], source, logFilterSchema.parse(filter), state);
    for (let index = 0; index < scanned.ranges.length; index += 2)
      set.add(scanned.ranges[index]!, scanned.ranges[index + 1]!);
    ({ state, partialPasses } = scanned);
  }
  if (partialPasses) set.add(state.line, 1);
  return Array.from({ length: set.size }, (_, row) => set.lineAt(row));
}

const CASES: [Partial<LogFilter>, number[]][] = [
  [{ level: 'info' }, [3, 6, 7, 8, 9, 10, 11]],
  [{ level: 'error' }, [7, 8, 9, 10, 11]],
  [{ stage: 'modules-config' }, [1, 2, 3, 4]],
  [{ module: 'scripts_user', unfolded: [] }, [5, 6, 7, 10, 11]],
  [{ level: 'error', unfolded: [7] }, [7, 8, 9, 10, 11]],
  [{ problemsOnly: true }, [6, 7, 11]],
  [{ search: { text: 'SCHRÖD', isRegex: false } }, [3]],
  [{ search: { text: 'py[info]', isRegex: false } }, [3]],
  [{ search: { text: 'file$', isRegex: true } }, [12]],
];

test.each(CASES)('%j gives the same lines wherever the chunks are cut', (filter, expected) => {
  const bytes = Buffer.from(LOG.join('\n'));
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length), { maxLength: 40 }), (offsets) => {
      const cuts = [0, ...offsets.toSorted((left, right) => left - right)];
      expect(
        passing(
          cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1])),
          filter,
        ),
      ).toEqual(expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a search sees what is shown: no colour codes, and only the last state of a progress bar', () => {
  const log = ['\x1b[1mbo\x1b[0mld\n', 'bold\rgone\r\n', '0%\r'.repeat(9000), '0%\r'.repeat(9000), 'bold\n'];
  expect(passing(log, { search: { text: 'bold', isRegex: false } }, 'output')).toEqual([1, 3]);
});

test("in the output, a warning does not colour the script's lines after it", () => {
  const log = `${at}util.py[WARNING]: odd\nan error-free line\ncp: cannot stat 'a': No such file or directory\n`;
  expect(passing([log], { level: 'warning' }, 'output')).toEqual([1, 3]);
});

test("routine lines are hidden, and the user's own key picture is not", () => {
  const picture = "The key's randomart image is:\n+--[ED25519 256]--+\n";
  const log = `ci-info: +---+\nYour public key has been saved in /etc/ssh/ssh_host_rsa_key.pub\n${picture}mine\n${picture}`;
  expect(passing([log], { hidesRoutine: true }, 'output')).toEqual([5, 6, 7]);
});

test('an endless line takes bounded memory', () => {
  const chunks = Array.from({ length: 20 }, () => Buffer.alloc(100_000, 'x'));
  expect(scanLog(chunks, 'output', logFilterSchema.parse({}), startOfLog()).state.partial.length).toBe(
    16_000,
  );
});

test('a line set answers like a sorted list', () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
      fc.nat(42),
      (numbers, line) => {
        const sorted = numbers.toSorted((left, right) => left - right);
        const set = new LineSet();
        for (const number of sorted) set.add(number, 1);
        set.removeLast();
        sorted.pop();
        expect(sorted.map((_, row) => set.lineAt(row))).toEqual(sorted);
        expect(set.countUpTo(line)).toBe(sorted.filter((number) => number <= line).length);
      },
    ),
    { seed: 1 },
  );
});
