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
  requestSingleInstanceLock: vi.fn((_data?: unknown) => true),
  setAppUserModelId: vi.fn(),
  recentDocuments: [] as string[],
  addRecentDocument: (path: string): void => void app.recentDocuments.unshift(path),
  clearRecentDocuments: (): void => void app.recentDocuments.splice(0),
  enableSandbox: only('before'),
  whenReady: async () => void (isReady = true),
  hasQuit: false,
  quit: (): void => {
    const windows = BrowserWindow.opened.filter((window) => !window.isDestroyed());
    if (!isPrevented(app, 'before-quit') && windows.every((window) => window.close())) app.hasQuit = true;
  },
});

export function isPrevented(emitter: EventEmitter, name: string, ...args: unknown[]) {
  const preventDefault = vi.fn();
  emitter.emit(name, { preventDefault }, ...args);
  return preventDefault.mock.calls.length > 0;
}

/** As in a new process. */
export function reset() {
  isReady = false;
  app.hasQuit = false;
  app.clearRecentDocuments();
  BrowserWindow.opened = [];
  for (const emitter of [app, ipcMain, ipcRenderer, session.defaultSession]) emitter.removeAllListeners();
  vi.resetAllMocks();
}

export const protocol = {
  registerSchemesAsPrivileged: only<[unknown]>('before'),
  handle: only<[string, (request: Request) => Promise<Response>]>('after'),
};

export const session = {
  defaultSession: Object.assign(new EventEmitter(), {
    setSpellCheckerEnabled: only<[boolean]>('after'),
    setPermissionRequestHandler:
      only<[(contents: unknown, permission: string, answer: (yes: boolean) => void) => void]>('after'),
    setPermissionCheckHandler:
      only<[(contents: unknown, permission: string, origin: string) => boolean]>('after'),
  }),
};

interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A laptop with a bar at the top, and a larger display to its right. */
const DISPLAYS = [
  { workArea: { x: 0, y: 30, width: 1280, height: 770 } },
  { workArea: { x: 1280, y: 0, width: 1920, height: 1080 } },
];
export const screen = {
  getPrimaryDisplay: only('after', () => DISPLAYS[0]),
  getDisplayMatching: only('after', ({ x, width }: Rectangle) => DISPLAYS[x + width / 2 < 1280 ? 0 : 1]),
};

export class BrowserWindow extends EventEmitter {
  static opened: BrowserWindow[] = [];
  readonly options: Rectangle & { webPreferences: object };
  bounds: Rectangle;
  readonly state = { isDestroyed: false, isVisible: true, isMaximized: false, isEdited: false, file: '' };
  readonly webContents = Object.assign(new EventEmitter(), {
    mainFrame: { url: '' },
    getURL: (): string => this.webContents.mainFrame.url,
    setWindowOpenHandler: vi.fn<(handler: () => unknown) => void>(),
    reload: vi.fn(),
    send: (channel: string, value: unknown) => ipcRenderer.emit(channel, { sender: ipcRenderer }, value),
  });

  constructor(options: BrowserWindow['options']) {
    super();
    if (!isReady) throw new Error('A window cannot be made before the app is ready.');
    this.options = options;
    const { x, y, width, height } = options;
    this.bounds = { x, y, width, height };
    BrowserWindow.opened.push(this);
    app.emit('web-contents-created', {}, this.webContents);
  }

  isDestroyed = () => this.state.isDestroyed;
  isMaximized = () => this.alive.isMaximized;
  isMinimized = () => false;
  isFullScreen = () => false;
  getNormalBounds = () => this.alive && this.bounds;
  maximize = () => void (this.alive.isMaximized = true);
  show = () => void (this.alive.isVisible = true);
  hide = () => void (this.alive.isVisible = false);
  setDocumentEdited = (isEdited: boolean) => void (this.alive.isEdited = isEdited);
  setRepresentedFilename = (file: string) => void (this.alive.file = file);

  private get alive() {
    if (this.state.isDestroyed) throw new Error('Object has been destroyed');
    return this.state;
  }

  /** As its close button does. False if that was prevented. */
  close() {
    if (!isPrevented(this, 'close')) this.destroy();
    return this.isDestroyed();
  }

  destroy() {
    this.state.isDestroyed = true;
    if (!app.emit('window-all-closed')) app.hasQuit = true;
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
export const nativeTheme = { shouldUseDarkColors: false, themeSource: 'system' };

export interface MenuItem {
  label?: string;
  role?: string;
  enabled?: boolean;
  checked?: boolean;
  accelerator?: string;
  registerAccelerator?: boolean;
  submenu?: MenuItem[];
  click?(): void;
}
export const Menu = {
  buildFromTemplate: (items: MenuItem[]) => ({ items, popup: () => Menu.poppedUp(items) }),
  poppedUp: vi.fn<(items: MenuItem[]) => void>(),
  setApplicationMenu: only<[{ items: MenuItem[] }]>('after'),
};
export const dialog = {
  showOpenDialog: vi.fn(),
  showSaveDialog: vi.fn(),
  showMessageBox: vi.fn(),
  showErrorBox: vi.fn(),
};
