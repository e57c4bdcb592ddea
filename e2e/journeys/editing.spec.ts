import { createHash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../support/window.ts';

test('the preview follows the typing, and is what `encode` prints', async ({ app, desk }) => {
  await app.page.getByLabel('Provider').selectOption('aws');
  await app.write('#!/bin/sh\necho ');
  await app.page.keyboard.type('grüezi');

  desk.write('same.sh', '#!/bin/sh\necho grüezi');
  const { stdout } = await desk.run(['encode', 'same.sh', '--provider=aws']);
  await expect(app.wire).toHaveText(stdout);
  await expect(app.page.getByTestId('wire-hash')).toHaveText(
    createHash('sha256').update(stdout).digest('hex'),
  );
  await expect(app.page.getByTestId('size')).toContainText('22 of 16,384 B');
  await expect(app.page.getByRole('list', { name: 'Steps from source to wire' })).toHaveText(
    /Source 22 B.*base64 32 B.*UserData/,
  );
});

test('too much for one cloud is said in the preview, the problems and the comparison', async ({ app }) => {
  const noise = randomBytes(20_000).toString('base64').replace(/.{80}/g, '$&\n# ');
  await app.write(`#!/bin/sh\n# ${noise}\ntrue\n`);
  await app.page.getByLabel('Provider').selectOption('aws');
  await expect(app.page.getByRole('region', { name: 'Preview' }).getByRole('alert')).toContainText(
    /after compression, and AWS EC2 takes 16,384 B. Largest: hello.yaml/,
  );
  await expect(app.problems).toContainText('over-limit');

  await app.tab('All clouds').click();
  await expect(app.page.getByRole('row', { name: /DigitalOcean/ }).getByRole('img')).toHaveAccessibleName(
    'Fits',
  );
  await expect(app.page.getByRole('row', { name: /Vultr/ })).toContainText('limit unknown');
});

test('a finding is marked on its line, and its fix can be applied and undone', async ({ app }) => {
  await app.write('#cloud-config\nwrite_files:\n  - path: /etc/a\n    permissions: 644\n');
  await expect(app.problems).toContainText('hello.yaml:4 · permissions-decimal');
  await expect(app.page.locator('.squiggly-error')).toHaveCount(1);

  await app.button(/^Fix: /).click();
  await expect(app.problems).toContainText('No problems');
  await expect(app.wire).toContainText(/permissions: ['"]0644['"]/);

  await app.editor.click();
  await app.page.keyboard.press('ControlOrMeta+Z');
  await expect(app.problems).toContainText('permissions-decimal');

  await app.problems.getByRole('button', { name: /permissions-decimal/ }).click();
  await app.page.keyboard.press('ControlOrMeta+.');
  await expect(app.page.locator('.action-widget').first()).toContainText('0644');
  await app.page.keyboard.press('Enter');
  await expect(app.problems).toContainText('No problems');
});

test('keys and values are completed and explained', async ({ app }) => {
  await app.write('#cloud-config\nruncmd: [ls]\n');
  await app.editor.getByText('runcmd').hover();
  await expect(app.page.locator('.monaco-hover:not(.hidden)').first()).toContainText('Module: runcmd');

  await app.page.keyboard.type('package_upg');
  await expect(app.page.locator('.suggest-widget')).toContainText('package_upgrade');
  await app.page.keyboard.press('Tab');
  await expect(app.wire).toContainText('package_upgrade:');

  await app.write('#cloud-config\npower_state:\n  mode:');
  await app.page.keyboard.type(' reb');
  await expect(app.page.locator('.suggest-widget.visible')).toContainText('reboot');
});

test('a draft survives a crash, settings included', async ({ app, desk }) => {
  await app.page.getByLabel('Provider').selectOption('hetzner');
  await app.write('#!/bin/sh\necho "not saved ✓"\n');
  await expect
    .poll(() => readFile(join(desk.dataFolder, 'draft.json'), 'utf8').catch(() => ''))
    .toContain(Buffer.from('#!/bin/sh\necho "not saved ✓"\n').toString('base64'));
  await app.kill();

  await app.start();
  await expect(app.editor).toContainText('not saved ✓');
  await expect(app.page.getByLabel('Provider')).toHaveValue('hetzner');
});

test('unsaved changes are not replaced without a question', async ({ app }) => {
  await app.write('#!/bin/sh\necho mine\n');
  await app.button('New').click();
  await app.button(/^nginx/).click();
  await app.button('Cancel').click();
  await expect(app.wire).toContainText('echo mine');

  await app.button('New').click();
  await app.button(/^nginx/).click();
  await app.button('Discard').click();
  await expect(app.tab('nginx.yaml')).toBeVisible();
});
