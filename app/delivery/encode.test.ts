import { isAscii, isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toText } from '../userdata/bytes.ts';
import { decode } from '../userdata/decode.ts';
import { readTopLevelParts } from '../userdata/parts.ts';
import { CARRIERS, CARRIER_IDS } from './carriers.ts';
import { encode } from './encode.ts';

const TEXT = '#cloud-config\nfinal_message: café ✓\n';
const one = (input: string | Uint8Array) => ({ files: [{ name: 'a', bytes: Buffer.from(input) }] });
const script = (size: number) => '#!/bin/sh\n'.padEnd(size, '#');
const noise = (size: number) => createHash('shake256', { outputLength: size }).digest();
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');

const awkward = fc.constantFrom(
  '\n',
  '\r\n',
  '\t',
  '--',
  'From ',
  '"',
  '\\',
  'é',
  '✓',
  '😀',
  '\u2028',
  '\x85',
  '\ufeff',
);
const body = fc.array(fc.oneof(awkward, fc.string({ unit: 'grapheme' }))).map((pieces) => pieces.join(''));
const textPart = fc
  .tuple(
    fc.constantFrom(
      ['#cloud-config\n', 'text/cloud-config'],
      ['#!/bin/sh\n', 'text/x-shellscript'],
      ['#cloud-boothook\n', 'text/cloud-boothook'],
      ['## template: jinja\n', 'text/jinja2'],
      ['#include\n', 'text/x-include-url'],
    ),
    body,
    fc.constantFrom(undefined, 'list(append)+dict()'),
  )
  .map(([[header, type], text, merge]) => ({
    expected: type,
    file: {
      name: 'text',
      bytes: Buffer.from(header + text),
      merge: type === 'text/cloud-config' ? merge : undefined,
    },
  }));
const binaryPart = fc.uint8Array().map((bytes) => ({
  expected: 'application/octet-stream',
  file: {
    name: 'blob',
    bytes: Buffer.from([0, 0xff, ...bytes]),
    type: 'application/octet-stream',
    merge: undefined,
  },
}));
const projects = fc.array(fc.oneof(textPart, textPart, binaryPart), { minLength: 1, maxLength: 4 });

test.each(CARRIER_IDS)(
  '%s: decoding an encoding returns the parts, and encoding repeats itself',
  async (provider) => {
    const property = fc.asyncProperty(
      projects,
      fc.constantFrom('auto', 'always', 'never'),
      async (parts, gzip) => {
        const files = parts.map(({ file }) => file);
        const { wire, payload, refusal } = await encode({ files }, provider, { gzip });
        expect(refusal).toBeNull();
        expect(hex((await encode(structuredClone({ files }), provider, { gzip })).wire)).toBe(hex(wire));
        if (CARRIERS[provider].sends !== 'bytes') expect(isUtf8(wire)).toBe(true);
        if (CARRIERS[provider].binary === 'never') expect(isUtf8(payload)).toBe(true);
        for (const { origin, content } of await readTopLevelParts({ name: 'payload', bytes: payload }))
          if (origin.inGzipPart) expect(isAscii(content)).toBe(true);

        const decoded = await decode({ name: 'wire', bytes: wire });
        expect(decoded.problems).toEqual([]);
        expect(
          decoded.parts.map(({ type, content, headers }) => [type, hex(content), headers['merge-type']]),
        ).toEqual(parts.map(({ expected, file }) => [expected, hex(file.bytes), file.merge]));
      },
    );
    await fc.assert(property, { seed: CARRIER_IDS.indexOf(provider), numRuns: 25 });
  },
);

test('gzip records neither the time nor the operating system', async () => {
  const { payload } = await encode(one(TEXT), 'aws', { gzip: 'always' });
  expect(hex(payload.subarray(0, 10))).toBe('1f8b08000000000002ff');
});

