import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lint } from './lint.ts';
import { TEMPLATES } from './templates.ts';

test('every template file is offered', () => {
  const files = readdirSync(new URL('../../assets/templates/', import.meta.url));
  expect(TEMPLATES.map(({ fileName }) => fileName).toSorted()).toEqual(files.toSorted());
});

describe.each([undefined, 'debian', 'ubuntu'] as const)('with target %s', (target) => {
  test.each(TEMPLATES)('$id lints clean', async ({ fileName, text }) => {
    const files = [{ name: fileName, bytes: Buffer.from(text) }];
    expect(await lint(files, { target, provider: 'aws' })).toEqual([]);
  });
});
