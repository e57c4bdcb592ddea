// The only raw IPC on this side: the page hands over one port, and the contract runs on it.
import { RPCHandler } from '@orpc/server/message-port';
import { dialog, ipcMain } from 'electron';
import type { BrowserWindow } from 'electron';
import { CONNECT_CHANNEL } from '../../../app/contract/desktop.ts';
import type { PickRequest } from '../../../app/contract/documents.ts';
import { RPC_OPTIONS, router } from '../../workbench/router.ts';
import type { Workbench } from '../../workbench/workbench.ts';
import { isOurPage } from './pages.ts';

export function acceptConnections(window: BrowserWindow, workbench: Workbench): void {
  const handler = new RPCHandler(router, RPC_OPTIONS);
  const pickPath = (request: PickRequest): Promise<string | null> => pickNatively(window, request);
  ipcMain.on(CONNECT_CHANNEL, ({ senderFrame, ports: [port] }) => {
    // Any frame can send IPC, and this port can launch servers and read files.
    const isTrusted = senderFrame === window.webContents.mainFrame && isOurPage(senderFrame.url);
    if (!port || !isTrusted) return port?.close();
    const closing = new AbortController();
    port.on('close', () => closing.abort());
    handler.upgrade(port, { context: { workbench, closed: closing.signal, pickPath } });
    port.start();
  });
}

async function pickNatively(
  window: BrowserWindow,
  { mode, title, suggestion }: PickRequest,
): Promise<string | null> {
  const options = { title, ...(suggestion && { defaultPath: suggestion }) };
  if (mode === 'save') return (await dialog.showSaveDialog(window, options)).filePath || null;
  const { filePaths } = await dialog.showOpenDialog(window, {
    ...options,
    properties: mode === 'folder' ? ['openDirectory', 'createDirectory'] : ['openFile', 'showHiddenFiles'],
  });
  return filePaths[0] ?? null;
}
