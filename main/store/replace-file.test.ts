import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceFile } from './replace-file.ts';

test('a pipe is written to, and stays a pipe', async ({ skip, onTestFinished }) => {
  skip(process.platform === 'win32', 'Windows has no mkfifo');
  const folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const pipe = join(folder, 'pipe');
  execFileSync('mkfifo', [pipe]);
  const [read] = await Promise.all([readFile(pipe, 'utf8'), replaceFile(pipe, 'an export')]);
  expect([read, statSync(pipe).isFIFO()]).toEqual(['an export', true]);
});
