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

/** From the start of the navigation, with empty caches, until the frame with the text is drawn and a key could be handled. */
async function timeToEditor(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(() => {
    const editableAt = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector('.view-lines')?.textContent.includes('#cloud-config')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { subtree: true, childList: true });
    });
    Object.assign(window, { editableAt });
  });
  await page.goto(url, { waitUntil: 'commit' });
  const time = await page.evaluate<number>('editableAt');

  const editor = page.locator('.view-lines');
  await editor.click({ position: { x: 200, y: 5 } });
  await page.keyboard.type('typed');
  await expect(editor).toContainText('typed');
  await page.context().close();
  return time;
}

/** Each round is a first start: a new process, and a new data folder. */
async function withFirstboot(browser: Browser): Promise<number> {
  const desk = new Desk();
  const host = await startWebHost(desk);
  try {
    return await timeToEditor(browser, host.url);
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
    () => timeToEditor(browser, `http://127.0.0.1:${(server.address() as AddressInfo).port}/`),
  );
  const [ours, peer] = [median(times.ours), median(times.peer)];
  report(
    'to an editable editor',
    ours / peer,
    '×',
    1.5,
    `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`,
  );
});
