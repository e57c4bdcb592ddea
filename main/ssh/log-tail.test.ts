import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { ConnectionLost } from './connection.ts';
import { LogTail } from './log-tail.ts';

let folder: string;
let log: string;
let tail: LogTail;
let questionsLeft: number;

// A real shell on real files, whose link can be made to drop after so many questions.
const shell = {
  run: async (command: string) => {
    if (questionsLeft-- <= 0) throw new ConnectionLost();
    return spawnSync('sh', ['-c', command], { maxBuffer: 2 ** 24 }).stdout;
  },
};

beforeEach(({ skip }) => {
  folder = fs.mkdtempSync(join(tmpdir(), 'firstboot-tail-'));
  log = join(folder, 'out.log');
  tail = new LogTail(log);
  questionsLeft = Infinity;
  skip(process.platform !== 'linux', "The tail's commands are those of a Linux guest.");
});

afterEach(() => fs.rmSync(folder, { recursive: true }));

async function drain(into: Buffer[] = []) {
  do into.push((await tail.read(shell))?.bytes ?? Buffer.alloc(0));
  while (tail.backlog > 0);
  return Buffer.concat(into).toString();
}

function writeRotated(suffix: string, text: string, age: number) {
  fs.writeFileSync(log + suffix, suffix.endsWith('.gz') ? gzipSync(text) : text);
  fs.utimesSync(log + suffix, 1000 - age, 1000 - age);
}

test('waits for a log that does not exist yet, then reads each byte once', async () => {
  expect(await drain()).toBe('');
  fs.writeFileSync(log, 'one\ntw');
  expect(await drain()).toBe('one\ntw');
  fs.appendFileSync(log, 'o\n');
  expect(await tail.read(shell)).toEqual({ generation: 0, offset: 6, bytes: Buffer.from('o\n') });
  expect(await drain()).toBe('');
});

test('starts at the oldest rotated file, and leaves other neighbours alone', async () => {
  const long = `${'x'.repeat(5_000_000)}\n`;
  writeRotated('.2.gz', long, 3);
  writeRotated('.1', 'second\n', 2);
  writeRotated('.1.gz', 'sec', 1);
  writeRotated('.3.xz', 'unreadable', 4);
  fs.writeFileSync(log, 'third\n');
  expect((await drain()).replace(long, 'first\n')).toBe('first\nsecond\nthird\n');
});

test.for([true, false])(
  'follows a renamed file that is still written to (a new one is made: %s)',
  async (creates) => {
    fs.writeFileSync(log, 'one\n');
    await drain();
    fs.renameSync(log, `${log}.1`);
    if (creates) fs.writeFileSync(log, '');
    expect(await drain()).toBe('');
    fs.appendFileSync(`${log}.1`, 'two\n');
    expect(await drain()).toBe('two\n');
    fs.writeFileSync(log, 'three\n');
    expect(await drain()).toBe('three\n');
  },
);

test('starts over in a file that was emptied and has grown past the old position', async () => {
  fs.writeFileSync(log, 'one\n');
  await drain();
  fs.writeFileSync(log, 'something longer\n');
  expect(await drain()).toBe('something longer\n');
});

test('does not repeat a file that only has a new inode', async () => {
  fs.writeFileSync(log, 'one\n');
  await drain();
  fs.writeFileSync(join(folder, 'copy'), 'one\ntwo\n');
  fs.renameSync(join(folder, 'copy'), log);
  expect(await drain()).toBe('two\n');
});

test.for([0, 1, 2, 3, 4, 5, 6, 7])(
  'loses nothing of two rotations when the link drops at question %i',
  async (count) => {
    fs.writeFileSync(log, 'one\n');
    await drain();
    writeRotated('.2.gz', 'one\ntwo\n', 2);
    writeRotated('.1', 'three\n', 1);
    fs.writeFileSync(log, 'four\n');

    const received: Buffer[] = [];
    questionsLeft = count;
    await expect(drain(received)).rejects.toThrow(ConnectionLost);
    questionsLeft = Infinity;
    expect(await drain(received)).toBe('two\nthree\nfour\n');
  },
);
