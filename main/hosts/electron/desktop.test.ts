import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MessageChannel } from 'node:worker_threads';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { COMMANDS } from '../../../app/contract/commands.ts';
import { CONNECT_CHANNEL } from '../../../app/contract/desktop.ts';
import {
  CLEAN,
  answerWith,
  menuItem,
  menuItems,
  newDesk,
  pretend,
  start,
} from '../../../e2e/support/fake-desktop.ts';
import * as electron from '../../../e2e/support/fake-electron.ts';
import { isPrevented } from '../../../e2e/support/fake-electron.ts';
import { findHome } from '../../store/home.ts';
import { APP_ID, startDesktop } from './desktop.ts';
import { adoptShellEnvironment } from './environment.ts';

vi.mock('electron', () => import('../../../e2e/support/fake-electron.ts'));
vi.mock('./environment.ts', () => ({ adoptShellEnvironment: vi.fn(async () => {}) }));

describe('hardening', () => {
  test('the page is sandboxed, and can neither navigate nor open anything', async () => {
    const { window, webContents } = await start();
    expect(electron.app.enableSandbox).toHaveBeenCalled();
    expect(window.options.webPreferences).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
    });
    for (const name of ['will-navigate', 'will-frame-navigate', 'will-attach-webview'])
      expect(isPrevented(webContents, name)).toBe(true);
    expect(webContents.setWindowOpenHandler.mock.calls[0]![0]()).toEqual({ action: 'deny' });
    expect(isPrevented(electron.session.defaultSession, 'will-download')).toBe(true);
  });

  test('only our page gets a permission, and only the few that it needs', async () => {
    const { webContents } = await start();
    const { setPermissionCheckHandler, setPermissionRequestHandler } = electron.session.defaultSession;
    const [check, ask] = [
      setPermissionCheckHandler.mock.calls[0]![0],
      setPermissionRequestHandler.mock.calls[0]![0],
    ];
    const origins = ['firstboot://app', 'firstboot://app/', 'firstboot://app.example', 'https://app'];
    expect(origins.map((origin) => check(null, 'notifications', origin))).toEqual([true, true, false, false]);
    const answers: boolean[] = [];
    for (const permission of ['notifications', 'media', 'openExternal'])
      ask(webContents, permission, (yes) => answers.push(yes));
    expect(answers).toEqual([true, false, false]);
  });

  test('the protocol serves the page under its policy, and nothing outside its folder', async () => {
    const { desk, webContents } = await start();
    desk.write('secret.js', 'a secret');
    const serve = (url: string) => electron.protocol.handle.mock.calls[0]![1](new Request(url));
    const response = await serve(webContents.getURL());
    expect(await response.text()).toBe('the page');
    expect(response.headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self';(?!.*connect-src)/,
    );
    for (const url of [
      'app/../secret.js',
      'app/..%2fsecret.js',
      'app/assets/..\\..\\secret.js',
      'other/index.html',
    ])
      expect((await serve(`firstboot://${url}`)).status).toBe(404);
  });

  test.each([{ url: 'firstboot://app/' }, null])(
    'the port of the frame %j is closed unanswered',
    async (senderFrame) => {
      await start();
      const channel = new MessageChannel();
      const port = electron.asMainPort(channel.port2);
      electron.ipcMain.emit(CONNECT_CHANNEL, { senderFrame, ports: [port] });
      await once(channel.port1, 'close');
      expect(port.listenerCount('message')).toBe(0);
    },
  );

  test("the preload script passes on no other window's port", async () => {
    const { postToPage } = await start();
    const connected = vi.fn();
    electron.ipcMain.once(CONNECT_CHANNEL, connected);
    postToPage({ source: {}, data: CONNECT_CHANNEL, ports: [] });
    expect(connected).not.toHaveBeenCalled();
  });
});

