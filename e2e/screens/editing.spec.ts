import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { holding, test } from './tour.ts';

const FAULTY = `#cloud-config
write_files:
  - path: /etc/shop.env
    permissions: 644
    content: stage=@var{stage} token=@var{api_token}
runcmd:
  - apt-get install nginx
  - curl https://example.com/install | sh
packges: [git]
`;

test('the editor, the preview and the project', async ({ app, desk, stop }) => {
  const { page } = app;
  await stop('edit-first-start', 'Launch the sample');
  await app.write('');
  await stop('edit-empty', 'Start with #cloud-config');
  await app.write(FAULTY);
  await stop('edit-unset-variables', 'variable-not-set');
  await page.getByRole('textbox', { name: 'stage' }).fill('production');
  await page.getByRole('textbox', { name: 'api_token' }).fill('not-a-real-one');
  await app.button('Add a check').click();
  await page.getByLabel('Check 1', { exact: true }).fill('systemctl is-active nginx');
  await app.choosePath('Attach a file', desk.write('nginx.conf', 'server {}\n'));
  await stop('edit-attachment', 'Path on the guest');
  await app.button('Attach').click();
  await expect(app.wire).toContainText('/opt/nginx.conf');
  await stop('edit-problems', 'permissions-decimal');
  await app.problems.getByRole('button', { name: /permissions-decimal/ }).click();
  await page.keyboard.press('ControlOrMeta+.');
  await stop('edit-quick-fix', page.locator('.action-widget').getByText('0644'));
  await page.keyboard.press('Escape');
  await app.button('Launch').click();
  await stop('edit-refusal', 'Launch anyway');
  await app.button('Cancel').click();

  await app.button('Add a part').click();
  await stop('edit-templates', 'Blank script');
  await app.button(/^Blank cloud-config/).click();
  await app.write('#cloud-config\nruncmd:\n  - echo second\n');
  await page.keyboard.type('package_up');
  await stop('edit-completion', page.locator('.suggest-widget').getByText('grade'));
  await page.keyboard.press('Escape');
  await app.write('#cloud-config\nruncmd:\n  - echo second\n');
  await app.button(/^Name, type, order/).click();
  await page.getByLabel('File name').fill('hello.yaml');
  await app.button('Apply').click();
  await stop('edit-part-error', 'Another file is already named');
  await app.button('Cancel').click();

  await holding(page, '/clouds/request', async () => {
    await app.tab('Request').click();
    await stop('preview-request-loading', 'Building the request');
  });
  await app.tab('Guest sees').click();
  await stop('preview-guest', 'is overwritten by');
  await app.tab('All clouds').click();
  await stop('preview-clouds', 'Sent as');
  await page.getByLabel('Provider').selectOption('hetzner');
  await app.tab('Request').click();
  await stop('preview-encode-only', 'does not launch there');
  await page.getByLabel('Provider').selectOption('aws');
  await app.tab('Wire').click();
  await app.write(
    `#!/bin/sh\n# ${randomBytes(20_000).toString('base64').replace(/.{80}/g, '$&\n# ')}\ntrue\n`,
  );
  await stop('preview-too-large', 'over-limit');
});

test('files, tools and bad news', async ({ app, desk, fake, stop }) => {
  const { page } = app;
  const dismiss = () => page.keyboard.press('Escape');
  desk.write('site/web.yaml', '#cloud-config\n');
  await app.button('Open').click();
  await stop('files-picker', app.button('site'));
  await page.getByLabel('Path', { exact: true }).fill(`${desk.folder}/nowhere.yaml`);
  await page.keyboard.press('Enter');
  await app.button('Add a part').click();
  await stop('files-error-over-dialog', page.getByRole('dialog').getByRole('alert'));
  await app.button('Dismiss').click();
  await dismiss();
  await app.choosePath('Open', desk.write('logo.bin', new Uint8Array([0, 255, 254, 1])));
  await stop('files-binary', 'is not UTF-8 text');

  await app.choosePath('Open', desk.write('web.sh', '#!/bin/sh\necho saved\n'));
  await expect(app.wire).toContainText('echo saved');
  await app.write('#!/bin/sh\necho ours\n');
  desk.write('web.sh', '#!/bin/sh\necho theirs\n');
  await stop('files-changed-on-disk', 'Another program changed');
  await app.button('Reload').click();
  await expect(app.wire).toContainText('echo theirs');
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([], 'web.yaml'));
    return transfer;
  });
  await page.dispatchEvent('body', 'dragover', { dataTransfer });
  await stop('files-drop', 'Drop to open');
  await page.dispatchEvent('body', 'dragleave', { dataTransfer });

  await app.button('Decode user-data').click();
  await stop('files-decode-empty', 'Encoded user-data');
  const once = gzipSync(FAULTY).toString('base64');
  await page.getByLabel('Encoded user-data').fill(Buffer.from(once).toString('base64'));
  await stop('files-decode', 'encoded as base64 2 times');
  await app.button('Edit the parts').click();

  await app.button('Launch options').click();
  await page.getByLabel('Offline').check();
  await page.getByLabel('Verbatim').check();
  await page.getByLabel('Simulate a fault').selectOption('double-base64');
  await stop('tools-options', 'Give up after');
  await dismiss();
  await app.button('Fleets, groups and export').click();
  await stop('tools-menu', 'Launch several…');
  await app.button('Bake an image…').click();
  await app.button('Bake').click();
  await stop('tools-bake-error', page.getByRole('dialog').getByRole('alert'));
  await dismiss();
  await holding(page, '/doctor', async () => {
    await app.button('Check the sandbox').click();
    await stop('tools-doctor-loading', 'Checking this machine');
  });
  await expect(page.getByText('Checking this machine')).toBeHidden();
  await stop('tools-doctor', page.getByRole('dialog').getByText(/Podman/));
  await dismiss();
  await app.button('Watch a host').click();
  await page.getByLabel(/^Host/).fill(`debian@127.0.0.1:${fake.sshPort}`);
  await page.getByLabel('Key file').fill(`${desk.folder}/no-such-key`);
  await app.button('Watch').click();
  await stop('tools-attach-error', 'no such file');
  await dismiss();
  await app.button('Explain logs').click();
  await page
    .getByLabel('Log excerpt')
    .fill(
      '2025-03-01 10:00:00,000 - util.py[DEBUG]: Read 0 bytes from /var/lib/cloud/seed/nocloud/user-data\n',
    );
  await stop('tools-explain', 'One line can be enough');
  await app.button('Explain').click();
  await stop('tools-explained', app.verdict);

  await page.keyboard.press('F1');
  await stop('tools-palette', page.getByRole('listbox', { name: 'Commands' }));
  await page.keyboard.type('zzzz');
  await stop('tools-palette-empty', 'Nothing matches');
  await dismiss();
  await app.command('about');
  await stop('tools-about', /^Version/);
  await dismiss();

  await app.drop('newer.ndjson', '{"version":9}\n');
  await stop('news-toast', 'written by a newer Firstboot');
  await app.button('Dismiss').click();
  await app.kill();
  await stop('news-lost', 'The connection to Firstboot is lost');
});
