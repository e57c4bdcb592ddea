import { expect, onTestFinished, test } from 'vitest';
import { chromium } from '@playwright/test';
import { Recording } from '../../main/store/recording.ts';
import { exportRun } from '../../main/teach/export-run.ts';
import { replayInPlace } from '../../main/teach/replay.ts';
import { CHROMIUM } from '../../playwright.config.ts';
import { Desk } from '../support/cli.ts';
import { joinedLogs, lessonEvents, toLines } from '../support/recordings.ts';
import { Workbench, inBrowser } from '../support/window.ts';
import { median, report, timed } from './measure.ts';
import { interleaved } from './peer.ts';

const LINES = 100_000;
const SEEKS = 30;
const PEER_ROUNDS = 5;
const MS_PER_CHUNK = 100;

/** A real boot, whose output then repeats that boot's own debugging records, numbered. */
function longRun(linesPerChunk: number) {
  const boot = lessonEvents('8-failure-that-says-done');
  const head = boot.slice(
    0,
    boot.findIndex(({ type }) => type === 'settled'),
  );
  const records = joinedLogs(boot.filter(({ source }) => source === 'cloud-init'))
    .split('\n')
    .filter((line) => line.includes('[DEBUG]') && !/Cloud-init v|handlers\.py/.test(line));
  const chunks = Array.from({ length: LINES / linesPerChunk }, (_, chunk) => {
    const numbers = Array.from(
      { length: linesPerChunk },
      (_unused, line) => chunk * linesPerChunk + line + 1,
    );
    const text = numbers.map((number) => `${records[number % records.length]} #${number}.\n`).join('');
    const at = Number(head.at(-1)?.['at']) + (chunk + 1) * MS_PER_CHUNK;
    return {
      type: 'log',
      at,
      source: 'output',
      generation: 1,
      offset: 0,
      data: Buffer.from(text).toString('base64'),
    };
  });
  return { head, chunks };
}

test.for([1000, 10])('seeking in 100,000 lines that came %i at a time', async (linesPerChunk) => {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  const { head, chunks } = longRun(linesPerChunk);
  const path = desk.write('long.ndjson', toLines([...head, ...chunks]));
  // Back and forth across the whole recording.
  const targets = Array.from({ length: SEEKS }, (_, index) =>
    Math.floor((((index + 1) * 0.618) % 1) * chunks.length),
  );
  const name = `${linesPerChunk} lines a chunk`;

  // The peer is a replay without keyframes: it reads and folds all that comes before the middle.
  const { reel } = await replayInPlace(path);
  const middle = head.length + chunks.length / 2 + 7;
  const prefix = desk.write('prefix.ndjson', toLines([...head, ...chunks].slice(0, middle + 1)));
  expect(await reel.stateAt(middle)).toEqual((await Recording.open(prefix)).state);
  const times = await interleaved(
    PEER_ROUNDS,
    () => timed(() => reel.stateAt(middle)),
    () => timed(() => Recording.open(prefix)),
  );
  report(
    `${name}, state at the middle`,
    median(times.ours),
    ' ms',
    200,
    `${median(times.peer).toFixed(0)} ms to fold from the start`,
  );

  const browser = await chromium.launch(CHROMIUM);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const app = new Workbench(() => inBrowser(desk, page));
  await app.start();
  onTestFinished(async () => {
    await app.kill();
  });
  await page.getByRole('navigation').getByRole('button', { name: 'Play a recording' }).click();
  const opening = await timed(async () => {
    await app.choosePath('From a file…', path);
    await app.button('Pause').waitFor();
  });
  await app.button('Pause').click();
  await app.tab('Output').click();
  const seeks: number[] = [];
  for (const target of targets) {
    const time = Number(chunks[target]?.at) - Number(head[0]?.['at']);
    seeks.push(await page.evaluate(seekUntilShown, [time, `#${(target + 1) * linesPerChunk}.`] as const));
  }
  const detail = `median ${median(seeks).toFixed(0)} ms, ${opening.toFixed(0)} ms to open`;
  report(
    `${name}, from the slider to the drawn line, slowest of ${SEEKS}`,
    Math.max(...seeks),
    ' ms',
    200,
    detail,
  );
  report(
    `${name}, redacted export`,
    await timed(() => exportRun({ path, format: 'recording', isRedacted: true })),
    ' ms',
    null,
  );
});

/** Runs in the page. It ends only when the log's last row is the line that was sought. */
async function seekUntilShown([time, lastLine]: readonly [number, string]): Promise<number> {
  const slider = document.querySelector('input[type=range]') as HTMLInputElement;
  const start = performance.now();
  // React ignores a value that is assigned in the usual way.
  Reflect.set(HTMLInputElement.prototype, 'value', time, slider);
  slider.dispatchEvent(new Event('input', { bubbles: true }));
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector('.log-row:last-child')?.textContent?.endsWith(lastLine));
  return performance.now() - start;
}
