import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { captionOf } from '../../app/contract/caption.ts';
import { advance } from '../../app/contract/replay.ts';
import { runEventSchema } from '../../app/run/events.ts';
import type { EventOf } from '../../app/run/events.ts';
import { fold, startRun } from '../../app/run/fold.ts';
import { compareRuns } from '../../app/share/compare.ts';
import { LESSONS, lessonEvents, plantedEvents, toLines } from '../../e2e/support/recordings.ts';
import { filesOfRun } from '../runs/run-files.ts';
import { replayCopy } from './replay.ts';
import { Replays } from './replays.ts';

const EVENTS = lessonEvents('8-failure-that-says-done');

async function open(content: string | Uint8Array) {
  const replay = await replayCopy({ name: 'theirs.ndjson', bytes: Buffer.from(content) });
  onTestFinished(() => replay.close());
  return replay;
}

async function play(content: string | Uint8Array) {
  const replays = new Replays();
  const outline = replays.add(await open(content), new AbortController().signal);
  return { ...outline, at: (position: number) => replays.view(outline.id, position) };
}

test('seeking to any event, in any order, gives what folding up to it gives', async () => {
  const events = plantedEvents().map((event) => runEventSchema.parse(event));
  const { reel } = await open(toLines(events));
  const states = [startRun(events[0] as EventOf<'started'>)];
  for (const event of events.slice(1)) states.push(fold(states.at(-1)!, event));
  // Enough to pass a keyframe.
  expect(states.length).toBeGreaterThan(60);
  for (const [position, state] of [...states.entries()].toReversed())
    expect(await reel.stateAt(position)).toEqual(state);
});

test('a mark leads to a moment of the boot that shows its stage or its error', async () => {
  const { marks, at } = await play(toLines(EVENTS));
  expect(marks.map(({ label }) => label)).toEqual(
    expect.arrayContaining([
      'The network stage',
      'The final stage',
      'command-failed at shop.yaml:9',
      'Failed',
    ]),
  );
  for (const { position, log } of marks) {
    if (!log) continue;
    expect((await at(position)).logs[log.source].lines).toBeGreaterThanOrEqual(log.line);
    expect(await at(position)).toMatchObject({ isConnected: true, isSettled: false });
  }
});

test('the caption follows the boot', async () => {
  const { times, at } = await play(toLines(lessonEvents('2-running-is-not-ready')));
  const captions = await Promise.all(times.map(async (_, position) => captionOf(await at(position))));
  expect([...new Set(captions)].join('\n')).toMatch(
    /is booting[^]*commands of runcmd[^]*The checks[^]*did not work/,
  );
});

test('skipping idle time leaves one second of a long wait', () => {
  const times = [0, 100, 60_000];
  expect([
    advance(times, 100, 50, false),
    advance(times, 100, 50, true),
    advance(times, 59_990, 50, true),
  ]).toEqual([150, 59_050, 60_000]);
});

test('a recording that is cut short opens up to its last event, packed or not', async () => {
  const cut = toLines(EVENTS.slice(0, 8)).slice(0, -5);
  const { times, isCutShort, at } = await play(cut);
  expect([times.length, isCutShort, (await at(5)).phase, (await at(6)).phase]).toEqual([
    7,
    true,
    'watching',
    'abandoned',
  ]);
  expect((await play(gzipSync(toLines(EVENTS)).subarray(0, 9000))).isCutShort).toBe(true);
});

test.each<[string, (text: string) => string | Buffer]>([
  ['CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ["PowerShell's UTF-16", (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['no last line end', (text) => text.trimEnd()],
  ['blank lines at its end', (text) => `${text}\n\n`],
])('a recording that was saved with %s loses no event', async (_, save) => {
  expect((await play(save(toLines(EVENTS)))).times).toHaveLength(EVENTS.length);
});

test.each([
  [
    'newer-format',
    /^theirs.ndjson was written by a newer Firstboot/,
    toLines([{ ...EVENTS[0], version: 2 }]),
  ],
  [
    'damaged-file',
    /^theirs.ndjson is damaged/,
    `${toLines(EVENTS.slice(0, 3))}{"type":\n${toLines(EVENTS.slice(3))}`,
  ],
  ['damaged-file', /^theirs.ndjson does not start like a recording/, toLines(EVENTS.slice(1))],
  ['damaged-file', /^theirs.ndjson does not start like a recording/, ''],
  ['not-one-run', /Choose one of its members/, toLines([{ ...EVENTS[0], kind: 'fleet' }])],
])('%s: %s', async (code, message, content) => {
  await expect(open(content)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("someone else's recording names no run, fleet or instance of ours", async () => {
  const { id, at } = await play(toLines([{ ...EVENTS[0], fleet: 'ours' }, ...EVENTS.slice(1, -1)]));
  expect(id).not.toMatch(/^[\w-]+$/);
  expect(await at(99)).toMatchObject({
    id,
    fleet: null,
    exists: false,
    hasKey: false,
    canOpenTerminal: false,
    isReplay: true,
  });
});

test('two runs compare by user-data, verdict and module time', async () => {
  const side = async (lesson: string) => {
    const { recording } = await open(toLines(lessonEvents(lesson)));
    return { state: recording.state, files: filesOfRun(recording) };
  };
  const [stages, dropped, mangled] = [
    await side('1-boot-stages'),
    await side('4-dropped'),
    await side('6-gzip-through-a-string'),
  ];
  const { runs, files, modules } = compareRuns(stages, dropped);
  expect(runs.map(({ verdict }) => verdict)).toEqual(['failed', 'not-delivered']);
  expect(files).toEqual([
    { name: 'motd.yaml', lines: expect.arrayContaining([' #cloud-config', '-bootcmd:', '+runcmd:']) },
  ]);
  expect(modules).toContainEqual({ name: 'bootcmd', times: [expect.any(Number), null] });
  expect(compareRuns(dropped, mangled).files).toEqual([]);
});

test.each(readdirSync(LESSONS))(
  'the recording of %s is small, and is of its starting project',
  async (lesson) => {
    const bytes = readFileSync(join(LESSONS, lesson, 'recording.ndjson.gz'));
    const { recording } = await open(bytes);
    expect(bytes.length).toBeLessThan(40_000);
    expect(recording.state.outcome?.verdict).toMatch(/^(failed|not-delivered)$/);
    expect(recording.start.files.length).toBeGreaterThan(0);
    for (const file of filesOfRun(recording))
      expect(Buffer.from(file.bytes).toString()).toBe(
        readFileSync(join(LESSONS, lesson, 'start', file.name), 'utf8'),
      );
  },
);
