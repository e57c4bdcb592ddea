import { expect } from '@playwright/test';
import { ageLocks, everythingStored, makesInstance, ours, withDecoded } from '../clouds/desk.ts';
import { podman } from '../../main/providers/sandbox/podman.ts';
import { test } from '../support/cloud-window.ts';

test.describe('with no account yet', () => {
  test.use({ env: { VULTR_API_KEY: '' } });

  test('a typed token, a preset, one question, and then one click', async ({ app, desk, fake }) => {
    const token = fake.env['VULTR_API_KEY'] ?? '';
    const received: string[] = [];
    app.page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => received.push(String(payload))),
    );
    await app.page.reload();
    const { page } = app;
    await page.getByLabel('Provider').selectOption('vultr');
    await app.button('Launch').click();
    await expect(page.getByRole('dialog')).toContainText('There is no Vultr account');

    await app.button('Accounts…').click();
    await app.button('Add an account…').click();
    await page.getByLabel('Account name').fill('work');
    await page.getByLabel('API key').fill('wrong');
    await app.button('Test and add').click();
    await expect(page.getByRole('dialog', { name: 'Add an account' })).toContainText(
      'The credentials are wrong',
    );
    await page.getByLabel('API key').fill(token);
    await app.button('Test and add').click();
    await expect(page.getByText('There is no keychain here')).toBeVisible();
    await app.button('Test').click();
    await expect(page.getByText('It works, and is')).toBeVisible();
    await app.button('Close').click();

    await page.getByLabel('Search for the image').fill('debian');
    const image = page.getByLabel('Image', { exact: true }).last();
    await image.selectOption({
      label: await image
        .getByRole('option', { name: /Debian/ })
        .first()
        .innerText(),
    });
    await page.getByText('Network, disk and login').click();
    await page.getByLabel('SSH port').fill(String(fake.sshPort));
    await app.button('Save').last().click();
    await expect(page.getByRole('dialog')).toContainText(
      /Debian[^]*costs about \$0[^]*after 2 hours, but only while Firstboot is running/,
    );
    expect(fake.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
    await app.button('Agree and launch').click();

    await expect(app.verdict).toContainText(/^Ready/);
    await expect(page.getByText('vultr: active, installingbooting')).toBeVisible();
    await expect(page.getByRole('region', { name: 'Run', exact: true })).toContainText(
      /\$0\.00\d so far · 1\d\d min left/,
    );
    await expect(
      app.log.locator('.log-row', { hasText: 'the vendor script ran' }).locator('.log-chip'),
    ).toHaveText('vendor');
    await app.tab('Causes').click();
    await expect(
      page.getByRole('list', { name: 'Chain of custody' }).getByRole('img', { name: 'verified' }),
    ).toHaveCount(4);
    await app.tab('Request').click();
    const [call] = fake.calls.filter(makesInstance);
    const { user_data: sent } = call.body as { user_data: string };
    await expect(page.getByTestId('request')).toContainText(`Bearer ***`);
    await expect(page.getByTestId('request')).toContainText(sent);

    await app.button('Launch').click();
    await expect(page.getByText('2 running')).toBeVisible();
    await expect.poll(() => fake.guests()).toHaveLength(2);
    await app.button('Destroy').click();
    await expect(page.getByText('vultr: destroyed')).toBeVisible();

    await app.button('Sweep the clouds').click();
    await expect(app.button('Destroy 0 resources')).toBeDisabled();
    await page.getByRole('checkbox').check();
    await app.button('Destroy 2 resources').click();
    await expect(page.getByText("Nothing of Firstboot's is in vultr:work")).toBeVisible();
    expect(ours(fake)).toEqual([]);
    expect(withDecoded(received.join('\n')) + everythingStored(desk)).not.toContain(token);
  });
});

test.describe('with a preset from the CLI', () => {
  test.use({ cloud: 'aws' });

  test('after a crash the window resumes by itself, then warns and destroys when time is up', async ({
    app,
    desk,
    fake,
  }) => {
    await desk.json([
      'presets',
      'save',
      'brief',
      '--provider=aws',
      `--ssh-port=${fake.sshPort}`,
      '--ttl=50s',
    ]);
    await app.page.reload();
    await app.write('#!/bin/sh\necho "at work"\nuntil test -e /var/tmp/gate; do sleep 0.1; done\n');
    await app.page.getByLabel('Provider').selectOption('aws');
    await expect(app.page.getByTestId('preset')).toContainText(/us-east-1.*Ubuntu.*\/h50 seconds/);
    await app.button('Launch').click();
    await app.button('Agree and launch').click();
    await expect(app.log).toContainText('at work');

    await app.kill();
    ageLocks(desk);
    app.page.on('dialog', (dialog) => void dialog.accept());
    await podman(['exec', fake.guests()[0]?.container ?? '', 'touch', '/var/tmp/gate']);
    await app.start();
    await expect(app.verdict).toContainText(/^Ready/);
    expect(fake.calls.filter(makesInstance)).toHaveLength(1);

    await expect(app.page.getByText('is destroyed when its time to live ends')).toBeVisible({
      timeout: 50_000,
    });
    await expect(app.page.getByText('aws: destroyed')).toBeVisible();
    expect(ours(fake)).toEqual([]);
  });
});
