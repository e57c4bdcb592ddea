import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ours } from '../clouds/desk.ts';
import { test } from '../support/cloud-window.ts';

test.use({ cloud: 'aws' });

test('a group is created, its failures are grouped, and it is updated, compared, resized and destroyed', async ({
  app,
  desk,
  fake,
}) => {
  await desk.json(['presets', 'save', 'web', '--provider=aws', `--ssh-port=${fake.sshPort}`]);
  const { page } = app;
  await page.reload();
  const choose = async (item: string) => {
    await app.button('Fleets, groups and export').click();
    await app.button(item).click();
  };
  await app.write('#!/bin/sh\necho one\ncp /nowhere /tmp\necho two\n');
  await page.getByLabel('Provider').selectOption('aws');
  await choose('Create a managed group…');
  await page.getByLabel('How many', { exact: true }).fill('2');
  await app.button('Run a command').click();
  await page.getByLabel('Command of step 1').fill('echo "from a step"');
  await expect(page.getByRole('dialog')).toContainText('will not get these steps');
  await app.button('Move into the user-data').click();
  await app.button('Create').click();
  await expect(page.getByRole('dialog')).toContainText('a managed group of 2 ×');
  await app.button('Agree and launch').click();

  await expect(app.verdict).toContainText(/^Degraded · 2 degraded/);
  await expect(page.getByRole('list', { name: 'Failures' })).toContainText('2 of 2: hello.yaml:3');
  const members = page.getByRole('list', { name: 'Members' }).getByRole('button');
  await members.first().click();
  await expect(app.log).toContainText('from a step');
  await app.button('Back to the fleet').click();

  await app.tab('hello.yaml').click();
  await app.write('#!/bin/sh\necho one\necho two\n');
  await choose('Groups and templates…');
  await page
    .getByRole('list', { name: 'Templates' })
    .getByRole('listitem')
    .filter({ hasText: 'until' })
    .getByRole('button', { name: 'Compare' })
    .click();
  await expect(page.getByTestId('diff')).toContainText('-cp /nowhere /tmp');
  await app.button('Close').last().click();
  await app.button('Close').click();

  await app.button('Update…').click();
  await app.button('Update the group').click();
  await expect(members.filter({ hasText: 'older user-data' })).toHaveCount(2);
  await app.button('Resize…').click();
  await page.getByLabel('How many').fill('3');
  await app.button('Resize').click();
  await app.button('Agree and launch').click();
  await expect(app.verdict).toContainText('1 ready, 2 degraded');

  await app.choosePath('Export as Terraform…', join(desk.folder, 'main.tf'), 'Fleets, groups and export');
  await expect(page.getByText('main.tf.')).toBeVisible();
  expect(readFileSync(join(desk.folder, 'main.tf'), 'utf8')).toContain('resource "aws_instance"');

  await app.button('Destroy').click();
  await expect(app.button('Delete recording')).toBeVisible();
  expect(ours(fake)).toEqual([]);
});
