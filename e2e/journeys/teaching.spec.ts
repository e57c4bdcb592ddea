import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import {
  HOSTILE,
  PLANTED,
  SECRET_CONFIG,
  SECRET_MIME,
  leaksIn,
  lessonEvents,
  plantedEvents,
  toLines,
} from '../support/recordings.ts';
import { test } from '../support/window.ts';

/** The markup with its attributes, the text that it joins up to, and what the fields hold. */
async function leaksOnPage(page: Page): Promise<string[]> {
  const content = await page.evaluate(() => {
    const values = [...document.querySelectorAll<HTMLInputElement>('input, textarea')].map(
      ({ value }) => value,
    );
    return [document.documentElement.outerHTML, document.body.textContent, ...values].join('\n');
  });
  return leaksIn(content.replaceAll('\u00a0', ' '));
}

test('a newcomer plays a recording, winds it, and then meets the goal of its lesson', async ({
  app,
  desk,
}) => {
  const { page } = app;
  const run = page.getByRole('region', { name: 'Run', exact: true });
  await expect(run.getByRole('button')).toHaveText([
    /^Launch the sample/,
    /^Play a recording/,
    /^Watch a host/,
  ]);
  await run.getByRole('button', { name: 'Play a recording' }).click();
  await page.getByRole('button', { name: 'The failure that says' }).click();
  await page.getByLabel('Speed').selectOption('16');
  await expect(app.verdict).toContainText('Failed');
  await expect(page.getByRole('group', { name: 'Replay' })).toContainText('Recording');
  await expect(app.editor).toContainText('failed here');
  await expect(run.getByRole('button', { name: /Destroy|relaunch|Delete|Resume/ })).toHaveCount(0);
  await expect(app.tab('Terminal')).toHaveCount(0);

  await page.getByLabel('Position').fill('0');
  await expect(page.getByTestId('waiting')).toBeVisible();
  await expect(app.log).toHaveCount(0);
  await page.getByLabel('Jump to').selectOption({ label: 'Error: command-failed at shop.yaml:9' });
  await expect(app.log.locator('[aria-current=true]')).toContainText('cannot stat');
  await app.drop('newer.ndjson', '{"version":9}\n');
  await expect(page.locator('.toasts')).toContainText('newer.ndjson was written by a newer Firstboot');
  await app.button('Dismiss').click();
  expect(readdirSync(desk.dataFolder)).not.toContain('runs');

  await app.button('Lessons').click();
  await page.getByRole('button', { name: 'The empty variable' }).click();
  await app.button('Hint').click();
  await expect(page.getByRole('region', { name: 'Lesson' })).toContainText('Look at the Wire tab');
  await app.write('#cloud-config\nruncmd:\n  - echo stage=@var{stage} >/etc/shop.env\n');
  await expect(app.wire).toContainText('echo stage=production');
  await app.button('Boot and check').click();
  await expect(page.getByTestId('goal')).toContainText('Goal met');
});

test('presenter mode keeps every planted secret off the page', async ({ app, desk }) => {
  const { page } = app;
  desk.write('data/runs/planted.ndjson', toLines(plantedEvents()));
  desk.write('site/a.yaml', SECRET_CONFIG.replace(PLANTED.variable, '@var{licence}'));
  desk.write('site/b.mime', SECRET_MIME);
  const manifest = {
    version: 1,
    parts: [{ file: 'a.yaml' }, { file: 'b.mime' }],
    variables: { licence: PLANTED.variable },
  };
  await app.choosePath('Open', desk.write('site/firstboot.json', JSON.stringify(manifest)));
  await app.button('Keep licence secret').click();
  await app.button('Save').click();
  await expect
    .poll(() => readFileSync(join(desk.folder, 'site/firstboot.json'), 'utf8'))
    .toMatch(/"secrets": \[\s*"licence"/);
  const openRun = () =>
    page.getByRole('region', { name: 'Runs' }).getByRole('button', { name: 'shop.yaml' }).click();
  await openRun();
  await app.tab('Causes').click();
  await expect.poll(() => leaksOnPage(page)).toEqual(Object.keys(PLANTED));

  await page.keyboard.press('F9');
  await expect(page.getByTestId('caption')).toContainText('its set-up did not work');
  const stops = [
    ['a.yaml', page.getByTestId('masked-part'), 'password: ****'],
    ['b.mime', page.getByTestId('masked-part'), '--PARTS'],
    ['Wire', app.wire, 'multipart/mixed'],
    ['Request', page.getByTestId('request'), '"userData"'],
    ['Guest sees', page.getByTestId('merged'), 'register ****'],
    ['Causes', page.getByRole('list', { name: 'Causes' }), 'login ****'],
    ['Output', app.log, 'api_key=****'],
  ] as const;
  for (const [tab, pane, text] of stops) {
    await app.tab(tab).click();
    await expect(pane).toContainText(text);
    expect(await leaksOnPage(page), tab).toEqual([]);
  }
  await expect(app.tab('Terminal')).toHaveCount(0);

  await page.reload();
  await openRun();
  await app.button('Replay').click();
  await page.getByLabel('Jump to').selectOption({ label: 'Failed' });
  await expect(app.log).toContainText('api_key=****');
  expect(await leaksOnPage(page)).toEqual([]);

  await page.keyboard.press('F9');
  await expect(app.log).toContainText(PLANTED.onlyInLog);
  await expect(app.editor).toContainText(PLANTED.password);
});

test('runs are compared, shared as a page that opens offline, and deleted', async ({
  app,
  desk,
  context,
}) => {
  const { page } = app;
  desk.write('data/runs/planted.ndjson', toLines(plantedEvents()));
  desk.write(
    'data/runs/other.ndjson',
    toLines(lessonEvents('4-dropped').map((event, index) => (index ? event : { ...event, id: 'other' }))),
  );
  const runs = page.getByRole('region', { name: 'Runs' });
  await expect(runs.getByRole('listitem')).toHaveCount(2);
  await runs.getByRole('button', { name: 'shop.yaml' }).click();
  await app.button('Compare with another run').click();
  await expect(page.getByRole('region', { name: 'The other run' })).toContainText('Not delivered');
  await expect(page.getByRole('region', { name: 'Changes in' })).toContainText('-runcmd:');
  await expect(page.getByRole('table', { name: 'Module times' })).toContainText('ssh');
  await app.button('Close').click();

  await app.button('Share').click();
  await expect(page.getByRole('list', { name: 'Hidden' })).toContainText('password: ****');
  const path = join(desk.folder, 'report.html');
  await app.choosePath('Export…', path);
  await expect(page.getByText(`Saved ${path}`)).toBeVisible();

  const report = await context.newPage();
  const requests: string[] = [];
  report.on('request', (request) => requests.push(request.url()));
  await report.goto(pathToFileURL(path).href);
  await expect(report).toHaveTitle('Failed: shop.yaml');
  await expect(report.getByRole('region', { name: 'Timeline' })).toContainText('final stage');
  await expect(report.getByRole('region', { name: 'Logs' })).toContainText(HOSTILE);
  await expect(report.locator('script, img')).toHaveCount(0);
  await report.getByRole('link', { name: 'Show in the log' }).click();
  await expect(report.locator(':target')).toContainText('cannot stat');
  expect(await leaksOnPage(report)).toEqual([]);
  expect(requests).toEqual([pathToFileURL(path).href]);
  await report.close();

  await app.button('Delete the history').click();
  await app.button('Delete').click();
  await expect(runs.getByRole('listitem')).toHaveCount(0);
  expect(readdirSync(join(desk.dataFolder, 'runs'))).toEqual([]);
});
