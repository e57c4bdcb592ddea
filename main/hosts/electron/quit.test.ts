import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { settingsSchema } from '../../../app/contract/documents.ts';
import type { Document } from '../../../app/contract/documents.ts';
import { CLEAN, answerWith, start } from '../../../e2e/support/fake-desktop.ts';
import { app, dialog } from '../../../e2e/support/fake-electron.ts';
import { writeLedgerEntry } from '../../store/ledger.ts';
import { loadDraft } from '../../workbench/draft.ts';

vi.mock('electron', () => import('../../../e2e/support/fake-electron.ts'));
vi.mock('./environment.ts', () => ({ adoptShellEnvironment: async () => {} }));

const INSTANCE = {
  id: 'a1',
  name: 'web',
  provider: 'unplugged',
  createdAt: '',
  host: null,
  user: null,
  hostKey: null,
};

const until = (check: () => unknown) => vi.waitFor(() => expect(check()).toBeTruthy(), 10_000);

/** Quits, and waits until each answer has been given and acted on as far as a Cancel goes. */
async function quitWith(...answers: string[]) {
  const boxes = answerWith(...answers);
  app.quit();
  await until(() => boxes.length === answers.length);
  await new Promise(setImmediate);
  return boxes;
}

async function startWithChanges(hasFile = true) {
  const started = await start();
  const { desk, home, api } = started;
  const { project, location } = (await api.files.open({ path: desk.write('web.yaml', 'saved') })) as Document;
  await api.draft.save({
    project: { ...project, files: [{ name: 'web.yaml', bytes: Buffer.from('changed') }] },
    location: hasFile ? location : null,
    isDirty: true,
    settings: settingsSchema.parse({ provider: 'aws' }),
  });
  await api.window.show({ ...CLEAN, hasUnsavedWork: true });
  const draft = async () => {
    const { project: kept, isDirty, settings } = (await loadDraft(home)).draft!;
    return [Buffer.from(kept.files[0]!.bytes).toString(), isDirty, settings.provider];
  };
  return { ...started, draft };
}

test('quitting asks about instances, and stays open if one cannot be destroyed', async () => {
  const { home, window } = await start();
  await writeLedgerEntry(home, INSTANCE);
  expect((await quitWith('Cancel'))[0]!.detail).toBe('web on unplugged (a1)');
  await quitWith('Destroy and Quit');
  await until(() => dialog.showErrorBox.mock.calls.length);
  expect(window.isDestroyed()).toBe(false);

  await quitWith('Leave Running');
  await until(() => app.hasQuit);
  expect(existsSync(join(home.ledger, 'a1.json'))).toBe(true);
});

test('Save leaves it to the page to save and to quit again', async () => {
  const { api, requests, window } = await startWithChanges();
  expect((await quitWith('Save'))[0]!.message).toBe('Save your changes to web.yaml?');
  expect([requests, window.isDestroyed()]).toEqual([[{ kind: 'save-and-quit' }], false]);
  await api.window.show(CLEAN);
  await api.window.quit();
  await until(() => app.hasQuit);
});

test.each([
  [true, 'saved'],
  [false, expect.stringMatching(/^#cloud-config/)],
])("after Don't Save, the changes do not come back (with a file: %s)", async (hasFile, text) => {
  const { draft } = await startWithChanges(hasFile);
  await quitWith("Don't Save");
  await until(() => app.hasQuit);
  expect(await draft()).toEqual([text, false, 'aws']);
});

test('Cancel at either question discards nothing', async () => {
  const { home, draft, window } = await startWithChanges();
  await writeLedgerEntry(home, INSTANCE);
  await quitWith('Cancel');
  await quitWith("Don't Save", 'Cancel');
  expect([window.isDestroyed(), await draft()]).toEqual([false, ['changed', true, 'aws']]);
});

test('a page that has crashed holds nothing up, and its draft stays', async () => {
  const { webContents, draft } = await startWithChanges();
  answerWith('Quit');
  webContents.emit('render-process-gone', {}, { reason: 'crashed' });
  await until(() => app.hasQuit);
  expect(await draft()).toEqual(['changed', true, 'aws']);
});

test('on a Mac, closing only hides the window, and the Dock or a notification brings it back', async () => {
  const { api, window } = await start({ platform: 'darwin' });
  window.close();
  expect(window.state).toMatchObject({ isVisible: false, isDestroyed: false });
  app.emit('activate');
  expect(window.state.isVisible).toBe(true);
  window.close();
  await api.window.reveal();
  expect(window.state.isVisible).toBe(true);
  app.quit();
  await until(() => app.hasQuit);
});
