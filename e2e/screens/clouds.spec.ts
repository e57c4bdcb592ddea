import { expect } from '@playwright/test';
import { podman } from '../../main/providers/sandbox/podman.ts';
import { makesInstance } from '../clouds/desk.ts';
import { holding, test } from './tour.ts';

test.describe(() => {
  test.use({ env: { VULTR_API_KEY: '' } });

  test('from no account to a server on a cloud', async ({ app, fake, stop }) => {
    const { page } = app;
    await app.button('Sweep the clouds').click();
    await stop('cloud-sweep-empty', 'There is no account to look through');
    await app.button('Close').click();
    await page.getByLabel('Provider').selectOption('vultr');
    await app.button('Launch').click();
    await stop('cloud-preset-no-account', 'There is no Vultr account');
    await holding(page, '/accounts/list', async () => {
      await app.button('Accounts…').click();
      await stop('cloud-accounts-loading', 'Looking for accounts');
    });
    await stop('cloud-accounts-empty', 'None was found');
    await app.button('Add an account…').click();
    await page.getByLabel('Account name').fill('work');
    await page.getByLabel('API key').fill('wrong');
    await app.button('Test and add').click();
    await stop('cloud-account-error', 'The credentials are wrong');
    await page.getByLabel('API key').fill(fake.env['VULTR_API_KEY'] ?? '');
    const submissions = await holding(page, '/accounts/add', async () => {
      await page.keyboard.press('Enter');
      await stop('cloud-account-busy', app.button('Test and add').and(page.locator('[aria-disabled]')));
      await page.keyboard.press('Enter');
    });
    expect(submissions).toBe(1);
    await app.button('Test').click();
    await stop('cloud-accounts', 'It works, and is');
    await holding(page, '/clouds/catalog', async () => {
      await app.button('Close').click();
      await stop('cloud-preset-loading', 'Asking what there is');
    });
    await stop('cloud-preset', page.getByLabel('Search for the image'));
    await page.getByText('Network, disk and login').click();
    await page.getByLabel('SSH port').fill(String(fake.sshPort));
    await stop('cloud-preset-network', 'Jump host');
    await app.button('Save').last().click();
    await stop('cloud-consent', 'This costs money');
    await app.button('Agree and launch').click();

    await expect(app.verdict).toContainText(/^Ready/);
    await app.tab('Causes').click();
    await app.tab('Request').click();
    await stop('cloud-ready', page.getByTestId('request'));
    await holding(page, '/clouds/strays', async () => {
      await app.button('Sweep the clouds').click();
      await stop('cloud-sweep-loading', 'Looking through every account');
    });
    await page.getByRole('checkbox').check();
    await stop('cloud-sweep', app.button('Destroy 2 resources'));
    await app.button('Cancel').click();

    fake.intercept = async (call, proceed) => (makesInstance(call) ? fake.refuse('quota', call) : proceed());
    await app.button('Launch').click();
    await stop('cloud-refused', app.verdict.filter({ hasText: 'No verdict' }));
  });
});

test.describe(() => {
  test.use({ cloud: 'google' });

  test('a managed group and its dialogs', async ({ app, desk, fake, stop }) => {
    const { page } = app;
    const dismiss = () => page.keyboard.press('Escape');
    const choose = async (item: string) => {
      await app.button('Fleets, groups and export').click();
      await app.button(item).click();
    };
    await desk.json(['presets', 'save', 'web', '--provider=google', `--ssh-port=${fake.sshPort}`]);
    await page.reload();
    await app.write(
      '#!/bin/sh\nuntil test -e /tmp/go; do sleep 0.2; done\ntest ! -e /tmp/bad || cp /nowhere /tmp\necho done\n',
    );
    await page.getByLabel('Provider').selectOption('google');
    await choose('Create a managed group…');
    await page.getByLabel('How many', { exact: true }).fill('2');
    await app.button('Run a command').click();
    await page.getByLabel('Command of step 1').fill('uptime');
    await app.choosePath('Upload a file…', desk.write('app.conf', 'x'));
    await stop('fleet-create', page.getByLabel('Path of step 2'));
    await app.button('Create').click();
    await app.button('Agree and launch').click();
    await expect(page.getByText('cloud-init: final')).toHaveCount(2, { timeout: 120_000 });
    await stop('fleet-waiting', 'cloud-init: final');
    const [first, second] = fake.guests();
    await podman(['exec', first.container, 'touch', '/tmp/bad', '/tmp/go']);
    await podman(['exec', second.container, 'touch', '/tmp/go']);
    await stop('fleet-verdict', app.verdict);

    await app.button('Steps…').click();
    await stop('fleet-steps', 'Run them');
    await dismiss();
    await app.button('Resize…').click();
    await stop('fleet-resize', 'The cloud chooses which members go');
    await dismiss();
    await page.getByRole('list', { name: 'Members' }).getByRole('button', { name: 'Degraded' }).click();
    await app.tab('Causes').click();
    await stop('fleet-member', 'Show in the log');

    await choose('Groups and templates…');
    await stop('fleet-templates', app.button('Compare'));
    await app.button('Compare').first().click();
    await stop('fleet-diff', / to the editor$/);
    await dismiss();
    await app.button('Template from the editor…').click();
    await stop('fleet-new-template', 'Name of the template');
    await dismiss();
    await app.button('Watch…').first().click();
    await stop('fleet-watch', 'Log in as');
  });
});
