import { COMMANDS } from '../../app/contract/commands.ts';
import type { CommandId } from '../../app/contract/commands.ts';
import { usePreferences } from '../connection/preferences.ts';
import { recentEntries, runEntries } from '../palette/entries.ts';
import { showPalette } from '../palette/palette.tsx';
import type { Entry } from '../palette/palette.tsx';
import { perform } from '../ui/action.ts';
import { isDialogOpen } from '../ui/dialog.tsx';
import { currentActions } from './actions.tsx';
import { editorEntries } from './editing.ts';
import { shortcutOf } from './shortcuts.ts';

const WORK_IN_DIALOGS: CommandId[] = ['undo', 'redo', 'select-all'];

export function runCommand(id: CommandId): void {
  if (isDialogOpen() && !WORK_IN_DIALOGS.includes(id)) return;
  perform(id === 'palette' ? openPalette : currentActions()[id]);
}

function openPalette(): Promise<void> {
  return showPalette([...commandEntries(), ...recentEntries(), ...runEntries(), ...editorEntries()]);
}

function commandEntries(): Entry[] {
  const actions = currentActions();
  const { theme } = usePreferences.getState();
  return COMMANDS.flatMap(({ id, menu, label }) => {
    if (id === 'palette') return [];
    const action = actions[id];
    return {
      group: menu,
      label,
      shortcut: shortcutOf(id),
      ...(id === `theme-${theme}` && { detail: 'In use' }),
      ...('needs' in action && { detail: `Needs ${action.needs}`, isDisabled: true }),
      run: () => runCommand(id),
    };
  });
}
