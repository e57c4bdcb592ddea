import { BrowserWindow, app, dialog, nativeTheme, screen } from 'electron';
import type { Rectangle } from 'electron';
import type { Frame, Preferences } from '../../../app/contract/window.ts';
import { PRELOAD_FILE } from '../../workbench/bundle.ts';

const FIRST_SIZE = { width: 1440, height: 900 };
const RELOAD = 0;

export function createWindow(bounds: Preferences['bounds']): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Firstboot',
    ...onScreen(bounds),
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      preload: PRELOAD_FILE,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  });
  if (bounds?.isMaximized) window.maximize();
  window.webContents.on('render-process-gone', (_event, { reason }) => void offerReload(window, reason));
  return window;
}

/** The display that it was last on may be gone, or smaller. */
function onScreen(bounds: Rectangle | null): Rectangle {
  const area = (bounds ? screen.getDisplayMatching(bounds) : screen.getPrimaryDisplay()).workArea;
  const width = Math.min((bounds ?? FIRST_SIZE).width, area.width);
  const height = Math.min((bounds ?? FIRST_SIZE).height, area.height);
  const place = (wanted: number | undefined, start: number, room: number): number =>
    start + (wanted === undefined ? Math.round(room / 2) : Math.min(Math.max(wanted - start, 0), room));
  return {
    x: place(bounds?.x, area.x, area.width - width),
    y: place(bounds?.y, area.y, area.height - height),
    width,
    height,
  };
}

export function boundsOf(window: BrowserWindow): Preferences['bounds'] {
  return { ...window.getNormalBounds(), isMaximized: window.isMaximized() };
}

export function reveal(window: BrowserWindow): void {
  if (window.isDestroyed()) return;
  if (window.isMinimized()) window.restore();
  window.show();
}

/** The title follows the page's by itself. A Mac also has a dot in the close button, and the file's icon. */
export function showFrame(window: BrowserWindow, { path, hasUnsavedWork }: Frame): void {
  if (process.platform !== 'darwin') return;
  window.setDocumentEdited(hasUnsavedWork);
  window.setRepresentedFilename(path ?? '');
}

/** It asks, because a page that crashes as it loads would otherwise be reloaded for ever. */
async function offerReload(window: BrowserWindow, reason: string): Promise<void> {
  if (window.isDestroyed() || reason === 'clean-exit') return;
  reveal(window);
  const { response } = await dialog.showMessageBox(window, {
    type: 'error',
    message: `The window has stopped (${reason})`,
    detail: 'Runs are still being watched, and what was in the editor comes back.',
    buttons: ['Reload', 'Quit'],
    defaultId: RELOAD,
    cancelId: RELOAD,
  });
  if (window.isDestroyed()) return;
  if (response === RELOAD) window.webContents.reload();
  else app.quit();
}
