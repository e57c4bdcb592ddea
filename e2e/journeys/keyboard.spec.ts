// Nothing here clicks, hovers or sets the focus.
import { expect } from '@playwright/test';
import type { Locator } from '@playwright/test';
import { test } from '../support/window.ts';

const MOST_PRESSES = 40;

/** Presses `key` until `target` has the focus, which has to show at every stop on the way. */
async function reach(target: Locator, key = 'Tab') {
  const page = target.page();
  await expect(target).toBeAttached();
  for (let presses = 0; presses < MOST_PRESSES; presses += 1) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press(key);
    expect(await page.evaluate(unmarkedFocus)).toBeNull();
  }
  throw new Error(`${key} does not lead to ${String(target)}.`);
}

/** The editor and the terminal show a cursor. On the body, the focus has left for the browser's own controls. */
function unmarkedFocus() {
  const focused = document.activeElement;
  if (!focused || focused === document.body || focused.closest('.monaco-editor, .xterm')) return null;
  const hasRing =
    getComputedStyle(focused).outlineStyle !== 'none' ||
    getComputedStyle(focused, '::after').borderTopStyle !== 'none';
  return hasRing ? null : focused.outerHTML.slice(0, 200);
}

test('from the first keystroke to the destroyed instance, by keyboard alone', async ({ app, desk }) => {
  const { page } = app;
  const { keyboard } = page;
  const pane = (name: string) => page.getByRole('region', { name, exact: true });
  const editor = page.getByRole('textbox', { name: 'User-data. F6 leaves the editor.' });
  const activate = async (target: Locator, key?: string) => {
    await reach(target, key);
    await keyboard.press('Enter');
  };

  await reach(pane('Editor'), 'F6');
  await reach(editor);
  await keyboard.press('ControlOrMeta+A');
  await keyboard.type('# cloud-config\nruncmd:\n- cp /etc/missing /tmp/\n- seq 200');
  await expect(app.wire).toContainText('seq 200');

  await keyboard.press('F6');
  await expect(pane('Preview')).toBeFocused();
  await keyboard.press('Shift+Tab');
  await activate(app.button(/^Fix: /), 'Shift+Tab');
  await expect(app.problems).toContainText('No problems');
  await expect(editor).toBeFocused();

  await keyboard.press('F6');
  await reach(app.tab('Wire'));
  await keyboard.press('End');
  await keyboard.press('ArrowLeft');
  await expect(app.tab('Guest sees')).toBeFocused();
  await reach(page.getByRole('tabpanel', { name: 'Guest sees' }));
  await expect(page.getByTestId('merged')).toContainText('cp /etc/missing');

  await activate(app.button('Launch options'), 'Shift+Tab');
  await reach(page.getByLabel('Offline'));
  await keyboard.press('Space');
  await expect(page.getByLabel('Offline')).toBeChecked();
  await keyboard.press('Escape');
  await expect(app.button('Launch options')).toBeFocused();

  // A screen reader speaks when a live region changes, and not when one appears with its text.
  await page.evaluate(() => {
    const changes: (string | null | undefined)[] = [];
    new MutationObserver((records) =>
      changes.push(...records.map(({ target }) => (target as Element).closest?.('output')?.textContent)),
    ).observe(document.body, { childList: true, subtree: true });
    Object.assign(window, { changes });
  });
  await activate(app.button('Launch'));
  await expect(app.verdict).toContainText(/^Degraded.*hello.yaml:3/);
  expect(await page.evaluate('changes')).toContainEqual(expect.stringMatching(/^Degraded/));
  await expect(app.button('Launch')).toBeFocused();

  await keyboard.press('F6');
  await activate(app.button('Go to line 3'));
  await expect(editor).toBeFocused();
  await expect(page.locator('.active-line-number')).toHaveText('3');
  await keyboard.press('Alt+L');
  const marked = app.log.locator('[aria-current=true]');
  await expect(marked).toContainText("cp: cannot stat '/etc/missing'");
  await expect(app.log).toBeFocused();
  await keyboard.press('End');
  await expect(app.log).toContainText('200');

  await reach(page.getByLabel('Search the log'), 'Shift+Tab');
  await keyboard.type('cannot stat');
  await expect(page.getByTestId('search-status')).toHaveText('1 of 1');
  await expect(marked).toContainText('cannot stat');

  await reach(app.tab('Output'), 'Shift+Tab');
  await keyboard.press('ArrowLeft');
  await expect(page.locator('.xterm')).toContainText('debian@');
  await expect(app.tab('Terminal')).toBeFocused();
  await reach(page.getByRole('textbox', { name: 'Terminal. F6 leaves it.' }));
  await keyboard.type('echo "$((6 * 7)) keys"\n');
  await expect(page.locator('.xterm')).toContainText('42 keys');

  await reach(pane('Run'), 'F6');
  await activate(app.button('Destroy'));
  await expect(page.getByText('sandbox: destroyed')).toBeVisible();
  await expect(pane('Run')).toBeFocused();
  expect((await desk.json(['list'])).json.runs).toEqual([]);
});

test('a menu has arrow keys, and its dialog holds the focus and gives it back', async ({ app }) => {
  const { page } = app;
  const menu = app.button('Fleets, groups and export');
  await reach(page.getByRole('region', { name: 'Preview' }), 'F6');
  await reach(menu);
  await page.keyboard.press('Enter');
  await expect(app.button('Launch several…')).toBeFocused();
  // Past the two that the sandbox does not have.
  await page.keyboard.press('ArrowDown');
  await expect(app.button('Bake an image…')).toBeFocused();
  await page.keyboard.press('Enter');

  const name = page.getByLabel('Name of the image');
  await expect(name).toBeFocused();
  for (const key of ['F6', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab']) {
    await page.keyboard.press(key);
    await expect(page.locator(':focus:not(dialog, dialog *)')).toHaveCount(0);
  }
  await reach(app.button('Bake'));
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('The name');
  await expect(app.button('Bake')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(menu).toBeFocused();
});
