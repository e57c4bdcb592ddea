import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../support/window.ts';

const HOSTILE = String.raw`#!/bin/sh
seq -f 'line %g' 5000
echo aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!
head -c 300000 /dev/zero | tr '\0' x; echo
printf '\033[31mred\033[0m and plain\n'
printf '10%%\r55%%\r100%% fetched\r\n'
echo '<img src=x onerror="document.title=1"><b>bold</b>'
printf 'bell\007 and \377\376 bytes\n'
`;

test("a guest's output stays text, and can be searched, paused and saved", async ({ app, desk }) => {
  await app.write(HOSTILE);
  await app.launch();
  await expect(app.verdict).toContainText(/^Ready/);

  await expect(app.log).toContainText('<img src=x onerror="document.title=1"><b>bold</b>');
  await expect(app.log.locator('img, b')).toHaveCount(0);
  await expect(app.log.getByText('red', { exact: true })).toHaveCSS(
    'color',
    /rgb\((?:194, 42, 42|255, 128, 128)\)/,
  );
  await expect(app.log.locator('.log-line', { hasText: 'fetched' })).toHaveText('100% fetched');
  await expect(app.log.locator('.log-line', { hasText: 'xxxx' })).toHaveText(/^x{4000}…$/);
  expect(await app.log.locator('.log-row').count()).toBeLessThan(60);

  await app.log.hover();
  await app.page.mouse.wheel(0, -1800);
  await expect(app.button('Follow')).toHaveAttribute('aria-pressed', 'false');
  await expect(app.log).toContainText('line 4900');

  const [search, status] = [app.page.getByLabel('Search the log'), app.page.getByTestId('search-status')];
  await search.fill('LINE 123');
  await expect(status).toHaveText('1 of 11');
  await search.press('Enter');
  await expect(app.log.locator('[aria-current=true]')).toHaveText('line 1230');

  await app.button('Regular expression').click();
  await search.fill('^(a+)+$');
  await expect(status).toContainText('too slow');
  await search.fill('(');
  await expect(status).toContainText('Not a pattern');
  await search.fill(String.raw`^line \d000$`);
  await app.button('Only matching lines').click();
  await expect(app.log.locator('.log-line')).toHaveText([1, 2, 3, 4, 5].map((digit) => `line ${digit}000`));

  const path = join(desk.folder, 'saved.log');
  await app.choosePath('Save the whole log', path);
  await expect(app.page.getByText(`Saved ${path}`)).toBeVisible();
  expect(readFileSync(path, 'latin1')).toContain(`${'x'.repeat(300_000)}\n\x1b[31mred`);
  expect(readFileSync(path, 'latin1')).toContain('\xff\xfe bytes');
});

test("cloud-init's log is filtered, folded and reached from the timeline", async ({ app }) => {
  await app.write('#!/bin/sh\nexit 1\n');
  await app.launch();
  await expect(app.verdict).toContainText(/^Failed/);

  await app.tab('Timeline').click();
  await app.button(/^scripts_user/).click();
  const marked = app.log.locator('[aria-current=true]');
  await expect(marked).toContainText(/start: modules-final.config-scripts.user/);
  await app.button('Next error').click();
  await expect(marked).toContainText(/WARNING|FAIL/);

  await app.page.getByLabel('Module').selectOption('ssh');
  await app.button('Follow').click();
  await expect(app.log.locator('.log-line').last()).toContainText('finish: init-network/config-ssh');
  await app.page.getByLabel('Level').selectOption('warning');
  await expect(app.page.getByText('No line passes these filters.')).toBeVisible();

  await app.page.getByLabel('Module').selectOption('');
  await app.page.getByLabel('Level').selectOption('error');
  await app.page.getByLabel('Stage').selectOption('modules-final');
  await expect(app.log).toContainText('Traceback');
  await expect(app.log).not.toContainText('File "/');
  await app.button('frames').last().click();
  await expect(app.log).toContainText('File "/');
});
