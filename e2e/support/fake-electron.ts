// Stands in for the `electron` module. Where Electron's documentation forbids an order of calls, this throws.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import type { MessagePort } from 'node:worker_threads';
import { vi } from 'vitest';

let isReady = false;

function only<Arguments extends unknown[]>(
  when: 'before' | 'after',
  work: (...args: Arguments) => unknown = () => {},
) {
  return vi.fn((...args: Arguments) => {
    if (isReady !== (when === 'after')) throw new Error(`This may be called only ${when} the app is ready.`);
    return work(...args);
  });
}

export const app = Object.assign(new EventEmitter(), {
  isPackaged: true,
  setPath: only('before', (_name: string, path: string) => {
    if (!existsSync(path)) throw new Error('The folder must exist.');
  }),
  requestSingleInstanceLock: vi.fn(() => true),
  enableSandbox: only('before'),
  whenReady: async () => void (isReady = true),
  quit: vi.fn(),
});

export const protocol = {
  registerSchemesAsPrivileged: only<[unknown]>('before'),
  handle: only<[string, (request: Request) => Promise<Response>]>('after'),
};

export const session = {
  defaultSession: {
    setPermissionRequestHandler:
      only<[(contents: unknown, permission: string, answer: (yes: boolean) => void) => void]>('after'),
    setPermissionCheckHandler:
      only<[(contents: unknown, permission: string, origin: string) => boolean]>('after'),
  },
};

export class BrowserWindow extends EventEmitter {
  static opened: BrowserWindow[] = [];
  readonly options: { webPreferences: object };
  readonly destroy = vi.fn();
  readonly webContents = Object.assign(new EventEmitter(), {
    mainFrame: { url: '' },
    getURL: (): string => this.webContents.mainFrame.url,
    setWindowOpenHandler: vi.fn<(handler: () => unknown) => void>(),
    send: (channel: string, value: unknown) => ipcRenderer.emit(channel, { sender: ipcRenderer }, value),
  });

  constructor(options: { webPreferences: object }) {
    super();
    if (!isReady) throw new Error('A window cannot be made before the app is ready.');
    this.options = options;
    BrowserWindow.opened.push(this);
    app.emit('web-contents-created', {}, this.webContents);
  }

  async loadURL(url: string) {
    this.webContents.mainFrame.url = url;
  }
}

/** Main's end of a real channel. Like Electron's, it has `on` but no `addEventListener`, and is mute until started. */
export function asMainPort(port: MessagePort) {
  const events = new EventEmitter();
  port.on('close', () => events.emit('close'));
  return Object.assign(events, {
    postMessage: (message: unknown) => port.postMessage(message),
    start: () => port.on('message', (data) => events.emit('message', { data })),
    close: () => port.close(),
  });
}

export const ipcMain = new EventEmitter();
export const ipcRenderer = Object.assign(new EventEmitter(), {
  postMessage: (channel: string, _message: unknown, ports: MessagePort[]) =>
    ipcMain.emit(channel, {
      senderFrame: BrowserWindow.opened[0]?.webContents.mainFrame,
      ports: ports.map(asMainPort),
    }),
});
export const contextBridge = { exposeInMainWorld: vi.fn<(name: string, bridge: object) => void>() };
export const webUtils = { getPathForFile: vi.fn() };
export const nativeTheme = { shouldUseDarkColors: false };
export const Menu = {
  buildFromTemplate: (template: unknown) => template,
  setApplicationMenu: only<[unknown]>('after'),
};
export const dialog = {
  showOpenDialog: vi.fn(),
  showSaveDialog: vi.fn(),
  showMessageBox: vi.fn(),
  showErrorBox: vi.fn(),
};
