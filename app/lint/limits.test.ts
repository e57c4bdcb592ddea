import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encode } from '../delivery/encode.ts';
import { FirstbootError } from '../errors.ts';
import { decode } from '../userdata/decode.ts';
import { MAX_BYTES, MAX_LAYERS, MAX_PARTS } from '../userdata/limits.ts';
import type { SourceFile } from '../userdata/source.ts';
import { BOOT_CASES } from './cases/boot.ts';
import { bash, config, file, jinja, mime } from './cases/case.ts';
import { FORMAT_CASES } from './cases/formats.ts';
import { SHELL_CASES } from './cases/shell.ts';
import { lint } from './lint.ts';

const source = (input: string | Uint8Array): SourceFile => ({ name: 'a', bytes: Buffer.from(input) });
const layered = (count: number): string => (count === 0 ? bash('id') : btoa(layered(count - 1)));
const parts = (count: number) =>
  mime(...Array.from({ length: count }, () => 'text/x-shellscript\n\n#!/bin/sh'));
const megabyte = gzipSync(Buffer.alloc(2 ** 20, 'a'));
// Gzip members may follow one another.
const bomb = (megabytes: number) => Buffer.concat(Array.from({ length: megabytes }, () => megabyte));
const gzipPart = `application/x-gzip\nContent-Transfer-Encoding: base64\n\n${bomb(5).toString('base64')}`;

describe.each([
  ['lint', (one: SourceFile) => lint([one])],
  ['encode', (one: SourceFile) => encode({ files: [{ ...one, merge: 'dict()' }] }, 'sandbox')],
  ['decode', decode],
])('%s', (_, read) => {
  test.each([
    ['input over 8 MiB', Buffer.alloc(MAX_BYTES + 1), 'input-too-large'],
    ['gzip of a gigabyte', bomb(1024), 'input-too-large'],
    ['gzip parts that add up', mime(gzipPart, gzipPart), 'input-too-large'],
    ['a layer too many', layered(MAX_LAYERS + 1), 'too-many-layers'],
    ['a part too many', parts(MAX_PARTS + 1), 'too-many-parts'],
  ])('refuses %s', async (_name, input, code) => {
    await expect(read(source(input))).rejects.toMatchObject({ kind: 'refused', code });
  });

  test('takes input that is at the limits', async () => {
    await expect(read(source(layered(MAX_LAYERS)))).resolves.toBeDefined();
    await expect(read(source(parts(MAX_PARTS)))).resolves.toBeDefined();
  });
});

const laughs = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}, *k${at}]`);
test.each([
  ['aliases that multiply', config(`k0: &k0 ha\n${laughs.join('\n')}`), 'yaml-aliases'],
  ['an alias inside itself', config('a: &a [*a]'), 'yaml-aliases'],
  ['aliases in an archive', `#cloud-config-archive\n- k0: &k0 ha\n  ${laughs.join('\n  ')}`, 'yaml-aliases'],
  [
    'a written file that unpacks too far',
    file(`path: /a\nencoding: gz+b64\ncontent: ${bomb(9).toString('base64')}`),
    'input-too-large',
  ],
  [
    'an archive of too many parts',
    `#cloud-config-archive\n${'- a\n'.repeat(MAX_PARTS + 1)}`,
    'too-many-parts',
  ],
])('lint refuses %s', async (_, input, code) => {
  await expect(lint([source(input)])).rejects.toMatchObject({ code });
});

// At this length, work that grows with the square of the input does not end within a test's time.
const LONG = 1_000_000;
test.each([
  ['more text than is parsed', bash('#'.repeat(3 * LONG)), 'not-checked'],
  ['nested substitutions', bash('$('.repeat(LONG / 2)), 'not-checked'],
  ['here-documents on one line', bash('<<a '.repeat(LONG / 4)), 'not-checked'],
  ['nested brackets', config(`a: ${'['.repeat(LONG)}`), 'yaml-syntax'],
  ['an open quote', config(`a: "${'\\"'.repeat(LONG / 2)}`), 'yaml-syntax'],
  ['open Jinja tags', jinja('{{'.repeat(LONG / 2)), 'jinja-syntax'],
  ['blank lines', `a${' \n'.repeat(LONG / 2)}a`, 'header-missing'],
  ['a long key', config(`ssh_authorized_keys: [${'a'.repeat(LONG)}]`), 'ssh-key-invalid'],
])('lint answers on %s', async (_, input, rule) => {
  expect(await lint([source(input)])).toContainEqual(expect.objectContaining({ rule }));
});

test('half-typed input gives findings on lines that exist, or a refusal', async () => {
  const texts = [...FORMAT_CASES, ...SHELL_CASES, ...BOOT_CASES].map(({ fault }) => String(fault));
  const typed = fc.constantFrom('', ...'\n\t "\'`:-#{}[]()$\\|&<é'.split(''));
  const property = fc.asyncProperty(
    fc.constantFrom(...texts),
    fc.nat(),
    fc.nat(6),
    typed,
    async (text, at, cut, key) => {
      const edited = text.slice(0, at % text.length) + key + text.slice((at % text.length) + cut);
      const findings = await lint([source(edited)]).catch((error: unknown) => {
        if (error instanceof FirstbootError) return [];
        throw error;
      });
      return findings.every(({ line }) => line === null || (line >= 1 && line <= edited.split('\n').length));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 600 });
});
