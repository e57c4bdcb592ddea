import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/message-port';
import type { ContractRouterClient } from '@orpc/contract';
import { afterAll, describe, expect, test, vi } from 'vitest';
import type { contract } from '../../../app/contract/api.ts';
import { CONNECT_CHANNEL } from '../../../app/contract/desktop.ts';
import type { DesktopBridge } from '../../../app/contract/desktop.ts';
import * as electron from '../../../e2e/support/fake-electron.ts';
import { findHome } from '../../store/home.ts';
import { writeLedgerEntry } from '../../store/ledger.ts';
import { RPC_OPTIONS } from '../../workbench/router.ts';
import { startDesktop } from './desktop.ts';

vi.mock('electron', () => import('../../../e2e/support/fake-electron.ts'));

const folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
const home = findHome(join(folder, 'data'));
mkdirSync(join(folder, 'pages'));
writeFileSync(join(folder, 'pages/index.html'), 'the page');
writeFileSync(join(folder, 'secret.js'), 'a secret');
await startDesktop(home, join(folder, 'pages'));
const window = electron.BrowserWindow.opened[0]!;
const { webContents } = window;

let onPageMessage!: (event: object) => void;
const page = {
  addEventListener: (_type: string, listener: typeof onPageMessage) => (onPageMessage = listener),
};
vi.stubGlobal('window', page);
await import('./preload.ts');

const { port1, port2 } = new MessageChannel();
onPageMessage({ source: page, data: CONNECT_CHANNEL, ports: [port2] });
const api: ContractRouterClient<typeof contract> = createORPCClient(
  new RPCLink({ port: port1 as never, ...RPC_OPTIONS }),
);

afterAll(() => {
  port1.close();
  rmSync(folder, { recursive: true });
});

function isPrevented(emitter: { emit(name: string, event: object): unknown }, name: string) {
  const preventDefault = vi.fn();
  emitter.emit(name, { preventDefault });
  return preventDefault.mock.calls.length > 0;
}

describe('hardening', () => {
  test('the page is sandboxed, and can neither navigate nor open anything', () => {
    expect(electron.app.enableSandbox).toHaveBeenCalled();
    expect(window.options.webPreferences).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
    });
    for (const name of ['will-navigate', 'will-frame-navigate', 'will-attach-webview'])
      expect(isPrevented(webContents, name)).toBe(true);
    expect(webContents.setWindowOpenHandler.mock.calls[0]![0]()).toEqual({ action: 'deny' });
  });

  test('only our page gets a permission, and only the few that it needs', () => {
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
      const channel = new MessageChannel();
      const port = electron.asMainPort(channel.port2);
      electron.ipcMain.emit(CONNECT_CHANNEL, { senderFrame, ports: [port] });
      await once(channel.port1, 'close');
      expect(port.listenerCount('message')).toBe(0);
    },
  );

  test("the preload script passes on no other window's port", () => {
    const connected = vi.fn();
    electron.ipcMain.once(CONNECT_CHANNEL, connected);
    onPageMessage({ source: {}, data: CONNECT_CHANNEL, ports: [] });
    expect(connected).not.toHaveBeenCalled();
  });
});

describe('wiring', () => {
  test('bytes cross the port as bytes', async () => {
    const bytes = Buffer.from([0x1f, 0x8b, 0xff, 0]);
    const path = join(folder, 'binary');
    await api.files.save({
      project: { files: [{ name: 'a', bytes }] },
      location: { kind: 'file', path },
      overwrite: false,
    });
    expect(await api.files.read({ path, kind: 'user-data' })).toEqual({ name: 'binary', bytes });
  });

  test('an error keeps its code and its words, and a malformed call is refused', async () => {
    await expect(api.runs.destroy({ id: '../x' })).rejects.toMatchObject({
      code: 'unknown-run',
      message: expect.stringContaining('no run'),
    });
    await expect(api.files.open({ path: 7 as never })).rejects.toMatchObject({
      code: 'usage',
      message: expect.stringContaining('path'),
    });
  });

  test("paths come from the system's dialogs", async () => {
    electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: ['/chosen'] });
    electron.dialog.showSaveDialog.mockResolvedValue({ canceled: true, filePath: '' });
    expect((await api.info()).hasNativeDialogs).toBe(true);
    expect(await api.files.pick({ mode: 'open', title: '' })).toBe('/chosen');
    expect(await api.files.pick({ mode: 'save', title: '' })).toBeNull();
  });

  test('a menu item reaches the page as a bare command', () => {
    const bridge = electron.contextBridge.exposeInMainWorld.mock.calls[0]![1] as DesktopBridge;
    const listener = vi.fn();
    bridge.onCommand(listener);
    const menu = electron.Menu.setApplicationMenu.mock.calls[0]![0] as {
      submenu?: { label?: string; click(): void }[];
    }[];
    menu
      .flatMap(({ submenu = [] }) => submenu)
      .find(({ label }) => label === 'Launch')
      ?.click();
    expect(listener.mock.calls).toEqual([['launch']]);
  });
});

test('closing the window asks about instances, and stays open if one cannot be destroyed', async () => {
  const entry = {
    id: 'a1',
    name: 'web',
    provider: 'unplugged',
    createdAt: '',
    host: null,
    user: null,
    hostKey: null,
  };
  await writeLedgerEntry(home, entry);
  const closeWith = async (button: string) => {
    electron.dialog.showMessageBox
      .mockReset()
      .mockImplementation(async (_window, { buttons }) => ({ response: buttons.indexOf(button) }));
    expect(isPrevented(window, 'close')).toBe(true);
    await vi.waitFor(() => expect(electron.dialog.showMessageBox).toHaveResolved(), 10_000);
  };

  await closeWith('Cancel');
  expect(electron.dialog.showMessageBox.mock.calls[0]![1].detail).toBe('web on unplugged (a1)');
  await closeWith('Destroy and Quit');
  await vi.waitFor(() => expect(electron.dialog.showErrorBox).toHaveBeenCalled(), 10_000);
  expect(window.destroy).not.toHaveBeenCalled();

  await closeWith('Leave Running');
  await vi.waitFor(() => expect(electron.app.quit).toHaveBeenCalled(), 10_000);
  expect(existsSync(join(home.ledger, 'a1.json'))).toBe(true);
});
