import { app, dialog } from 'electron';
import type { BrowserWindow } from 'electron';
import type { RunListing } from '../../../app/contract/views.ts';
import { describeBilling, plural } from '../../../app/contract/wording.ts';
import { messageOf } from '../../../app/errors.ts';
import type { Workbench } from '../../workbench/workbench.ts';

const DESTROY = 0;
const CANCEL = 2;

/** Quitting closes the window first, so this one question covers both. */
export function askBeforeClosing(window: BrowserWindow, workbench: Workbench): void {
  let isAsking = false;
  window.on('close', (event) => {
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    close(window, workbench)
      .catch((error: unknown) => dialog.showErrorBox('An instance may still be running', messageOf(error)))
      .finally(() => (isAsking = false));
  });
}

async function close(window: BrowserWindow, workbench: Workbench): Promise<void> {
  const instances = await workbench.runs.instances();
  if (instances.length > 0) {
    const { response } = await dialog.showMessageBox(window, {
      type: 'warning',
      message: `${plural(instances.length, 'instance')} still running`,
      detail: describe(instances),
      buttons: ['Destroy and Quit', 'Leave Running', 'Cancel'],
      defaultId: CANCEL,
      cancelId: CANCEL,
    });
    if (response === CANCEL) return;
    if (response === DESTROY) await Promise.all(instances.map(({ id }) => workbench.runs.destroy(id)));
  }
  await workbench.close();
  window.destroy();
  app.quit();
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
