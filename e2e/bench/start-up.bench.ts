import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium, expect } from '@playwright/test';
import type { Browser } from '@playwright/test';
import sirv from 'sirv';
import { build } from 'vite';
import { CHROMIUM } from '../../playwright.config.ts';
import { Desk } from '../support/cli.ts';
import { test } from '../support/guest.ts';
import { startWebHost } from '../support/web-host.ts';
import { median, report } from './measure.ts';
import { interleaved } from './peer.ts';

const ROUNDS = 15;

interface Times {
  editor: number;
  preview: number;
}

/** From the start of the navigation, with empty caches, until each is drawn and a key could be handled. */
async function timeStart(browser: Browser, url: string, hasPreview: boolean): Promise<Times> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(() => {
    const whenDrawn = (selector: string, text: string) =>
      new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (!document.querySelector(selector)?.textContent.includes(text)) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
        });
        observer.observe(document, { subtree: true, childList: true });
      });
    Object.assign(window, {
      editorAt: whenDrawn('.view-lines', '#cloud-config'),
      previewAt: whenDrawn('[data-testid=wire]', '#cloud-config'),
    });
  });
  await page.goto(url, { waitUntil: 'commit' });
  const times = {
    editor: await page.evaluate<number>('editorAt'),
    preview: hasPreview ? await page.evaluate<number>('previewAt') : Number.NaN,
  };

  const editor = page.locator('.view-lines');
  await editor.click({ position: { x: 200, y: 5 } });
  await page.keyboard.type('typed');
  await expect(editor).toContainText('typed');
  await page.context().close();
  return times;
}

/** Each round is a first start: a new process, and a new data folder. */
async function withFirstboot(browser: Browser): Promise<Times> {
  const desk = new Desk();
  const host = await startWebHost(desk);
  try {
    return await timeStart(browser, host.url, true);
  } finally {
    await host.stop('SIGKILL');
    await desk.close();
  }
}

test('to an editable editor, against a page that holds only Monaco', async ({ desk, onTestFinished }) => {
  const outDir = join(desk.folder, 'peer');
  const root = fileURLToPath(new URL('monaco-page', import.meta.url));
  await build({ root, configFile: false, logLevel: 'error', worker: { format: 'es' }, build: { outDir } });
  const server = createServer(sirv(outDir)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await chromium.launch(CHROMIUM);
  onTestFinished(() => browser.close().then(() => void server.close()));

  const times = await interleaved(
    ROUNDS,
    () => withFirstboot(browser),
    () => timeStart(browser, `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, false),
  );
  const peer = median(times.peer.map(({ editor }) => editor));
  for (const [what, goal] of [
    ['editor', 1.5],
    ['preview', null],
  ] as const) {
    const ours = median(times.ours.map((round) => round[what]));
    report(`start to ${what}`, ours / peer, '×', goal, `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`);
  }
});
