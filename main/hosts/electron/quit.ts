import { app, dialog } from 'electron';
import type { BrowserWindow } from 'electron';
import { plural } from '../../../app/contract/wording.ts';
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
      detail: instances.map(({ name, provider, id }) => `${name} on ${provider} (${id})`).join('\n'),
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
