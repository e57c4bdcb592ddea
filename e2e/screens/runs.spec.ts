import { expect } from '@playwright/test';
import { test } from './tour.ts';

const SCRIPT = String.raw`#!/bin/sh
printf '\033[32mgreen\033[0m \033[2mdim\033[0m \033[1;33mbold yellow\033[0m \033[41mon red\033[0m\n'
until test -e /var/tmp/gate; do sleep 1; done
cp /etc/shop.conf /opt/
`;

test('a run in the sandbox', async ({ app, stop }) => {
  const { page } = app;
  await app.write(SCRIPT);
  await app.button('Add a check').click();
  await page.getByLabel('Check 1', { exact: true }).fill('test -e /etc/hostname');
  await app.launch(() => page.getByLabel('Trace').check());
  await stop('run-waiting', app.log.getByText('bold yellow'));
  await app.tab('Causes').click();
  await stop('run-no-causes-yet', 'Causes come with the verdict');
  await app.tab('Terminal').click();
  await expect(page.locator('.xterm')).toContainText('debian@');
  await page.keyboard.type('ls --color /; touch /var/tmp/gate\n');
  await stop('run-terminal', app.verdict);

  await app.tab('Output').click();
  await page.getByLabel('Search the log').fill('cannot stat');
  await stop('run-output', app.log.locator('[aria-current=true]'));
  await app.tab('cloud-init.log').click();
  await app.button('Next error').click();
  await stop('run-log', app.log.locator('[aria-current=true]'));
  await page.getByLabel('Search the log').fill('no line says this');
  await app.button('Only matching lines').click();
  await stop('run-log-filtered-out', 'No line passes these filters');
  for (const [tab, sign] of [
    ['Causes', 'Show in the log'],
    ['Timeline', 'final stage'],
    ['Trace', 'Took'],
  ]) {
    await app.tab(tab).click();
    await stop(`run-${tab.toLowerCase()}`, sign);
  }
  await app.tab('Console').click();
  await app.tab('Request').click();
  await app.button('Fix and relaunch').click();
  await stop('run-console-relaunch', 'Make your fix');
  await app.button('Destroy').click();
  await app.tab('Terminal').click();
  await stop('run-destroyed', app.button('Delete recording'));
  await app.button('Delete recording').click();
  await stop('run-delete', 'gone for good');
});
