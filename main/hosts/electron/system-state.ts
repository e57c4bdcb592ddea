import { join } from 'node:path';
import { app, nativeTheme } from 'electron';
import type { Preferences } from '../../../app/contract/window.ts';
import { MANIFEST_NAME } from '../../inputs/read-input.ts';
import type { PreferenceStore } from '../../workbench/preferences.ts';
import type { PageLink } from './connections.ts';
import { installMenu } from './menu.ts';

/** Keeps the menus, the title bar's theme and the system's recent documents in step with the page. */
export function mirrorInSystem(page: PageLink, store: PreferenceStore, initial: Preferences): void {
  let preferences = initial;
  let installed = '';
  const updateMenu = (): void => {
    const { theme, recent } = preferences;
    const state = { theme, recent, unavailable: page.frame?.unavailable ?? [] };
    // Replacing the menu closes it under the pointer.
    if (JSON.stringify(state) === installed) return;
    installed = JSON.stringify(state);
    installMenu(state, (request) => page.send(request));
  };
  store.on('change', (changed) => {
    nativeTheme.themeSource = changed.theme;
    if (JSON.stringify(changed.recent) !== JSON.stringify(preferences.recent)) listRecent(changed);
    preferences = changed;
    updateMenu();
  });
  page.on('frame', updateMenu);
  updateMenu();
}

/** In the Dock's menu and the task bar's. They can only be added to, or emptied. */
function listRecent({ recent }: Preferences): void {
  if (process.platform === 'linux') return;
  app.clearRecentDocuments();
  for (const { kind, path } of recent.toReversed())
    app.addRecentDocument(kind === 'project' ? join(path, MANIFEST_NAME) : path);
}
