import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readChunks } from './read-chunks.ts';

const folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

// Empty, padded in each way, and on both sides of the end of a piece.
const CONTENTS = [0, 1, 2, 49_151, 49_152, 49_153, 262_144].map((size) => randomBytes(size));

test.for<[string, (line: string) => string]>([
  ['as Firstboot writes them', (line) => line],
  ['with spaces', (line) => line.replaceAll('":', '": ')],
  ['with escapes', (line) => line.replaceAll('+', '\\u002b').replaceAll('/', '\\/')],
  ['with wrapped base64', (line) => line.replace(/[\w+/]{76}/g, '$&\\n')],
  ['with a field that holds data of its own', (line) => line.replace('{', '{"origin":{"data":"AAAA"},')],
])('events %s give their bytes back', ([, rewrite]) => {
  const path = join(folder, 'run.ndjson');
  const lines = CONTENTS.map((bytes) =>
    rewrite(`${JSON.stringify({ type: 'log', data: bytes.toString('base64'), at: 1 })}\n`),
  );
  writeFileSync(path, lines.join(''));
  const places = lines.map(({ length }, index) => ({
    position: lines.slice(0, index).join('').length,
    length,
    newlinesBefore: 0,
    newlinesAfter: 0,
  }));
  expect(Buffer.concat([...readChunks(path, places)]).equals(Buffer.concat(CONTENTS))).toBe(true);
});
