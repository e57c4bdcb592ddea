import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { mime } from '../lint/cases/case.ts';
import { toText } from './bytes.ts';
import { decode, toEditableFiles } from './decode.ts';
import { typeFromHeader } from './formats.ts';

const TEXT = '#cloud-config\nfinal_message: café ✓ and enough words to fill more than one line\n';
const base64 = (input: string | Uint8Array) => Buffer.from(input).toString('base64');
const read = (input: string | Uint8Array) => decode({ name: 'a', bytes: Buffer.from(input) });
const encodedPart = (type: string, input: string | Uint8Array) =>
  mime(`${type}\nContent-Transfer-Encoding: base64\n\n${base64(input)}`);

test.each([
  ['plain text', TEXT, [], []],
  ['wrapped base64', base64(TEXT).replace(/.{20}/g, '$&\r\n'), ['base64'], []],
  ['base64 with bare carriage returns', base64(TEXT).replace(/.{20}/g, '$&\r'), ['base64'], []],
  ['indented base64', base64(TEXT).replace(/.{20}/g, '  $&\n  '), ['base64'], []],
  ['base64 in quotes', `"${base64(TEXT)}"\n`, ['base64'], []],
  ['base64 twice', base64(base64(TEXT)), ['base64', 'base64'], ['double-base64']],
  ['gzip twice', gzipSync(gzipSync(TEXT)), ['gzip', 'gzip'], ['double-gzip']],
  [
    'MIME in gzip in base64',
    base64(gzipSync(encodedPart('text/cloud-config', TEXT))),
    ['base64', 'gzip', 'mime'],
    [],
  ],
  ['a gzip part', encodedPart('application/x-gzip', gzipSync(TEXT)), ['mime', 'gzip'], []],
  ['base64 left inside a part', mime(`text/plain\n\n${base64(TEXT)}`), ['mime', 'base64'], []],
  ['an archive', `#cloud-config-archive\n- ${JSON.stringify(TEXT)}`, ['archive'], []],
])('peels %s', async (_, input, layers, problems) => {
  const decoded = await read(input);
  expect(decoded.layers.map(({ kind }) => kind)).toEqual(layers);
  expect(decoded.problems.map(({ code }) => code)).toEqual(problems);
  expect(decoded.parts.map(({ type, content }) => [type, toText(content)])).toEqual([
    ['text/cloud-config', TEXT],
  ]);
});

test.each([
  ['gzip-ruined', base64(gzipSync(TEXT).toString('utf8'))],
  ['gzip-ruined', gzipSync(TEXT).toString('latin1')],
  ['gzip-damaged', base64(gzipSync(TEXT).subarray(0, 30))],
])('names %s', async (code, input) => {
  expect((await read(input)).problems).toMatchObject([{ code }]);
});

test('MIME whose boundary is misspelt is named, and its text is not lost', async () => {
  const text = mime('text/x-shellscript\n\n#!/bin/sh').replaceAll('--b', '--B');
  const { problems, parts } = await read(base64(text));
  expect(problems).toMatchObject([{ code: 'mime-no-parts' }]);
  expect(parts.map(({ content }) => String(content))).toEqual([text]);
});

test.each(['password', 'reboot', 'some\nplain\nwords\n'])('does not take %j for base64', async (text) => {
  expect((await read(text)).layers).toEqual([]);
});

test('editable files keep types and merge rules, under names that are safe and distinct', async () => {
  const decoded = await read(
    mime(
      'text/cloud-config\nMerge-Type: list(append)+dict()\n\nruncmd: [id]',
      'text/x-shellscript; name="../../run.sh"\n\n#!/bin/sh',
      'text/x-shellscript-per-boot; name="run.sh"\n\n#!/bin/sh',
    ),
  );
  expect(toEditableFiles(decoded).map(({ bytes: _bytes, ...rest }) => rest)).toEqual([
    { name: 'part-001.yaml', type: 'text/cloud-config', merge: 'list(append)+dict()' },
    { name: 'run.sh' },
    { name: '3-run.sh', type: 'text/x-shellscript-per-boot' },
  ]);
});

test.each([
  ['\n  #CLOUD-CONFIG', 'text/cloud-config'],
  ['#cloud-config-archive', 'text/cloud-config-archive'],
  ['#include-once', 'text/x-include-once-url'],
  ['\ufeff#cloud-config', null],
  ['# cloud-config', null],
])('the header %j means %s', (text, type) => {
  expect(typeFromHeader(Buffer.from(text))).toBe(type);
});
