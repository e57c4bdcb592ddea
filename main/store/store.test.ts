import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { recordingPath } from '../runs/active-run.ts';
import { listRuns } from '../runs/list.ts';
import { readHeadline } from './headline.ts';
import { findHome } from './home.ts';
import type { Home } from './home.ts';
import { ledgerIds, readLedgerEntry, writeLedgerEntry } from './ledger.ts';
import { isLocked, tryLock } from './lock.ts';
import { Recording } from './recording.ts';

let home: Home;

beforeEach(() => {
  home = findHome(mkdtempSync(join(tmpdir(), 'firstboot-store-')));
});

afterEach(() => rmSync(home.root, { recursive: true }));

function record(id = 'one') {
  const fields = {
    name: 'wéb.yaml',
    provider: 'sandbox',
    image: null,
    fault: null,
    files: [],
    payload: null,
  };
  return Recording.create(recordingPath(home, id), { id, ...fields, allowEmpty: false, checks: [] });
}

function entry(id = 'one') {
  return {
    id,
    name: 'web.yaml',
    provider: 'sandbox',
    createdAt: new Date(0).toISOString(),
    host: null,
    user: null,
    hostKey: null,
  };
}

function log(text: string, offset = 0) {
  return {
    type: 'log',
    source: 'output',
    generation: 0,
    offset,
    data: Buffer.from(text).toString('base64'),
  } as const;
}

describe('a recording', () => {
  test('reopens to the state that it had, and gives its chunks back', async () => {
    const recording = record();
    recording.append({ type: 'created', host: 'hôte' });
    recording.append(log('x'.repeat(2_000_000)));
    recording.append(log('é\n', 2_000_000));
    const reopened = await Recording.open(recording.path);
    expect(reopened.state).toEqual(recording.state);
    expect(String(await reopened.readChunk(reopened.chunks.output[1]!))).toBe('é\n');
    expect(statSync(recording.path).mode & 0o777).toBe(0o600);
  });

  test('that is cut off in a line opens without it, and can be added to', async () => {
    const { path } = record();
    appendFileSync(path, '{"type":"created","ho');
    const reopened = await Recording.open(path);
    expect(reopened.state.host).toBeNull();
    reopened.append({ type: 'destroyed' });
    expect((await Recording.open(path)).state.isDestroyed).toBe(true);
  });

  test('keeps what another process added while its owner was asleep', async () => {
    const sleeper = record();
    (await Recording.open(sleeper.path)).append({ type: 'destroyed' });
    sleeper.append({ type: 'disconnected' });
    sleeper.append(log('awake\n'));
    const reopened = await Recording.open(sleeper.path);
    expect(reopened.state.isDestroyed).toBe(true);
    expect(sleeper.state).toEqual(reopened.state);
    expect(sleeper.chunks).toEqual(reopened.chunks);
  });

  test('is followed by a reader as it grows', async () => {
    const recording = record();
    const reader = await Recording.open(recording.path);
    expect((await readHeadline(recording.path)).host).toBeNull();
    recording.append(log('one\n'));
    recording.append({ type: 'created', host: 'web' });
    await Promise.all([reader.refresh(), reader.refresh()]);
    expect(reader.state).toEqual(recording.state);
    expect((await readHeadline(recording.path)).host).toBe('web');
  });

  test.for([
    ['is empty', () => '', 'damaged-file'],
    ['has lost its first line', () => '{"type":"destroyed","at":1}\n', 'damaged-file'],
    ['holds a line that is not JSON', (text: string) => `${text}\0\0\0\n`, 'damaged-file'],
    [
      'holds an event that lacks a field',
      (text: string) => `${text}{"type":"created","at":1}\n`,
      'damaged-file',
    ],
    ['is from a later release', (text: string) => text.replace('"version":1', '"version":2'), 'newer-format'],
  ] as const)('that %s is refused by name', async ([, change, code]) => {
    const { path } = record();
    writeFileSync(path, change(readFileSync(path, 'utf8')));
    const refusal = { code, message: expect.stringContaining(path) };
    await expect(Recording.open(path)).rejects.toMatchObject(refusal);
    await expect(readHeadline(path)).rejects.toMatchObject(refusal);
  });
});

describe('the ledger', () => {
  test('keeps entries privately, and overlooks the leftovers of a write that was cut off', async () => {
    await writeLedgerEntry(home, entry());
    writeFileSync(join(home.ledger, 'two.json.123456'), '{');
    expect(await ledgerIds(home)).toEqual(['one']);
    expect(await readLedgerEntry(home, 'one')).toMatchObject(entry());
    expect(await readLedgerEntry(home, 'two')).toBeNull();
    expect(statSync(join(home.ledger, 'one.json')).mode & 0o777).toBe(0o600);
  });

  test.for([
    ['{"version":1,"id":"on', 'damaged-file'],
    ['null', 'damaged-file'],
    ['{"version":1}', 'damaged-file'],
    ['{"version":2,"instances":[]}', 'newer-format'],
  ] as const)('reports the entry %s without hiding the others', async ([text, code]) => {
    await writeLedgerEntry(home, entry('good'));
    writeFileSync(join(home.ledger, 'bad.json'), text);
    await expect(readLedgerEntry(home, 'bad')).rejects.toMatchObject({ code });
    expect(await listRuns(home, false)).toMatchObject({
      runs: [{ id: 'good', exists: true, phase: 'abandoned' }],
      problems: [expect.stringContaining('bad.json')],
    });
  });

  test('takes no id that would leave its folder', () => {
    expect(() => readLedgerEntry(home, '../one')).toThrow('There is no run');
  });
});

test("a lock has one holder, and a dead holder's lock is taken over", async () => {
  const { path } = record();
  const release = await tryLock(path);
  expect([await isLocked(path), await tryLock(path)]).toEqual([true, null]);
  await release?.();
  expect(await isLocked(path)).toBe(false);

  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 1, 1);
  const takenOver = await tryLock(path);
  expect(takenOver).not.toBeNull();
  await takenOver?.();
});
