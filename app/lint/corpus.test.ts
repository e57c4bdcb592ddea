import { readFileSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lint } from './lint.ts';

interface Label {
  works: boolean;
  static: boolean;
  line: number | null;
  cloud_init: { extended_status: string } | null;
}

const folder = new URL('../../e2e/corpus/', import.meta.url);
const cases = readdirSync(folder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    bytes: readFileSync(new URL(`${name}/user-data`, folder)),
    label: JSON.parse(readFileSync(new URL(`${name}/case.json`, folder), 'utf8')) as Label,
  }));
const broken = cases.filter(({ label }) => label.static);
const working = cases.filter(({ label }) => label.works);

test('the corpus is whole', () => {
  expect([broken.length, working.length]).toEqual([32, 16]);
});

describe.each([undefined, 'debian'] as const)('with target %s', (target) => {
  test.each(broken)('$name is flagged on its line, and nowhere else', async ({ name, bytes, label }) => {
    const findings = await lint([{ name, bytes }], { target });
    const lines = findings.filter(({ severity }) => severity !== 'info').map(({ line }) => line);
    expect([...new Set(lines)]).toEqual([label.line]);
  });

  test.each(working)('$name raises no false alarm', async ({ name, bytes, label }) => {
    const allowed = label.cloud_init?.extended_status === 'degraded done' ? ['info', 'warning'] : ['info'];
    const findings = await lint([{ name, bytes }], { target });
    expect(findings.filter(({ severity }) => !allowed.includes(severity))).toEqual([]);
  });
});
