// Every stop of the tour is checked by axe, in light and dark. FIRSTBOOT_SHOTS names a folder for its screenshots.
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import type { Locator, Page } from '@playwright/test';
import { test as base } from '../support/cloud-window.ts';

const SHOTS = process.env['FIRSTBOOT_SHOTS'];
// Monaco puts a heading among this list's options, which ARIA does not allow, and has no option to leave it out.
const QUICK_FIX_LIST = '.action-widget .monaco-list';

async function seriousViolations(page: Page) {
  // The other mode is for frames, of which there are none, and opens a second page each time.
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ['violations'] })
    .exclude(QUICK_FIX_LIST)
    .setLegacyMode()
    .analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

export async function inspect(page: Page, name: string) {
  await page.mouse.move(0, 0);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // The editor and the terminal learn of the scheme in one frame, and draw it in the next.
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    if (SHOTS) {
      const path = join(SHOTS, `${page.viewportSize()?.width}-${colorScheme}`, `${name}.png`);
      await page.screenshot({ path, animations: 'disabled' });
    }
    // axe reads the page bit by bit, so a screen that changed meanwhile gets a second look.
    const serious = (await seriousViolations(page)).length > 0 ? await seriousViolations(page) : [];
    expect.soft(serious, `${name}, ${colorScheme}`).toEqual([]);
  }
}

/** Keeps the window's calls of `path` from main meanwhile, so that their loading state stays to be looked at. Gives their number. */
export async function holding(page: Page, path: string, meanwhile: () => Promise<void>) {
  const release = await page.evaluateHandle((quoted) => {
    // oxlint-disable-next-line typescript/unbound-method -- It is called on its socket below.
    const { send } = WebSocket.prototype;
    const held: (() => void)[] = [];
    WebSocket.prototype.send = function (message) {
      if (typeof message === 'string' && message.includes(quoted)) held.push(() => send.call(this, message));
      else send.call(this, message);
    };
    return () => {
      WebSocket.prototype.send = send;
      for (const sendNow of held) sendNow();
      return held.length;
    };
  }, `"${path}"`);
  await meanwhile();
  return release.evaluate((run) => run());
}

/** Waits for `sign`, or for that text, to show that the screen is there, and then inspects it. */
type Stop = (name: string, sign: Locator | string | RegExp) => Promise<void>;

export const test = base.extend<{ stop: Stop }>({
  stop: ({ app }, provide) =>
    provide(async (name, sign) => {
      const locator = typeof sign === 'string' || sign instanceof RegExp ? app.page.getByText(sign) : sign;
      await expect(locator.first(), name).toBeVisible();
      await inspect(app.page, name);
    }),
});