test.each([
  ['aws', 16_384],
  ['digitalocean', 65_536],
  ['google', 262_144],
  ['hetzner', 32_768],
  ['azure', 65_535],
  ['linode', 16_383],
  ['openstack', 49_149],
] as const)('%s takes %i bytes as they are, and one more only compressed', async (provider, size) => {
  expect(toText((await encode(one(script(size)), provider)).payload)).toBe(script(size));
  expect((await encode(one(script(size + 1)), provider, { gzip: 'never' })).refusal?.code).toBe('over-limit');
  const compressed = await encode(one(script(size + 1)), provider);
  expect(compressed.refusal).toBeNull();
  expect(compressed.countedBytes).toBeLessThan(2000);
  expect(compressed.extraFields).toEqual(provider === 'google' ? { 'user-data-encoding': 'base64' } : {});
});

test.each(['vultr', 'ionos'] as const)(
  '%s has no known limit, so nothing is compressed for it',
  async (provider) => {
    expect(toText((await encode(one(script(300_000)), provider)).wire)).toBe(btoa(script(300_000)));
  },
);

test('over the limit, the largest parts are named first', async () => {
  const files = [100, 20_000, 5000].map((size) => ({
    name: `${size}.sh`,
    bytes: Buffer.from(`#!/bin/sh\n#${noise(size).toString('hex')}`),
  }));
  expect((await encode({ files }, 'aws')).refusal?.message).toMatch(
    /after compression.*20000\.sh.*5000\.sh.*100\.sh/,
  );
});

describe('repairs', () => {
  test.each([
    ['a byte order mark', `\ufeff${TEXT}`, ['remove-bom']],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le'), ['from-utf-16']],
    ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16(), ['from-utf-16']],
    ['base64', `${Buffer.from(TEXT).toString('base64')}\n`, ['from-base64']],
    ['base64 of gzip', gzipSync(TEXT).toString('base64'), ['from-base64', 'gunzip']],
    [
      'base64 from PowerShell',
      Buffer.from(`\ufeff${Buffer.from(TEXT).toString('base64')}\r\n`, 'utf16le'),
      ['from-utf-16', 'from-base64'],
    ],
  ])('%s is undone in named steps', async (_, input, steps) => {
    const encoded = await encode(one(input), 'digitalocean');
    expect(toText(encoded.wire)).toBe(TEXT);
    expect(encoded.steps.map(({ id }) => id)).toEqual(['source', ...steps]);
  });

  test("the user's own gzip is sent untouched, and never compressed again", async () => {
    const packed = gzipSync(TEXT, { level: 1 });
    expect(toText((await encode(one(packed), 'aws', { gzip: 'always' })).wire)).toBe(
      packed.toString('base64'),
    );
    expect(toText(gunzipSync((await encode(one(gzipSync(packed)), 'aws')).payload))).toBe(TEXT);
  });

  test('a script that mentions MIME-Version is wrapped only if it has more than ASCII', async () => {
    const steps = async (word: string) =>
      (await encode(one(`#!/bin/sh\necho MIME-Version: ${word}`), 'sandbox')).steps.map(({ id }) => id);
    expect([await steps('e'), await steps('é')]).toEqual([['source'], ['source', 'multipart']]);
  });

  test('verbatim turns them off', async () => {
    const input = `\ufeff${script(20_000)}@var{a}`;
    expect(toText((await encode(one(input), 'sandbox', { verbatim: true, gzip: 'always' })).wire)).toBe(
      input,
    );
  });
});

test('what must not be sent is refused', async () => {
  const latin1 = Buffer.from('#!/bin/sh\necho é', 'latin1');
  expect((await encode(one(latin1), 'digitalocean')).refusal?.code).toBe('not-text');
  expect((await encode(one('\n'), 'aws')).refusal?.code).toBe('empty-user-data');
  expect((await encode(one('\n'), 'aws', { allowEmpty: true })).refusal).toBeNull();
  await expect(encode(one(gzipSync(TEXT).toString()), 'aws')).rejects.toMatchObject({ code: 'gzip-ruined' });
  await expect(encode(one('#!/bin/sh\n@var{a}'), 'aws')).rejects.toMatchObject({ code: 'unset-variable' });
});
