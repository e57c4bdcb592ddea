import { accessSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, nativeTheme } from 'electron';
import { PRIVATE_FOLDER } from '../../store/home.ts';
import type { Home } from '../../store/home.ts';
import { Workbench } from '../../workbench/workbench.ts';
import { PageLink } from './connections.ts';
import { adoptShellEnvironment } from './environment.ts';
import { offerContextMenu } from './menu.ts';
import { gatherFiles, pathsInArguments } from './open-files.ts';
import { PAGE_URL, registerScheme, servePages } from './pages.ts';
import { askBeforeQuitting } from './quit.ts';
import { restrictContents, restrictSession } from './restrictions.ts';
import { mirrorInSystem } from './system-state.ts';
import { createWindow, reveal, showFrame } from './window.ts';

/** As in electron-builder.yml. Windows shows notifications only under the id of a Start menu shortcut. */
export const APP_ID = 'dev.firstboot.workbench';

export async function startDesktop(home: Home, rendererFolder: string): Promise<void> {
  keepProfileIn(join(home.root, 'electron'));
  if (!app.requestSingleInstanceLock({ paths: pathsInArguments() })) return app.quit();
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  const onFiles = gatherFiles();
  registerScheme();
  restrictContents();
  const workbench = new Workbench(home, adoptShellEnvironment());
  const [preferences] = await Promise.all([workbench.preferences.read(), app.whenReady()]);

  restrictSession();
  servePages(rendererFolder);
  nativeTheme.themeSource = preferences.theme;
  const window = createWindow(preferences.bounds);
  const page = new PageLink(window, workbench);
  page.on('frame', (frame) => showFrame(window, frame));
  mirrorInSystem(page, workbench.preferences, preferences);
  offerContextMenu(window);
  askBeforeQuitting(window, page, workbench);
  onFiles((paths) => page.send({ kind: 'open', paths }));
  app.on('activate', () => reveal(window));
  await window.loadURL(PAGE_URL).catch((error: unknown) => {
    // Quitting while the page loads is no failure to start.
    if (!window.isDestroyed()) throw error;
  });
}

/** The lock for a single instance is in the profile, so each data folder gets one window. */
function keepProfileIn(folder: string): void {
  try {
    mkdirSync(folder, PRIVATE_FOLDER);
    accessSync(folder, constants.W_OK);
    app.setPath('userData', folder);
  } catch {
    // Electron's own place will do: with a read-only data folder, there may still be instances to destroy.
  }
}
