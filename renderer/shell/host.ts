// The page's dealings with what is around it: Electron's window, or a browser's tab.
import type { CommandId } from '../../app/contract/commands.ts';
import type { DesktopRequest } from '../../app/contract/desktop.ts';
import type { Frame } from '../../app/contract/window.ts';
import { api, desktop } from '../connection/api.ts';
import { usePreferences } from '../connection/preferences.ts';
import { storeDraft } from '../document/draft.ts';
import { documentName, hasUnsavedWork, useDocument, useSettings } from '../document/store.ts';
import { receive } from '../files/receive.ts';
import { clearRecent, openRecent } from '../files/recent.ts';
import { save } from '../files/save.ts';
import { usePresenter } from '../presenter/store.ts';
import { useRuns } from '../runs/store.ts';
import { isDialogOpen } from '../ui/dialog.tsx';
import { listenForPaneKey } from '../ui/focus.ts';
import { attempt } from '../ui/toasts.tsx';
import { currentActions } from './actions.tsx';
import { runCommand } from './commands.ts';
import { listenForShortcuts } from './shortcuts.ts';

// A Mac hands over a selection one file at a time, and each may bring a question.
let opening: Promise<void> = Promise.resolve();

export function joinHost(): void {
  listenForShortcuts(runCommand);
  listenForPaneKey();
  desktop?.onRequest((request) => attempt(answer(request)));
  // A click on a notification calls this, and Electron's own does not raise the window.
  if (desktop) window.focus = () => attempt(api.window.reveal());
  // Electron asks in a dialog of its own, which can also save.
  if (!desktop)
    window.addEventListener('beforeunload', (event) => {
      if (hasUnsavedWork(useDocument.getState())) event.preventDefault();
    });

  let shown = '';
  const update = (): void => {
    const frame = currentFrame();
    if (JSON.stringify(frame) === shown) return;
    shown = JSON.stringify(frame);
    document.title = `${frame.hasUnsavedWork ? '● ' : ''}${frame.name} – Firstboot`;
    if (desktop) attempt(api.window.show(frame));
  };
  for (const store of [useDocument, useSettings, useRuns, usePresenter, usePreferences])
    store.subscribe(update);
  update();
}

function currentFrame(): Frame {
  const state = useDocument.getState();
  return {
    name: documentName(state),
    path: state.location?.path ?? null,
    hasUnsavedWork: hasUnsavedWork(state),
    unavailable: Object.entries(currentActions()).flatMap(([id, action]) =>
      'needs' in action ? (id as CommandId) : [],
    ),
  };
}

async function answer(request: DesktopRequest): Promise<void> {
  switch (request.kind) {
    case 'command':
      return runCommand(request.id);
    case 'open':
      opening = opening.catch(() => {}).then(() => receive(request.paths));
      return opening;
    case 'open-recent':
      return isDialogOpen() ? undefined : openRecent(request.path);
    case 'clear-recent':
      return clearRecent();
    case 'save-and-quit':
      if (!(await save())) return;
      await storeDraft();
      await api.window.quit();
  }
}