describe('wiring', () => {
  test('bytes cross the port as bytes', async () => {
    const { desk, api } = await start();
    const bytes = Buffer.from([0x1f, 0x8b, 0xff, 0]);
    const path = join(desk.folder, 'binary');
    await api.files.save({
      project: { files: [{ name: 'a', bytes }] },
      location: { kind: 'file', path },
      overwrite: false,
    });
    expect(await api.files.read({ path, kind: 'user-data' })).toEqual({ name: 'binary', bytes });
  });

  test('an error keeps its code and its words, and a malformed call is refused', async () => {
    const { api } = await start();
    await expect(api.runs.destroy({ id: '../x' })).rejects.toMatchObject({
      code: 'unknown-run',
      message: expect.stringContaining('no run'),
    });
    await expect(api.files.open({ path: 7 as never })).rejects.toMatchObject({
      code: 'usage',
      message: expect.stringContaining('path'),
    });
  });

  test("paths come from the system's dialogs, which start where the last one ended", async () => {
    const { api } = await start();
    electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: ['/work/chosen'] });
    electron.dialog.showSaveDialog.mockResolvedValue({ canceled: true, filePath: '' });
    expect((await api.info()).hasNativeDialogs).toBe(true);
    expect(await api.files.pick({ mode: 'open', title: '' })).toBe('/work/chosen');
    expect(await api.files.pick({ mode: 'save', title: '', suggestion: 'a.yaml' })).toBeNull();
    expect(electron.dialog.showSaveDialog.mock.calls[0]![1]).toMatchObject({
      defaultPath: resolve('/work/a.yaml'),
      properties: expect.arrayContaining(['showOverwriteConfirmation']),
    });
  });

  test('the editor does not wait for the login shell, and what may start a program does', async () => {
    let answerAsShell!: () => void;
    const shell = new Promise<void>((answer) => (answerAsShell = answer));
    const { api } = await start({
      beforeStart: () => vi.mocked(adoptShellEnvironment).mockReturnValue(shell),
    });
    const stopped = vi.fn();
    const stopping = api.runs.stop({ id: 'a1' }).then(stopped);
    await api.draft.load();
    await api.runs.list({ tag: null });
    expect(stopped).not.toHaveBeenCalled();
    answerAsShell();
    await stopping;
  });

  test("on Windows, notifications go out under the installer's id", async () => {
    await start({ platform: 'win32' });
    expect(electron.app.setAppUserModelId).toHaveBeenCalledWith(APP_ID);
    expect(parse(readFileSync('electron-builder.yml', 'utf8')).appId).toBe(APP_ID);
  });

  test('a page that has crashed is reloaded on request, and then gets what was sent meanwhile', async () => {
    const { api, webContents, requests } = await start();
    await api.window.show(CLEAN);
    const boxes = answerWith('Reload');
    webContents.emit('render-process-gone', {}, { reason: 'oom' });
    menuItem('Save').click!();
    await vi.waitFor(() => expect(webContents.reload).toHaveBeenCalled(), 10_000);
    expect([boxes[0]!.message, requests]).toEqual(['The window has stopped (oom)', []]);
    await api.window.show(CLEAN);
    expect(requests).toEqual([{ kind: 'command', id: 'save' }]);
  });
});

describe('menus', () => {
  test('each command has an item, which leaves its keys to the page', async () => {
    const { api, requests } = await start();
    await api.window.show(CLEAN);
    const commands = COMMANDS.filter(({ id }) => id !== 'open-recent');
    for (const { label } of commands) menuItem(label).click!();
    expect(requests).toEqual(commands.map(({ id }) => ({ kind: 'command', id })));
    expect(menuItem('Save')).toMatchObject({ accelerator: 'CmdOrCtrl+S', registerAccelerator: false });
    const keys = menuItems().flatMap(({ accelerator }) => accelerator ?? []);
    expect(keys).toEqual([...new Set(keys)]);
    expect(menuItems().map(({ role }) => role)).toEqual(
      expect.arrayContaining(['paste', 'windowMenu', 'quit']),
    );
  });

  test('they follow what is available, the theme and the recent files, as does the system', async () => {
    const { api, requests, window } = await start({ platform: 'darwin' });
    await api.window.show({
      ...CLEAN,
      path: '/R&D/web.yaml',
      hasUnsavedWork: true,
      unavailable: ['destroy'],
    });
    expect([menuItem('Destroy…').enabled, menuItem('Launch').enabled]).toEqual([false, true]);
    expect(window.state).toMatchObject({ isEdited: true, file: '/R&D/web.yaml' });

    await api.window.remember({
      theme: 'dark',
      recent: [
        { kind: 'file', path: '/R&D/web.yaml' },
        { kind: 'project', path: '/site' },
      ],
    });
    expect([menuItem('Dark Theme').checked, electron.nativeTheme.themeSource]).toEqual([true, 'dark']);
    expect(electron.app.recentDocuments).toEqual(['/R&D/web.yaml', join('/site', 'firstboot.json')]);
    menuItem('/R&&D/web.yaml').click!();
    expect(requests).toEqual([{ kind: 'open-recent', path: '/R&D/web.yaml' }]);

    await api.window.remember({ recent: [] });
    expect([menuItem('Open Recent').enabled, electron.app.recentDocuments]).toEqual([false, []]);
  });

  test('a text field and a selection have a context menu, and nothing else has', async () => {
    const { webContents } = await start();
    for (const place of [{ isEditable: true }, { selectionText: 'a' }, {}])
      webContents.emit('context-menu', {}, place);
    expect(electron.Menu.poppedUp.mock.calls.map(([items]) => items.map(({ role }) => role))).toEqual([
      ['cut', 'copy', 'paste'],
      ['copy'],
    ]);
  });
});

