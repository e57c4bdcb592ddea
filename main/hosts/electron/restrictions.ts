import { app, session } from 'electron';
import { isOurPage } from './pages.ts';

// Reading the clipboard is for Paste in the editor's context menu.
const PERMISSIONS = new Set(['notifications', 'clipboard-sanitized-write', 'clipboard-read']);

/** The page shows text from guests. Should that ever become markup, it can still go nowhere and open nothing. */
export function restrictContents(): void {
  app.enableSandbox();
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault());
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}

/** Electron grants every permission unless it is told otherwise. */
export function restrictSession(): void {
  session.defaultSession.setPermissionRequestHandler((contents, permission, answer) =>
    answer(PERMISSIONS.has(permission) && isOurPage(contents.getURL())),
  );
  // Chromium gives an origin with its final slash, and does not promise to.
  session.defaultSession.setPermissionCheckHandler(
    (_contents, permission, origin) => PERMISSIONS.has(permission) && isOurPage(`${origin}/`),
  );
  session.defaultSession.on('will-download', (event) => event.preventDefault());
  // It would download its dictionaries.
  session.defaultSession.setSpellCheckerEnabled(false);
}
