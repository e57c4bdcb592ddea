import { describe, expect, test } from 'vitest';
import { BOOT_CASES } from './cases/boot.ts';
import { CLOUD_CONFIG_CASES } from './cases/cloud-config.ts';
import { FORMAT_CASES } from './cases/formats.ts';
import { SHELL_CASES } from './cases/shell.ts';
import type { Fix } from './finding.ts';
import { lint } from './lint.ts';
import { RULES } from './rules.ts';

const CASES = [...FORMAT_CASES, ...CLOUD_CONFIG_CASES, ...SHELL_CASES, ...BOOT_CASES];

function applyFix(text: string, { line, before, after }: Fix) {
  const lines = text.split('\n');
  expect(lines.splice(line - 1, before.length, ...after)).toEqual(before);
  return lines.join('\n');
}

test('every rule has a case', () => {
  const untested = Object.keys(RULES).filter((rule) => !CASES.some((one) => one.rule === rule));
  // These need more than one small file: see limits.test.ts, project/check.test.ts and delivery/encode.test.ts.
  expect(untested.toSorted()).toEqual(['not-checked', 'not-text', 'over-limit', 'variable-not-set']);
});

describe.each(CASES)('$rule, case %#', ({ rule, severity, fault, neighbour, line, hasFix, options }) => {
  const check = (input: string | Uint8Array) => lint([{ name: 'a', bytes: Buffer.from(input) }], options);

  test('is found on its line, and fixed if that is certain', async () => {
    const findings = await check(fault);
    const found = findings.find((one) => one.rule === rule && one.severity === severity);
    expect(found?.line, `${String(fault)}\n${JSON.stringify(findings)}`).toBe(line);
    expect(found?.fix && applyFix(String(fault), found.fix)).toBe(hasFix ? neighbour : undefined);
  });

  test('leaves its neighbour alone', async () => {
    expect(await check(neighbour), String(neighbour)).toEqual([]);
  });
});
