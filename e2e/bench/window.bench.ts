import { join } from 'node:path';
import { chromium, expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import { execa } from 'execa';
import { CHROMIUM } from '../../playwright.config.ts';
import { test as base } from '../support/machine.ts';
import { Workbench, inBrowser } from '../support/window.ts';
import { median, peakMegabytes, percentile, report, timed } from './measure.ts';
import { cloudConfig, fillLog } from './samples.ts';

const KEYSTROKES = 100;
const WARM_UP = 20;
const PATIENTLY = { timeout: 300_000 };

const test = base.extend<{ opened: { app: Workbench; pid: number } }>({
  opened: async ({ desk }, provide) => {
    const browser = await chromium.launch(CHROMIUM);
    const host = await inBrowser(desk, await browser.newPage({ viewport: { width: 1440, height: 900 } }));
    const app = new Workbench(async () => host);
    await app.start();
    await provide({ app, pid: host.pid });
    await Promise.all([app.kill(), browser.close()]);
  },
});

/** From the next key press to the frame in which `selector` shows something new. */
async function timeToChange(page: Page, selector: string) {
  const watching = await page.evaluateHandle((watched) => {
    let pressedAt = 0;
    addEventListener('keydown', ({ timeStamp }) => (pressedAt = timeStamp), { capture: true, once: true });
    const element = document.querySelector(watched) as Element;
    const before = element.textContent;
    const result = new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (element.textContent === before) return;
        observer.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - pressedAt));
      });
      observer.observe(element, { subtree: true, childList: true, characterData: true });
    });
    return { result };
  }, selector);
  return () => watching.evaluate(({ result }) => result);
}

test("from keystroke to preview and markers, against the editor's own echo", async ({
  desk,
  opened: { app },
}) => {
  await app.page.getByLabel('Provider').selectOption('aws');
  const medians: number[] = [];
  for (const kilobytes of [16, 160]) {
    const name = `${kilobytes}.yaml`;
    await app.choosePath('Open', desk.write(name, `${cloudConfig(kilobytes * 1024)}  - echo `));
    if (medians.length > 0) await app.button('Discard').click();
    await app.tab(name).waitFor();
    await app.editor.click({ position: { x: 200, y: 5 } });
    await app.page.keyboard.press('ControlOrMeta+End');

    const samples: number[][] = [];
    for (let count = 0; count < WARM_UP + KEYSTROKES; count += 1) {
      // The markers are set by the same reply as the hash.
      const timers = [
        await timeToChange(app.page, '[data-testid=wire-hash]'),
        await timeToChange(app.page, '.view-lines'),
      ];
      await app.page.keyboard.press(count % 40 < 20 ? 'x' : 'Backspace');
      samples.push(await Promise.all(timers.map((timer) => timer())));
      await app.page.waitForTimeout(50);
    }
    const [previews, echoes] = [0, 1].map((column) => samples.slice(WARM_UP).map((row) => row[column]!));
    medians.push(median(previews!));
    const detail = `median ${median(previews!).toFixed(0)} ms, ${(median(previews!) / median(echoes!)).toFixed(1)}× the echo of the key`;
    report(
      `keystroke to preview, ${kilobytes} KB, p95`,
      percentile(previews!, 0.95),
      ' ms',
      kilobytes === 16 ? 50 : null,
      detail,
    );
  }
  report('keystroke to preview, 160 KB / 16 KB', medians[1]! / medians[0]!, '×', 10);
});

test.for([100_000, 1_000_000])(
  '%i log lines in the window',
  async (lines, { desk, boot, opened: { app, pid } }) => {
    const machine = await boot('#!/bin/sh\necho hello\n');
    await machine.hasBooted();
    await machine.run(fillLog(lines));
    const [destination = '', , keyFile = ''] = machine.access(desk);
    await app.button('Watch a host').click();
    await app.page.getByLabel(/^Host/).fill(destination);
    await app.page.getByLabel('Key file').fill(keyFile);
    await app.button('Watch').click();
    await app.tab('cloud-init.log').click();
    await expect(app.verdict).toContainText('Ready', PATIENTLY);
    await expect(app.log).toContainText(` ${lines - 1}`, PATIENTLY);
    const name = `${lines.toLocaleString('en')} lines in the window`;

    const frames = await app.log.evaluate(async (log) => {
      const gaps: number[] = [];
      let last = await new Promise<number>(requestAnimationFrame);
      for (let frame = 0; frame < 600; frame += 1) {
        // First as a wheel scrolls, then as the thumb is dragged from end to end.
        log.scrollTop -= frame < 300 ? 120 : log.scrollHeight / 300;
        const now = await new Promise<number>(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps;
    });
    await expect(app.log.locator('[data-line="1"]')).toBeVisible();
    report(
      `${name}, longest frame while scrolling`,
      Math.max(...frames),
      ' ms',
      100,
      `median ${median(frames).toFixed(0)} ms`,
    );

    const saved = join(desk.folder, 'saved.log');
    await app.choosePath('Save the whole log', saved);
    await expect(app.page.getByText(`Saved ${saved}`)).toBeVisible(PATIENTLY);
    const [searches, greps]: [number[], number[]] = [[], []];
    await app.button('Regular expression').click();
    for (const query of ['writing to', 'running command', '[0-9]{3} bytes', 'read.*yaml', ` ${lines - 7}$`]) {
      let matches = 0;
      greps.push(
        await timed(
          async () =>
            (matches = Number((await execa('grep', ['-icE', query, saved], { reject: false })).stdout)),
        ),
      );
      await app.page.getByLabel('Search the log').fill('');
      const wanted = matches === 0 ? 'None' : `1 of ${matches.toLocaleString('en')}`;
      searches.push(
        await timed(async () => {
          await app.page.getByLabel('Search the log').fill(query);
          await app.page.waitForFunction(
            (text) => document.querySelector('[data-testid=search-status]')?.textContent === text,
            wanted,
          );
        }),
      );
    }
    report(
      `${name}, slowest of 5 searches`,
      Math.max(...searches),
      ' ms',
      1000,
      `median ${(median(searches) / median(greps)).toFixed(1)}× grep`,
    );

    if (process.platform !== 'linux') return console.log('Peak memory is skipped: it is read from /proc.');
    report(`${name}, peak memory of main`, peakMegabytes(pid), ' MB', 300);
  },
);
