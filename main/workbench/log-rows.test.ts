import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { recordLog } from '../runs/record-log.ts';
import { Recording } from '../store/recording.ts';
import { readRows } from './log-rows.ts';

const folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

async function readBack(chunks: Buffer[], lines: number[]) {
  const fields = { id: 'a', name: 'a', provider: null, image: null, fault: null, payload: null };
  const recording = Recording.create(join(folder, `${count++}`), {
    ...fields,
    files: [],
    allowEmpty: false,
    checks: [],
  });
  for (const bytes of chunks) recordLog(recording, 'output', { generation: 0, offset: 0, bytes });
  return (await readRows(recording, 'output', lines)).map(({ text }) => text);
}

test('lines read back whole, wherever the chunks were cut', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '✓', '🙂', ' '), maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 1 }), fc.array(fc.nat(120)), async (lines, offsets) => {
      const bytes = Buffer.from(`${lines.join('\n')}.`);
      const cuts = [0, ...offsets.toSorted((left, right) => left - right)];
      const chunks = cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1]));
      expect(
        await readBack(
          chunks,
          lines.map((_, index) => index + 1),
        ),
      ).toEqual(bytes.toString().split('\n'));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('of an endless line the start is shown, and of an endless progress bar the end', async () => {
  const log = `start ${'x'.repeat(2_000_000)}\n${'9%\r'.repeat(700_000)}done\nnext\n`;
  expect(await readBack([Buffer.from(log)], [1, 2, 3])).toEqual([
    `start ${'x'.repeat(3994)}…`,
    'done',
    'next',
  ]);
});
