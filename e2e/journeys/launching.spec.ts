import { join } from 'node:path';
import { expect } from '@playwright/test';
import { podman } from '../../main/providers/sandbox/podman.ts';
import type { Desk } from '../support/cli.ts';
import { Relay } from '../support/relay.ts';
import { test } from '../support/window.ts';

async function instances(desk: Desk): Promise<string[]> {
  return (await desk.json(['list'])).json.runs.map(({ id }: { id: string }) => id);
}

test('ready comes only after a slow script has ended, and its output shows while it runs', async ({
  app,
  desk,
}) => {
  // The gate keeps the script running for as long as a busy machine needs to show its output.
  await app.write(
    '#!/bin/sh\necho "at work"\nuntil test -e /var/tmp/gate; do sleep 0.1; done\nsleep 5\necho done >/var/tmp/result\n',
  );
  await app.launch();
  await expect(app.log).toContainText('at work');
  await expect(app.page.getByTestId('waiting')).toContainText(/Waiting for cloud-init .*s .*final stage/);

  // The terminal shares the watcher's connection.
  await app.tab('Terminal').click();
  await expect(app.page.locator('.xterm')).toContainText('debian@');
  await app.page.keyboard.type('touch /var/tmp/gate; echo "$((6 * 7)) sessions"\n');
  await expect(app.page.locator('.xterm')).toContainText('42 sessions');
  await expect(app.verdict).toHaveCount(0);

  await expect(app.verdict).toContainText(/^Ready.*byte for byte/);
  const [id] = await instances(desk);
  expect(await podman(['exec', `firstboot-${id}`, 'cat', '/var/tmp/result'])).toBe('done');
  expect(
    await podman(['exec', `firstboot-${id}`, 'journalctl', '--unit=ssh', '--grep=Accepted', '--output=cat']),
  ).not.toContain('\n');
  await app.page.keyboard.type('cat /var/tmp/result | tr a-z A-Z\n');
  await expect(app.page.locator('.xterm')).toContainText('DONE');

  await app.button('Destroy').click();
  await expect(app.page.getByText('sandbox: destroyed')).toBeVisible();
  expect(await instances(desk)).toEqual([]);
});

test('the line that failed is marked, linked with the log both ways, fixed and relaunched', async ({
  app,
  desk,
}) => {
  const script = '#cloud-config\nruncmd:\n  - echo one\n  - cp /etc/missing /tmp/\n  - seq 200\n';
  await app.write(script);
  await app.launch();
  await expect(app.verdict).toContainText(/^Degraded.*hello.yaml:4/);
  const [first] = await instances(desk);
  await expect(app.editor.locator('.view-line', { hasText: 'failed here' })).toContainText('/etc/missing');

  await app.page.locator('.failed-glyph').click();
  const marked = app.log.locator('[aria-current=true]');
  await expect(marked).toContainText("cp: cannot stat '/etc/missing'");
  await marked.getByRole('button', { name: 'hello.yaml:4' }).click();
  await expect(app.page.locator('.active-line-number')).toHaveText('4');

  await app.button('Fix and relaunch').click();
  await app.write(script.replace('missing', 'hostname'));
  await expect(app.editor).not.toContainText('failed here');
  await app.button('Relaunch').click();
  await expect(app.verdict).toContainText(/^Ready/);
  await expect.poll(() => instances(desk)).toEqual([expect.not.stringContaining(first as string)]);
});

test('empty user-data and lint errors are refused unless the user insists', async ({ app, desk }) => {
  await app.write('');
  await app.launch();
  await expect(app.page.getByRole('dialog')).toContainText('A variable that rendered to nothing');
  await app.button('Cancel').click();

  await app.write('# cloud-config\nruncmd: [echo hello]\n');
  await app.page.keyboard.press('ControlOrMeta+Enter');
  await expect(app.page.getByRole('dialog')).toContainText('header-misspelt');
  expect(await instances(desk)).toEqual([]);
  await app.button('Launch anyway').click();
  await expect(app.verdict).toContainText(/^Failed/);

  // Here lint knows the fix, so one click is enough.
  await app.button('Fix and relaunch').click();
  await expect(app.verdict).toContainText(/^Ready/);
});

