import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { test } from '../support/window.ts';

test('a file keeps its byte order mark and line ends until the user removes them', async ({ app, desk }) => {
  const path = desk.write('windows.yaml', '\ufeff#cloud-config\r\nruncmd:\r\n  - echo a');
  await app.choosePath('Open', path);
  await expect(app.problems).toContainText('byte-order-mark');
  await expect(app.page.getByRole('list', { name: 'Steps from source to wire' })).toContainText(
    'Remove the byte order mark',
  );

  await app.editor.click();
  await app.page.keyboard.press('ControlOrMeta+End');
  await app.page.keyboard.type('b');
  await app.page.keyboard.press('ControlOrMeta+S');
  await expect.poll(() => readFileSync(path, 'utf8')).toBe('\ufeff#cloud-config\r\nruncmd:\r\n  - echo ab');

  await app.button('UTF-8 with BOM').click();
  await app.button('CRLF').click();
  await app.button('Save').click();
  await expect.poll(() => readFileSync(path, 'utf8')).toBe('#cloud-config\nruncmd:\n  - echo ab');
});

test("saving asks before it replaces another program's change", async ({ app, desk }) => {
  const path = desk.write('a.sh', '#!/bin/sh\necho one\n');
  await app.choosePath('Open', path);
  await expect(app.wire).toContainText('echo one');
  await app.write('#!/bin/sh\necho ours\n');
  desk.write('a.sh', '#!/bin/sh\necho theirs\n');
  await app.button('Keep mine').click();
  await app.button('Save').click();
  await expect(app.page.getByRole('dialog')).toContainText(path);
  expect(readFileSync(path, 'utf8')).toContain('theirs');

  await app.button('Replace').click();
  await expect.poll(() => readFileSync(path, 'utf8')).toContain('ours');
});

test('a project is composed in the window, and the CLI encodes it to the same bytes', async ({
  app,
  desk,
}) => {
  await app.write('#cloud-config\nruncmd:\n  - echo @var{greeting}\n');
  await expect(app.problems).toContainText('variable-not-set');
  await app.page.getByRole('textbox', { name: 'greeting' }).fill('first');

  await app.button('Add a part').click();
  await app.button(/^Blank cloud-config/).click();
  await app.write('#cloud-config\nruncmd:\n  - echo second\n');
  await app.tab('Guest sees').click();
  await expect(app.page.getByText(/is overwritten by/)).toHaveText(
    /runcmd at hello.yaml:\d is overwritten by config.yaml:\d/,
  );

  await app.button(/^Name, type, order/).click();
  await app.page
    .getByLabel('Merge rule')
    .last()
    .selectOption({ label: 'Append to lists, and keep earlier values' });
  await app.button('Apply').click();
  await expect(app.page.getByTestId('merged')).toHaveText(/echo first\s+- echo second/);

  await app.choosePath('Attach a file', desk.write('logo.bin', new Uint8Array([0, 255, 254, 1])));
  await app.button('Attach').click();
  await expect(app.page.getByTestId('merged')).toContainText('/opt/logo.bin');

  const folder = join(desk.folder, 'site');
  await app.choosePath('Save as a project', folder);
  await expect.poll(() => existsSync(join(folder, 'firstboot.json'))).toBe(true);
  await app.tab('Wire').click();
  await expect(app.page.getByTestId('wire-hash')).toHaveText(
    (await desk.json(['encode', 'site', '--provider=sandbox'])).json.sha256,
  );

  await app.button(/^Name, type, order/).click();
  await app.page.getByLabel('Order').last().selectOption({ label: 'First' });
  await app.button('Apply').click();
  await expect(app.page.getByRole('tablist', { name: 'Parts' })).toHaveText(/config.yaml.*hello.yaml/);
});

test('what is pasted is decoded, and double encoding is named', async ({ app }) => {
  const once = gzipSync('#!/bin/sh\necho "déjà vu"\n').toString('base64');
  await app.button('Decode user-data').click();
  await app.page.getByLabel('Encoded user-data').fill(Buffer.from(once).toString('base64'));
  await expect(app.page.getByRole('list', { name: 'Layers' })).toHaveText(/base64.*base64.*gzip/);
  await expect(app.page.getByRole('dialog')).toContainText('encoded as base64 2 times');

  await app.button('Edit the parts').click();
  await expect(app.editor).toContainText('déjà vu');
});

test('what is dropped is opened, decoded or explained, by what it is', async ({ app }) => {
  await app.drop('plain.sh', '#!/bin/sh\necho dropped\n');
  await expect(app.wire).toContainText('echo dropped');

  await app.drop('packed', gzipSync('#cloud-config\nlocale: C\n'));
  await app.button('Edit the parts').click();
  await expect(app.editor).toContainText('locale');

  await app.drop('ruined', gzipSync('#cloud-config\nlocale: C\n').toString());
  await expect(app.page.getByRole('dialog')).toContainText('went through a UTF-8 string');
  await expect(app.button('Edit the parts')).toBeDisabled();
  await app.button('Cancel').click();

  const resources = ['web', 'db'].map((name) => ({
    address: `hcloud_server.${name}`,
    type: 'hcloud_server',
    values: { user_data: `#!/bin/sh\necho ${name}\n` },
  }));
  await app.drop(
    'plan.json',
    JSON.stringify({ format_version: '1.2', planned_values: { root_module: { resources } } }),
  );
  await app.button('hcloud_server.db').click();
  await expect(app.wire).toContainText('echo db');

  await app.drop(
    'cloud-init.log',
    '2025-03-01 10:00:00,000 - util.py[DEBUG]: Read 0 bytes from /var/lib/cloud/seed/nocloud/user-data\n',
  );
  await app.button('Explain').click();
  await expect(app.verdict).toContainText('0 bytes');
});
