import { expect, test } from 'vitest';
import { readParts } from '../userdata/parts.ts';
import { mergeCloudConfigs } from './merge.ts';
import { APPENDING_RULE } from './mergers.ts';
import { toPlain } from './yaml-nodes.ts';
import { readYaml } from './yaml-reader.ts';

const BASE = '#cloud-config\nhostname: a\nruncmd: [one]\n';

async function merge(second: string, rule?: string) {
  const first = await readParts({ name: 'a', bytes: Buffer.from(BASE) });
  return mergeCloudConfigs([
    ...first,
    ...(await readParts({ name: 'b', bytes: Buffer.from(second), merge: rule })),
  ]);
}

test('by default a later key replaces an earlier one, which is marked', async () => {
  expect(await merge('#cloud-config\nruncmd: [two]')).toMatchObject({
    value: { hostname: 'a', runcmd: ['two'] },
    overwritten: [{ key: 'runcmd', file: 'a', line: 3, byFile: 'b', byLine: 2 }],
  });
});

test('the appending rule joins lists, and keeps the earlier of two single values', async () => {
  expect(await merge('#cloud-config\nruncmd: [two]\nhostname: b', APPENDING_RULE)).toMatchObject({
    value: { hostname: 'a', runcmd: ['one', 'two'] },
    overwritten: [{ key: 'hostname', file: 'b', line: 3, byFile: 'a', byLine: 2 }],
  });
});

test.each([
  ['#cloud-config\na: [', /left out.*line 2/],
  ['## template: jinja\n#cloud-config\na: 1', /rendered and merged on boot/],
  ['#include\nhttps://example.com', /fetched and merged on boot/],
])('%j is left to a note', async (second, note) => {
  const { value, notes } = await merge(second);
  expect(value).toEqual({ hostname: 'a', runcmd: ['one'] });
  expect(notes).toEqual([expect.stringMatching(note)]);
});

test('the YAML that is shown means the same to cloud-init as the value', async () => {
  const { value, yaml } = await merge(
    '#cloud-config\nwords: ["yes", "0644", "1:30", "~", "=", "a\\tb", no, 0644, "é\\n"]',
  );
  const { root } = readYaml(yaml, 'shown');
  expect(root && toPlain(root)).toEqual(value);
});