test('a simulated fault is labelled, and what the guest got can be opened', async ({ app }) => {
  await app.write('#!/bin/sh\necho hello\n');
  await app.launch(() => app.page.getByLabel('Simulate a fault').selectOption('double-base64'));
  await expect(app.verdict).toContainText(/^Not delivered.*encoded once too often/);
  await expect(app.page.getByText('simulated: double-base64')).toBeVisible();

  await app.tab('Causes').click();
  await app.button('Open in the editor').last().click();
  await app.button('Discard').click();
  await expect(app.editor).toContainText(Buffer.from('#!/bin/sh\necho hello\n').toString('base64'));
});

test('an instance is watched again after a crash, and can be stopped, resumed and destroyed', async ({
  app,
  desk,
}) => {
  await app.write('#!/bin/sh\necho waiting\nsleep 600\n');
  await app.launch();
  await expect(app.log).toContainText('waiting');
  await app.kill();

  await app.start();
  await expect(app.page.getByRole('region', { name: 'Runs' })).toContainText('1 running');
  await app.button('Stop watching').click();
  await expect(app.verdict).toContainText('No verdict');
  await app.button('Resume').click();
  await expect(app.page.getByTestId('waiting')).toContainText('Waiting for cloud-init');
  await expect(app.log).toContainText('waiting');
  await app.button('Destroy').click();
  await expect.poll(() => instances(desk)).toEqual([]);
});

test("the CLI's runs show too, and one that ends in the background is announced", async ({ app, desk }) => {
  await app.page.evaluate(() => {
    document.hasFocus = () => false;
    const shown: string[] = [];
    class Recorder extends EventTarget {
      static permission = 'granted';
      constructor(title: string) {
        super();
        shown.push(title);
      }
    }
    Object.assign(window, { Notification: Recorder, shown });
  });
  desk.write('job.sh', '#!/bin/sh\nsleep 2\ntest -e /nothing\n');
  await desk.run(['launch', 'job.sh', '--offline', '--rm', '--trace']);
  await expect.poll(() => app.page.evaluate('shown')).toEqual(['Failed: job.sh']);

  await app.button(/^job.sh/).click();
  await app.tab('Trace').click();
  await expect(app.page.getByRole('row', { name: /test -e/ })).toHaveText(/^1.*job.sh:3/);
  await app.button('Go to line 3').click();
  await expect(app.editor.locator('.view-line', { hasText: 'failed here' })).toContainText('/nothing');
});

test('a host that something else launched is watched, and its key is pinned', async ({ app, desk }) => {
  desk.write('theirs.sh', '#!/bin/sh\necho "set up elsewhere"\n');
  const { id } = (await desk.json(['launch', 'theirs.sh', '--offline'])).json;
  const relay = await Relay.open(`firstboot-${id}`);
  try {
    await app.button('Watch a host').click();
    await app.page.getByLabel(/^Host/).fill(`debian@127.0.0.1:${relay.port}`);
    await app.page.getByLabel('Key file').fill(join(desk.folder, 'no-such-key'));
    await app.button('Watch').click();
    await expect(app.page.getByRole('dialog').getByRole('alert')).toContainText('no such file');

    await app.page.getByLabel('Key file').fill(join(desk.dataFolder, 'keys', id));
    await app.button('Watch').click();
    await expect(app.verdict).toContainText(/^Ready.*nothing to compare/);
    await app.tab('Causes').click();
    await expect(app.page.getByRole('list', { name: 'Causes' })).toContainText(/SHA256:\S+ is now pinned/);
    await app.button('Open in the editor').click();
    await expect(app.editor).toContainText('set up elsewhere');
  } finally {
    relay.close();
  }
});
