import type { CommandId } from '../../app/contract/desktop.ts';
import { desktop } from '../connection/api.ts';
import { decodeIntoEditor } from '../files/decode.tsx';
import { pickAndOpen } from '../files/open.tsx';
import { save, saveAs, saveAsProject } from '../files/save.ts';
import { newDocument } from '../files/templates.tsx';
import { launch } from '../launch/launch.ts';
import { chooseLesson } from '../lessons/lessons-dialog.tsx';
import { PRESENTER_KEY } from '../presenter/store.ts';
import { togglePresenter } from '../presenter/toggle.ts';
import { askToAttach } from '../runs/attach-dialog.tsx';
import { askToExplain } from '../runs/explain-dialog.tsx';
import { isDialogOpen } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';

const COMMANDS: Record<CommandId, () => Promise<void>> = {
  new: newDocument,
  open: pickAndOpen,
  save,
  'save-as': saveAs,
  'save-as-project': saveAsProject,
  decode: () => decodeIntoEditor(),
  launch: () => launch(),
  attach: () => askToAttach(),
  explain: () => askToExplain([]),
  lessons: () => chooseLesson('learn'),
  play: () => chooseLesson('play'),
  present: togglePresenter,
};

/** With Ctrl, or Command on a Mac. */
const SHORTCUTS: Record<string, CommandId> = { enter: 'launch', o: 'open', s: 'save', 'shift+s': 'save-as' };

export function runCommand(id: CommandId): void {
  if (!isDialogOpen()) attempt(COMMANDS[id]());
}

export function listenForCommands(): void {
  desktop?.onCommand(runCommand);
  const onKey = (event: KeyboardEvent): void => {
    const shortcut = SHORTCUTS[`${event.shiftKey ? 'shift+' : ''}${event.key?.toLowerCase()}`];
    const command = event.key === PRESENTER_KEY ? 'present' : (event.ctrlKey || event.metaKey) && shortcut;
    // In a terminal, Ctrl-O and Ctrl-S belong to the guest.
    const isForGuest = event.ctrlKey && (event.target as Element).closest?.('.xterm');
    if (!command || event.altKey || isForGuest) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) runCommand(command);
  };
  // Ahead of the editor, which has its own use for some of these keys.
  window.addEventListener('keydown', onKey, { capture: true });
}
