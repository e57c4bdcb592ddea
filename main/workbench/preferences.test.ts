import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Desk } from '../../e2e/support/cli.ts';
import { findHome } from '../store/home.ts';
import { PreferenceStore } from './preferences.ts';

const DEFAULTS = { theme: 'system', panes: {}, recent: [], bounds: null };

function folderWith(files: Record<string, string>) {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  for (const [name, content] of Object.entries(files)) desk.write(join('data', name), content);
  const open = () => new PreferenceStore(findHome(desk.dataFolder));
  return { open, text: () => readFileSync(join(desk.dataFolder, 'window.json'), 'utf8') };
}

test('two windows each keep what the other changed', async () => {
  const { open } = folderWith({});
  const [first, second] = [open(), open()];
  await first.change({ theme: 'dark' });
  await second.change({ panes: { sidebar: 300 } });
  expect(await open().read()).toEqual({ ...DEFAULTS, theme: 'dark', panes: { sidebar: 300 } });
});

test.each(['', '{"version": 1, "the', '[]'])(
  'the damaged file %j gives the defaults, and is replaced',
  async (text) => {
    const { open } = folderWith({ 'window.json': text });
    expect(await open().read()).toEqual(DEFAULTS);
    await open().change({ theme: 'light' });
    expect((await open().read()).theme).toBe('light');
  },
);

test('one bad field does not cost the others', async () => {
  const { open } = folderWith({ 'window.json': '{"version": 1, "theme": "dark", "panes": {"run": -4}}' });
  expect(await open().read()).toEqual({ ...DEFAULTS, theme: 'dark' });
});

test("a later release's file is left alone", async () => {
  const { open, text } = folderWith({ 'window.json': '{"version": 2}' });
  await open().change({ theme: 'dark' });
  expect(text()).toBe('{"version": 2}');
});

test('a change that cannot be written still lasts until the end', async () => {
  const store = folderWith({ 'window.json/in-the-way': '' }).open();
  await store.change({ theme: 'dark' });
  expect((await store.read()).theme).toBe('dark');
});