describe('files from the system', () => {
  test('those of the command line and of an early open-file wait for the page', async () => {
    const spaced = resolve('/my files/é.yaml');
    const { api, requests } = await start({
      argv: ['firstboot', '--no-sandbox', 'web.yaml', pathToFileURL(spaced).href],
      beforeReady: () => expect(isPrevented(electron.app, 'open-file', '/early.sh')).toBe(true),
    });
    expect(requests).toEqual([]);
    await api.window.show(CLEAN);
    electron.app.emit('open-file', { preventDefault() {} }, '/late.sh');
    expect(requests).toEqual([
      { kind: 'open', paths: [resolve('web.yaml'), spaced, '/early.sh'] },
      { kind: 'open', paths: ['/late.sh'] },
    ]);
  });

  test('a second instance hands its files to the first, and opens no window', async () => {
    electron.reset();
    pretend({ argv: ['electron', '--inspect=0', '.', 'logs/a.log'], defaultApp: true });
    electron.app.requestSingleInstanceLock.mockReturnValue(false);
    await startDesktop(findHome(newDesk().dataFolder), '');
    expect([electron.app.hasQuit, electron.BrowserWindow.opened]).toEqual([true, []]);
    const [handedOver] = electron.app.requestSingleInstanceLock.mock.calls[0]!;

    const { api, requests, window } = await start();
    await api.window.show(CLEAN);
    window.hide();
    electron.app.emit('second-instance', {}, [], '/elsewhere', handedOver);
    expect(requests).toEqual([{ kind: 'open', paths: [resolve('logs/a.log')] }]);
    expect(window.state.isVisible).toBe(true);
  });
});

describe('the window', () => {
  test('comes back where it was', async () => {
    const { desk, window } = await start();
    expect(window.bounds).toEqual({ x: 0, y: 30, width: 1280, height: 770 });
    window.bounds = { x: 1400, y: 50, width: 1000, height: 700 };
    window.maximize();
    window.close();
    await vi.waitFor(() => expect(electron.app.hasQuit).toBe(true), 10_000);

    const again = (await start({ desk })).window;
    expect([again.bounds, again.isMaximized()]).toEqual([window.bounds, true]);
  });

  test('is brought back from a display that has gone', async () => {
    const desk = newDesk();
    const bounds = { x: -2500, y: -400, width: 2400, height: 700, isMaximized: false };
    desk.write('data/window.json', JSON.stringify({ version: 1, bounds }));
    expect((await start({ desk })).window.bounds).toEqual({ x: 0, y: 30, width: 1280, height: 700 });
  });

  test('opens and closes though the data folder is of no use', async () => {
    const desk = newDesk();
    desk.write('data', 'a file in its place');
    const { api, window } = await start({ desk });
    expect((await api.info()).preferences.theme).toBe('system');
    window.close();
    await vi.waitFor(() => expect(electron.app.hasQuit).toBe(true), 10_000);
  });
});
