import { expect, test } from 'vitest';
import { encode } from '../delivery/encode.ts';
import { readParts } from '../userdata/parts.ts';

const traced = (text, provider = 'sandbox', options = {}) =>
  encode({ files: [{ name: 'mine', bytes: Buffer.from(text) }] }, provider, { trace: true, ...options });
const sentTexts = async ({ payload }) =>
  (await readParts({ name: 'sent', bytes: payload })).map(({ content }) => Buffer.from(content).toString());

test("tracing is a visible step that keeps the user's file and its line count", async () => {
  const script = '#!/bin/sh\n# first\ncat <<X\na\nX\nif true; then\n  ls\nfi\n';
  const result = await traced(script);
  const [sent] = await sentTexts(result);
  expect(result.steps).toContainEqual(expect.objectContaining({ id: 'trace', label: 'Trace 3 commands' }));
  expect(Buffer.from(result.files[0].bytes).toString()).toBe(script);
  expect(result.files[0].tracePoints.map(({ line }) => line)).toEqual([3, 6, 7]);
  expect(sent.split('\n')).toHaveLength(script.split('\n').length);
});

test('a cloud-config is sent untouched, with the traced runcmd after it', async () => {
  const config = '#cloud-config\nruncmd: [ls]\n';
  expect(await sentTexts(await traced(config))).toEqual([config, expect.stringContaining('_fb start 0')]);
});

test('compression for a provider that carries only text keeps the trace', async () => {
  const result = await traced('#!/bin/sh\nls\n', 'digitalocean', { gzip: 'always' });
  expect(result.steps.at(-1).id).toBe('gzip-part');
  expect(await sentTexts(result)).toEqual([expect.stringContaining('_fb start 0')]);
});

test.for([
  '#!/usr/bin/python3\nprint(1)\n',
  '#!/bin/sh\nif true; then\n',
  "#!/bin/bash\ntrap 'echo' DEBUG\nls\n",
  '## template: jinja\n#!/bin/sh\nls\n',
  '#cloud-config\nruncmd:\n  - [echo, yes]\n',
])('%j is sent as it is, and the step says so', async (text) => {
  const { payload, steps } = await traced(text);
  expect(Buffer.from(payload).toString()).toBe(text);
  expect(steps.at(-1).label).toContain('1 script untraced');
});
