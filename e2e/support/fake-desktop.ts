// The Electron host and its preload script on the fake `electron`, with a client where the page would be.
import { join } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/message-port';
import type { ContractRouterClient } from '@orpc/contract';
import { onTestFinished, vi } from 'vitest';
import type { contract } from '../../app/contract/api.ts';
import { CONNECT_CHANNEL } from '../../app/contract/desktop.ts';
import type { DesktopBridge, DesktopRequest } from '../../app/contract/desktop.ts';
import type { Frame } from '../../app/contract/window.ts';
import { startDesktop } from '../../main/hosts/electron/desktop.ts';
import { findHome } from '../../main/store/home.ts';
import { RPC_OPTIONS } from '../../main/workbench/router.ts';
import { Desk } from './cli.ts';
import * as electron from './fake-electron.ts';

export const CLEAN: Frame = { name: 'web.yaml', path: null, hasUnsavedWork: false, unavailable: [] };

let onPageMessage!: (event: object) => void;
const page = {
  addEventListener: (_type: string, listener: typeof onPageMessage) => (onPageMessage = listener),
};
vi.stubGlobal('window', page);
await import('../../main/hosts/electron/preload.ts');
const bridge = electron.contextBridge.exposeInMainWorld.mock.calls[0]![1] as DesktopBridge;

export function newDesk() {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  return desk;
}

/** Gives the process another system and command line for the rest of the test. */
export function pretend(fields: { platform?: string; argv?: string[]; defaultApp?: boolean }) {
  for (const [name, value] of Object.entries(fields)) {
    const before = Reflect.get(process, name);
    Object.defineProperty(process, name, { value, configurable: true });
    onTestFinished(() => void Object.defineProperty(process, name, { value: before }));
  }
}

export async function start({
  desk = newDesk(),
  platform = 'linux',
  argv = ['firstboot'],
  beforeStart = (): unknown => null,
  beforeReady = () => {},
} = {}) {
  electron.reset();
  pretend({ platform, argv });
  const home = findHome(desk.dataFolder);
  desk.write('pages/index.html', 'the page');
  beforeStart();
  const starting = startDesktop(home, join(desk.folder, 'pages'));
  beforeReady();
  await starting;

  const window = electron.BrowserWindow.opened[0]!;
  const requests: DesktopRequest[] = [];
  bridge.onRequest((request) => requests.push(request));
  const { port1, port2 } = new MessageChannel();
  onPageMessage({ source: page, data: CONNECT_CHANNEL, ports: [port2] });
  onTestFinished(() => port1.close());
  const api: ContractRouterClient<typeof contract> = createORPCClient(
    new RPCLink({ port: port1 as never, ...RPC_OPTIONS }),
  );
  return { desk, home, window, webContents: window.webContents, api, requests, postToPage: onPageMessage };
}

export function menuItems(
  items = electron.Menu.setApplicationMenu.mock.lastCall![0].items,
): electron.MenuItem[] {
  return items.flatMap((item) => [item, ...menuItems(item.submenu ?? [])]);
}

export function menuItem(label: string) {
  return menuItems().find((item) => item.label === label)!;
}

/** Presses these buttons in the next message boxes, and gives the boxes as they come up. */
export function answerWith(...answers: string[]) {
  const boxes: { message: string; detail: string }[] = [];
  electron.dialog.showMessageBox.mockImplementation(async (_window, box) => {
    const response = box.buttons.indexOf(answers[boxes.push(box) - 1]);
    if (response === -1) throw new Error(`No answer for "${box.message}".`);
    return { response };
  });
  return boxes;
}
