import { readFileSync, renameSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { sha256 } from '../../app/userdata/bytes.ts';
import { addDesktopBridge, sendRequest, test } from '../support/window.ts';

const script = (...words: string[]) => `#!/bin/sh\n${words.map((word) => `echo ${word}\n`).join('')}`;

test('the palette finds commands and recent files, and the window remembers', async ({ app, desk }) => {
  const [kept, gone] = [desk.write('café.sh', script('kept')), desk.write('gone.sh', script('gone'))];
  await app.choosePath('Open', kept);
  await expect(app.page).toHaveTitle('café.sh – Firstboot');
  await app.choosePath('Open', gone);
  await expect(app.editor).toContainText('gone');

  await test.step('from the editor, by keyboard', async () => {
    const { page } = app;
    const chosen = page.getByRole('listbox').getByRole('option', { selected: true });
    await app.editor.getByText('gone').click();
    await page.keyboard.press('ControlOrMeta+Shift+P');
    await page.getByRole('combobox', { name: 'Command' }).pressSequentially('save');
    await page.keyboard.press('ArrowDown');
    await expect(chosen).toHaveText(/Save As….*S$/);
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().include('.palette').analyze();
    expect(violations).toEqual([]);
    await page.getByRole('combobox', { name: 'Command' }).fill('destroy');
    await page.keyboard.press('Enter');
    await expect(chosen).toContainText('Needs a run with an instance');
    await page.keyboard.press('Escape');
    await expect(page.getByRole('textbox', { name: 'User-data' })).toBeFocused();
    await app.command('toggle line comment');
    await expect(app.wire).toContainText('# echo gone');
    await app.button('Save').click();
    await expect(page).toHaveTitle('gone.sh – Firstboot');
  });

  const background = (selector: string) => expect(app.page.locator(selector).first());
  await test.step("the theme is the system's until one is chosen", async () => {
    await app.page.emulateMedia({ colorScheme: 'dark' });
    await background('.monaco-editor').toHaveCSS('background-color', 'rgb(20, 23, 28)');
    await app.page.emulateMedia({ colorScheme: 'light' });
    await background('.monaco-editor').toHaveCSS('background-color', 'rgb(255, 255, 255)');
    await app.command('dark');
    await background('.monaco-editor').toHaveCSS('background-color', 'rgb(20, 23, 28)');
  });

  const sidebarWidth = async () => Math.round((await app.page.locator('.sidebar').boundingBox())?.width ?? 0);
  const stored = (name: string) => readFile(join(desk.dataFolder, name), 'utf8').then(JSON.parse, () => null);
  await app.page.getByRole('separator', { name: 'Resize the sidebar' }).press('End');
  await expect.poll(() => stored('window.json')).toMatchObject({ theme: 'dark', panes: { sidebar: 420 } });
  await app.page.keyboard.press('ControlOrMeta+B');
  await expect.poll(sidebarWidth).toBe(0);

  await expect
    .poll(() => stored('draft.json'))
    .toMatchObject({ isDirty: false, location: { hashes: { [gone]: sha256(readFileSync(gone)) } } });

  await app.kill();
  await app.start();
  await background('body').toHaveCSS('background-color', 'rgb(20, 23, 28)');
  await expect.poll(sidebarWidth).toBe(420);
  await app.command('reset the panes');
  await expect.poll(sidebarWidth).toBe(240);
  await app.command('cafe');
  await expect(app.editor).toContainText('kept');

  rmSync(gone);
  await app.command('gone.sh');
  await expect(app.page.getByRole('alert').filter({ hasText: 'is no longer there' })).toContainText(gone);
  await expect.poll(async () => (await stored('window.json')).recent).toEqual([{ kind: 'file', path: kept }]);
});

test('the editor follows the disk, and asks when that would lose work', async ({ app, desk }) => {
  const { page } = app;
  const bar = page.getByTestId('disk');
  const path = desk.write('a.sh', script('one', 'last'));
  const replaceByRename = (text: string) => renameSync(desk.write('a.sh.tmp', text), path);
  await app.choosePath('Open', path);
  await expect(app.editor).toContainText('last');
  await app.editor.click();
  await page.keyboard.press('ControlOrMeta+End');

  await test.step('silently, keeping the cursor', async () => {
    replaceByRename(script('two', 'more', 'last'));
    await expect(app.editor).toContainText('more');
    await expect(page).toHaveTitle('a.sh – Firstboot');
    await page.keyboard.insertText('true');
    await expect(page).toHaveTitle('● a.sh – Firstboot');
    await page.keyboard.press('ControlOrMeta+S');
    await expect(page).toHaveTitle('a.sh – Firstboot');
    expect(readFileSync(path, 'utf8')).toBe(`${script('two', 'more', 'last')}true`);
  });

  await test.step('with unsaved changes, which Undo brings back after a reload', async () => {
    await page.keyboard.insertText(' mine');
    replaceByRename(script('theirs'));
    await expect(bar).toContainText('Another program changed a.sh');
    await expect(app.editor).toContainText('mine');
    await app.button('Reload').click();
    await expect(app.editor).toContainText('theirs');
    await expect(bar).toBeHidden();
    await app.command('undo');
    await expect(app.editor).toContainText('mine');
    await app.button('Save').click();
    await expect(page).toHaveTitle('a.sh – Firstboot');
  });

  await test.step('a deleted file is unsaved work', async () => {
    rmSync(path);
    await expect(page).toHaveTitle('● a.sh – Firstboot');
    await app.button('Save it again').click();
    await expect(page).toHaveTitle('a.sh – Firstboot');
    expect(readFileSync(path, 'utf8')).toContain('mine');
  });

  await test.step('a project, through a manifest that is half written', async () => {
    const manifest = (...files: string[]) =>
      JSON.stringify({ version: 1, parts: files.map((file) => ({ file })) });
    desk.write('site/one.sh', script('one'));
    await app.choosePath('Open', desk.write('site/firstboot.json', manifest('one.sh')));
    await expect(page).toHaveTitle('site – Firstboot');
    desk.write('site/firstboot.json', manifest('one.sh', 'two.sh'));
    await expect(bar).toContainText('two.sh');
    desk.write('site/two.sh', script('two'));
    await expect(app.tab('two.sh')).toBeVisible();
    await expect(bar).toBeHidden();
  });
});

test("the desktop's menus edit, and its files open as dropped ones do", async ({ app, desk }, {
  project,
}) => {
  const { page } = app;
  const calls: string[] = [];
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => calls.push(String(payload))));
  if (project.name !== 'electron') await addDesktopBridge(page);
  const path = desk.write('my files/a.sh', script('one'));
  await app.openFromSystem(path);
  await expect(app.editor).toContainText('one');

  await test.step('Edit acts on the editor, or on the field that has the focus', async () => {
    await app.editor.click();
    await app.chooseFromMenu('select-all');
    await expect(page.locator('.monaco-editor .selected-text').first()).toBeVisible();
    await page.keyboard.insertText('#!/bin/true');
    await expect(app.wire).not.toContainText('one');
    await app.chooseFromMenu('undo');
    await expect(app.wire).toContainText('one');
    await app.chooseFromMenu('redo');
    await expect(app.wire).toContainText('true');

    await app.chooseFromMenu('decode');
    await page.getByLabel('Encoded user-data').pressSequentially('x');
    await app.chooseFromMenu('undo');
    await expect(page.getByLabel('Encoded user-data')).toHaveValue('');
    await app.button('Cancel').click();
  });

  await test.step('unsaved work is saved before a project takes its place', async () => {
    desk.write('site/web.sh', script('site'));
    await app.openFromSystem(
      desk.write('site/firstboot.json', '{"version": 1, "parts": [{"file": "web.sh"}]}'),
    );
    await expect(page.getByRole('dialog').getByRole('button', { name: 'Save' })).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(page).toHaveTitle('site – Firstboot');
    expect(readFileSync(path, 'utf8')).toBe('#!/bin/true');
  });

  await app.openFromSystem(desk.write('boot.txt', 'Cloud-init v. 25.1 running\n'));
  await expect(page.getByRole('dialog')).toContainText('boot.txt');
  await app.button('Cancel').click();
  await app.openFromSystem(join(import.meta.dirname, '../formats/v1/lesson/recording.ndjson.gz'));
  await expect(page.getByRole('slider')).toBeVisible();

  // Electron would really quit. Its half of this is in quit.test.ts.
  if (project.name === 'electron') return;
  await test.step('Save, in the question before quitting', async () => {
    await app.write(script('last'));
    await sendRequest(page, { kind: 'save-and-quit' });
    await expect.poll(() => calls.some((call) => call.includes('/window/quit'))).toBe(true);
    expect(readFileSync(join(desk.folder, 'site/web.sh'), 'utf8')).toBe(script('last'));
  });
});
