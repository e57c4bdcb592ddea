import { app, dialog } from 'electron';
import type { BrowserWindow, Event } from 'electron';
import type { RunListing } from '../../../app/contract/views.ts';
import { describeBilling, plural } from '../../../app/contract/wording.ts';
import { messageOf } from '../../../app/errors.ts';
import { discardUnsavedWork } from '../../workbench/discard.ts';
import type { Workbench } from '../../workbench/workbench.ts';
import type { PageLink } from './connections.ts';
import { boundsOf, reveal } from './window.ts';

// Both questions have these three buttons: deal with it, leave it, and stay.
const [DEAL_WITH_IT, CANCEL] = [0, 2];
const STILL_RUNNING = 'An instance may still be running';

export function askBeforeQuitting(window: BrowserWindow, page: PageLink, workbench: Workbench): void {
  let state: 'open' | 'asking' | 'ended' = 'open';
  const onQuit = (event: Event): void => {
    if (state === 'ended') return;
    event.preventDefault();
    if (state === 'asking') return;
    state = 'asking';
    void askAndClose(window, page, workbench)
      .catch((error: unknown) => dialog.showErrorBox(STILL_RUNNING, messageOf(error)))
      .then(() => {
        state = window.isDestroyed() ? 'ended' : 'open';
        if (state === 'ended') app.quit();
      });
  };
  app.on('before-quit', onQuit);
  // Without a listener, Electron quits by itself as the window goes, before the work below is done.
  app.on('window-all-closed', () => {});
  window.on('close', (event) => {
    if (process.platform !== 'darwin') return onQuit(event);
    // On a Mac an app outlives its window. Hidden, it keeps the editor's text and enforces each time to live.
    event.preventDefault();
    if (!window.isFullScreen()) return window.hide();
    window.once('leave-full-screen', () => window.hide()).setFullScreen(false);
  });
}

async function askAndClose(window: BrowserWindow, page: PageLink, workbench: Workbench): Promise<void> {
  // A page that has crashed cannot save, and its draft stays for the next start.
  const unsaved = page.frame?.hasUnsavedWork ? page.frame.name : null;
  if (unsaved !== null) {
    reveal(window);
    const { response } = await dialog.showMessageBox(window, {
      type: 'warning',
      message: `Save your changes to ${unsaved}?`,
      detail: 'They are lost if you do not.',
      buttons: ['Save', "Don't Save", 'Cancel'],
      defaultId: DEAL_WITH_IT,
      cancelId: CANCEL,
      noLink: true,
    });
    if (response === CANCEL) return;
    // The page quits again once it has saved, so nothing here waits for it.
    if (response === DEAL_WITH_IT) return page.send({ kind: 'save-and-quit' });
  }
  if (!(await settleInstances(window, workbench))) return;

  void workbench.preferences.change({ bounds: boundsOf(window) });
  // First, so that the page stores no more drafts.
  window.destroy();
  await workbench.close();
  if (unsaved !== null) await discardUnsavedWork(workbench.home).catch(() => {});
}

/** False if the user would rather stay. */
async function settleInstances(window: BrowserWindow, { runs }: Workbench): Promise<boolean> {
  // A ledger that cannot be read must not make quitting impossible.
  const instances = await runs.instances().catch((error: unknown) => {
    dialog.showErrorBox(STILL_RUNNING, messageOf(error));
    return [];
  });
  if (instances.length === 0) return true;
  reveal(window);
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: `${plural(instances.length, 'instance')} still running`,
    detail: describe(instances),
    buttons: ['Destroy and Quit', 'Leave Running', 'Cancel'],
    defaultId: CANCEL,
    cancelId: CANCEL,
    noLink: true,
  });
  if (response !== DEAL_WITH_IT) return response !== CANCEL;
  const kept = (await Promise.all(instances.map(({ id }) => runs.destroy(id)))).flat();
  if (kept.length > 0) dialog.showErrorBox('Not everything could be removed', kept.join('\n'));
  return true;
}

function describe(instances: RunListing[]): string {
  const lines = instances.map(
    ({ name, provider, id, order, usage }) =>
      `${name} on ${provider} (${id})${order ? `: ${describeBilling(order, usage, Date.now())}` : ''}`,
  );
  const warning =
    'Cloud instances go on billing. While Firstboot is closed, only Google enforces a time to live, and not for a group.';
  return [...lines, ...(instances.some(({ order }) => order) ? ['', warning] : [])].join('\n');
}
