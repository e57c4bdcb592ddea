// Whatever the input, a parser answers or refuses, within its time and memory. For a longer hunt:
//   FUZZ_SEED=7 FUZZ_ROUNDS=20 FUZZ_SLOW_MS=3000 npx vitest run --project long fuzz
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Desk } from '../support/cli.ts';
import { Cage } from './fuzz/cage.ts';
import { MAKERS } from './fuzz/inputs.ts';
import { Dice, edit, grow } from './fuzz/mutate.ts';
import type { Target } from './fuzz/targets.ts';

const SEED = Number(process.env['FUZZ_SEED'] ?? 1);
const ROUNDS = Number(process.env['FUZZ_ROUNDS'] ?? 1);
// No input of the default seed takes more than a few seconds, so on a busy machine too this only ends a hang.
const CAP_MS = Number(process.env['FUZZ_CAP_MS'] ?? 90_000);
const GROWN_BYTES = Number(process.env['FUZZ_BYTES'] ?? 100_000);

/** How many inputs a round edits, and how many it grows. */
const INPUTS: Record<Target, [number, number]> = {
  'user-data': [1200, 30],
  log: [150, 20],
  recording: [60, 10],
  manifest: [300, 20],
  plan: [300, 30],
  lesson: [100, 10],
  hosts: [300, 50],
};

describe.each(Object.keys(INPUTS) as Target[])('%s', (target) => {
  test('edited and grown', { timeout: 600_000 * ROUNDS }, async ({ onTestFinished }) => {
    const desk = new Desk();
    const cage = new Cage(desk.folder, CAP_MS);
    onTestFinished(() => {
      cage.close();
      desk.remove();
    });
    const dice = new Dice(SEED);
    const [edited, grown] = INPUTS[target];
    const findings: string[] = [];
    for (let index = 0; index < (edited + grown) * ROUNDS; index += 1) {
      const { text, other } = MAKERS[target](dice, index < edited * ROUNDS ? edit : grow(GROWN_BYTES));
      const input = {
        bytes: Buffer.from(text, 'latin1'),
        ...(other && { other: Buffer.from(other, 'latin1') }),
      };
      const problem = await cage.run(target, input);
      if (!problem) continue;
      const kept = mkdtempSync(join(tmpdir(), `firstboot-fuzz-${target}-`));
      for (const [name, bytes] of Object.entries(input)) writeFileSync(join(kept, name), bytes);
      findings.push(`${kept}: ${problem}`);
    }
    expect(findings.join('\n\n')).toBe('');
  });
});
