import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BrowserWindow, app, nativeTheme } from 'electron';
import { PRIVATE_FOLDER } from '../../store/home.ts';
import type { Home } from '../../store/home.ts';
import { PRELOAD_FILE } from '../../workbench/bundle.ts';
import { Workbench } from '../../workbench/workbench.ts';
import { acceptConnections } from './connections.ts';
import { installMenu } from './menu.ts';
import { PAGE_URL, registerScheme, servePages } from './pages.ts';
import { askBeforeClosing } from './quit.ts';
import { restrictContents, restrictSession } from './restrictions.ts';

// An app that is started from the Dock does not get the shell's PATH, and Podman lives in one of these.
const MAC_TOOL_FOLDERS = ['/opt/podman/bin', '/opt/homebrew/bin', '/usr/local/bin'];

export async function startDesktop(home: Home, rendererFolder: string): Promise<void> {
  // The lock for a single instance is in this folder, so each data folder gets one window.
  const profile = join(home.root, 'electron');
  mkdirSync(profile, PRIVATE_FOLDER);
  app.setPath('userData', profile);
  if (!app.requestSingleInstanceLock()) return app.quit();
  if (process.platform === 'darwin')
    process.env['PATH'] = [process.env['PATH'], ...MAC_TOOL_FOLDERS].join(':');
  registerScheme();
  restrictContents();
  await app.whenReady();

  restrictSession();
  servePages(rendererFolder);
  const workbench = new Workbench(home);
  const window = createWindow();
  acceptConnections(window, workbench);
  installMenu(window);
  askBeforeClosing(window, workbench);
  app.on('second-instance', () => {
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  await window.loadURL(PAGE_URL);
}

function createWindow(): BrowserWindow {
  return new BrowserWindow({
    title: 'Firstboot',
    width: 1440,
    height: 900,
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      preload: PRELOAD_FILE,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      // The spelling checker downloads its dictionaries.
      spellcheck: false,
    },
  });
}
