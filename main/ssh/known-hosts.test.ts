import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { generateKeyPair, keyFingerprint } from './keys.ts';
import { knownHostsPolicy } from './known-hosts.ts';
import type { KnownHostsOptions } from './known-hosts.ts';

function newKey() {
  const line = generateKeyPair('').publicKey.trim();
  return { line, blob: Buffer.from(line.split(' ')[1] ?? '', 'base64') };
}

const [ours, other] = [newKey(), newKey()];
let folder: string;
let file: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'firstboot-hosts-'));
  file = join(folder, 'known_hosts');
});

afterEach(() => rmSync(folder, { recursive: true }));

function policyFor(content: string | null, options: Partial<KnownHostsOptions> = {}) {
  if (content !== null) writeFileSync(file, content);
  const defaults = {
    name: 'web.test',
    files: [file],
    hashesNames: false,
    acceptsNew: true,
    onPinned: () => {},
  };
  return knownHostsPolicy({ ...defaults, ...options });
}

test.for([
  ['web.test', true],
  ['db.test,WEB.test', true],
  ['*.test', true],
  ['w?b.test', true],
  ['*.test,!web.test', false],
  ['webxtest', false],
  ['[web.test]:2222', false],
  ['#web.test', false],
  ['@cert-authority *.test', false],
] as const)('an entry for "%s" applies to web.test: %s', async ([hosts, applies]) => {
  const policy = await policyFor(`garbage\n\n${hosts} ${other.line} a comment\r\n`);
  expect(policy.objection(ours.blob) !== null).toBe(applies);
});

test('a changed key is refused with both fingerprints and the line to remove', async () => {
  const policy = await policyFor(`db.test ${ours.line}\nweb.test ${other.line}\n`);
  expect(policy.objection(other.blob)).toBeNull();
  expect(policy.objection(ours.blob)).toBe(
    `The host key of web.test changed from ${keyFingerprint(other.blob)} (${file}:2) to ${keyFingerprint(ours.blob)}.`,
  );
});

test('a revoked key is refused although it is listed too', async () => {
  const policy = await policyFor(`web.test ${ours.line}\n@revoked * ${ours.line}\n`);
  expect(policy.objection(ours.blob)).toContain('revoked');
});

test('a new key is added once, on a line of its own, and holds from then on', async () => {
  const onPinned = vi.fn();
  const policy = await policyFor(`db.test ${other.line}`, { onPinned });
  await policy.pin(ours.blob);
  await policy.pin(ours.blob);
  expect(readFileSync(file, 'utf8')).toBe(`db.test ${other.line}\nweb.test ${ours.line}\n`);
  expect(onPinned).toHaveBeenCalledExactlyOnceWith(expect.stringContaining(keyFingerprint(ours.blob)));
  expect(policy.objection(other.blob)).toContain('changed');
});

test('a hashed entry hides the name, is private, and is found again for that name only', async () => {
  await (await policyFor(null, { hashesNames: true })).pin(ours.blob);
  expect(readFileSync(file, 'utf8')).not.toContain('web.test');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await policyFor(null)).objection(other.blob)).toContain('changed');
  expect((await policyFor(null, { name: 'db.test' })).objection(other.blob)).toBeNull();
});

test('a key that cannot be stored is still pinned for the run', async () => {
  const onPinned = vi.fn();
  const policy = await policyFor(null, { files: [join(file, 'inside')], onPinned });
  writeFileSync(file, 'in the way');
  await policy.pin(ours.blob);
  expect(onPinned).toHaveBeenCalledWith(expect.stringContaining('for this run only'));
  expect(policy.objection(other.blob)).toContain('changed');
});
