// The only raw IPC on this side: the page hands over one port, and the contract runs on it.
import { EventEmitter } from 'node:events';
import { RPCHandler } from '@orpc/server/message-port';
import { app, ipcMain } from 'electron';
import type { BrowserWindow } from 'electron';
import { CONNECT_CHANNEL, REQUEST_CHANNEL } from '../../../app/contract/desktop.ts';
import type { DesktopRequest } from '../../../app/contract/desktop.ts';
import type { Frame } from '../../../app/contract/window.ts';
import type { NativeWindow } from '../../workbench/calls.ts';
import { RPC_OPTIONS, router } from '../../workbench/router.ts';
import type { Workbench } from '../../workbench/workbench.ts';
import { isOurPage } from './pages.ts';
import { nativePicker } from './picker.ts';
import { reveal } from './window.ts';

export class PageLink extends EventEmitter<{ frame: [Frame] }> {
  /** What the page last said of itself. Null while it loads, and once it has crashed. */
  frame: Frame | null = null;
  private readonly window: BrowserWindow;
  private readonly waiting: DesktopRequest[] = [];

  constructor(window: BrowserWindow, workbench: Workbench) {
    super();
    this.window = window;
    const { webContents } = window;
    const handler = new RPCHandler(router, RPC_OPTIONS);
    const native: NativeWindow = {
      pickPath: nativePicker(window, workbench.preferences),
      show: (frame) => this.show(frame),
      reveal: () => reveal(window),
      quit: () => app.quit(),
    };
    ipcMain.on(CONNECT_CHANNEL, ({ senderFrame, ports: [port] }) => {
      // Any frame can send IPC, and this port can launch servers and read files.
      const isTrusted = senderFrame === webContents.mainFrame && isOurPage(senderFrame.url);
      if (!port || !isTrusted) return port?.close();
      this.frame = null;
      const closing = new AbortController();
      port.on('close', () => closing.abort());
      handler.upgrade(port, { context: { workbench, closed: closing.signal, native } });
      port.start();
    });
    webContents.on('render-process-gone', () => (this.frame = null));
  }

  /** Brings the window up. The request waits until the page listens. */
  send(request: DesktopRequest): void {
    if (this.window.isDestroyed()) return;
    reveal(this.window);
    if (this.frame) this.window.webContents.send(REQUEST_CHANNEL, request);
    else this.waiting.push(request);
  }

  private show(frame: Frame): void {
    this.frame = frame;
    this.emit('frame', frame);
    for (const request of this.waiting.splice(0)) this.send(request);
  }
}
