import { COMMANDS } from '../../app/contract/commands.ts';
import type { CommandId } from '../../app/contract/commands.ts';
import { desktop } from '../connection/api.ts';
import { IS_MAC, MODIFIER_KEY } from '../ui/theme.ts';

const AVAILABLE = COMMANDS.filter(({ keysBelongTo }) => desktop || keysBelongTo !== 'browser');

/** As this system writes it. */
export function shortcutOf(id: CommandId): string | undefined {
  const written = AVAILABLE.find((command) => command.id === id)?.shortcuts?.[0];
  return (IS_MAC ? written?.replace('CmdOrCtrl+Shift+', '⇧⌘') : written)?.replace('CmdOrCtrl+', MODIFIER_KEY);
}

export function listenForShortcuts(run: (id: CommandId) => void): void {
  const onKey = (event: KeyboardEvent): void => {
    const pressed = acceleratorOf(event);
    const command = AVAILABLE.find(({ shortcuts }) => shortcuts?.includes(pressed));
    // In a terminal, Ctrl-B, Ctrl-O and the like belong to the guest.
    const isForGuest = event.ctrlKey && !event.shiftKey && (event.target as Element).closest?.('.xterm');
    if (!command || command.keysBelongTo === 'field' || isForGuest) return;
    // This also keeps the key from a Mac's menu, which would run the command a second time.
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) run(command.id);
  };
  // Ahead of the editor, which has its own use for some of these keys.
  window.addEventListener('keydown', onKey, { capture: true });
}

function acceleratorOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // A browser's autofill sends events that have no key.
  if (!key || altKey || (IS_MAC ? ctrlKey : metaKey)) return '';
  // On a Greek or Cyrillic layout, the key's place counts.
  const name = /^[ -~]+$/.test(key) ? key : code.replace(/^Key/, '');
  return `${ctrlKey || metaKey ? 'CmdOrCtrl+' : ''}${shiftKey ? 'Shift+' : ''}${name.length === 1 ? name.toUpperCase() : name}`;
}
