import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { SECRET_CONFIG, lessonEvents, plantedEvents, toLines } from '../support/recordings.ts';
import { holding, inspect, test } from './tour.ts';

test('lessons, replay and presenter mode', async ({ app, desk, stop }) => {
  const { page } = app;
  await holding(page, '/lessons/list', async () => {
    await app.button('Lessons').click();
    await stop('teach-lessons-loading', 'Reading the lessons');
  });
  await stop('teach-lessons', 'The empty variable');
  await page.getByRole('button', { name: 'The failure that says' }).click();
  await app.button('Hint').click();
  await stop('teach-lesson', 'Hint:');
  await app.button("Play the lesson's recording").click();
  await page.getByLabel('Jump to').selectOption({ label: 'Error: command-failed at shop.yaml:9' });
  await stop('teach-replay', app.log.locator('[aria-current=true]'));
  await page.keyboard.press('F9');
  await expect(page.getByTestId('caption')).toBeVisible();
  await page.getByLabel('Jump to').selectOption({ label: 'Failed' });
  await stop('teach-presenting', app.verdict);
  await app.button('Leave the lesson').click();
  await app.button('Close the recording').click();
  await app.choosePath('Open', desk.write('secret.yaml', SECRET_CONFIG));
  await stop('teach-presenting-secret', page.getByTestId('masked-part'));
  await app.button(/^Watch a host./).click();
  await page.getByLabel(/^Host/).fill('admin@203.0.113.77');
  await stop('teach-presenting-dialog', 'Key file');
  await expect(page.getByLabel(/^Host/)).toHaveCSS('-webkit-text-security', 'disc');
  await app.button('Show the fields').click();
  await expect(page.getByLabel(/^Host/)).toHaveCSS('-webkit-text-security', 'none');
});

test('the history, comparing and sharing', async ({ app, desk, stop, context }) => {
  const { page } = app;
  desk.write('data/runs/planted.ndjson', toLines(plantedEvents()));
  for (const id of ['1-boot-stages', '4-dropped', '6-gzip-through-a-string'])
    desk.write(
      `data/runs/${id}.ndjson`,
      toLines(lessonEvents(id).map((event, index) => (index ? event : { ...event, id }))),
    );
  const runs = page.getByRole('region', { name: 'Runs' }).getByRole('listitem');
  await expect(runs).toHaveCount(4);
  await stop('history-none-chosen', 'Launch it, and watch it boot');
  await holding(page, '/runs/follow', async () => {
    await runs.filter({ hasText: 'Not delivered' }).first().click();
    await stop('history-loading', 'Opening the run');
  });
  await app.tab('Causes').click();
  await stop('history-not-delivered', app.verdict);
  await runs.filter({ hasText: 'shop.yaml' }).click();
  await holding(page, '/history/compare', async () => {
    await app.button('Compare with another run').click();
    await stop('history-compare-loading', 'Comparing');
  });
  await stop('history-compare', page.getByRole('table', { name: 'Module times' }));
  await app.button('Close').click();
  await app.button('Share').click();
  await stop('history-share', 'What will be hidden');

  const path = join(desk.folder, 'report.html');
  await app.choosePath('Export…', path);
  await expect(page.getByRole('dialog')).toHaveCount(0);
  const report = await context.newPage();
  await report.goto(pathToFileURL(path).href);
  await inspect(report, 'history-report');
});
