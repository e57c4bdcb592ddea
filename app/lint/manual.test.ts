import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lint } from './lint.ts';
import { lintManual } from './manual.ts';

// The formatter pads tables.
const unpadded = (text: string) => text.replace(/ +/g, ' ').replace(/-{3,}/g, '---');

test('docs/lint-rules.md is current (scripts/generate-lint-docs.ts writes it)', () => {
  const page = readFileSync(new URL('../../docs/lint-rules.md', import.meta.url), 'utf8');
  expect(unpadded(page)).toBe(unpadded(lintManual()));
});

test('its example is clean with its comments, and only with them', async () => {
  const example = /```yaml\n([^`]*)/.exec(lintManual())?.[1] ?? '';
  const check = (text: string) => lint([{ name: 'example', bytes: Buffer.from(text) }]);
  expect(await check(example)).toEqual([]);
  expect(await check(example.replace(/# firstboot.*/g, ''))).toHaveLength(3);
});
