import { Menu, app } from 'electron';
import type { BrowserWindow, MenuItemConstructorOptions } from 'electron';
import { COMMANDS, MENUS } from '../../../app/contract/commands.ts';
import type { Command, CommandId } from '../../../app/contract/commands.ts';
import type { DesktopRequest } from '../../../app/contract/desktop.ts';
import type { Preferences } from '../../../app/contract/window.ts';

type Item = MenuItemConstructorOptions;
type Send = (request: DesktopRequest) => void;
export type MenuState = Pick<Preferences, 'theme' | 'recent'> & { unavailable: CommandId[] };

const SEPARATOR: Item = { type: 'separator' };
// Undo, Redo and Select All are commands instead: their roles act on the browser's state, and Monaco keeps its own.
const CLIPBOARD: Item[] = [{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }];

export function installMenu(state: MenuState, send: Send): void {
  const isMac = process.platform === 'darwin';
  const following: Partial<Record<CommandId, Item[]>> = {
    'export-terraform': [SEPARATOR, { role: isMac ? 'close' : 'quit' }],
    redo: [SEPARATOR, ...CLIPBOARD],
    present: [
      { role: 'togglefullscreen' },
      SEPARATOR,
      { role: 'zoomIn', accelerator: 'CmdOrCtrl+=' },
      { role: 'zoomOut' },
      { role: 'resetZoom' },
      ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
    ],
  };
  const menus = MENUS.flatMap((name): Item[] => {
    const submenu = COMMANDS.filter(({ menu }) => menu === name).flatMap((command) => [
      ...(command.startsGroup ? [SEPARATOR] : []),
      command.id === 'open-recent' ? recentMenu(state, send) : itemOf(command, state, send),
      ...(following[command.id] ?? []),
    ]);
    const label = `&${name}`;
    return name === 'Help'
      ? [{ role: 'windowMenu' }, { role: 'help', label, submenu }]
      : [{ label, submenu }];
  });
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? [{ role: 'appMenu' }, ...menus] : menus));
}

function itemOf({ id, label, shortcuts }: Command, { theme, unavailable }: MenuState, send: Send): Item {
  return {
    label,
    enabled: !unavailable.includes(id),
    // The page acts on the keys, and the menu only shows them. A Mac's menu does listen, but only gets those
    // that the page has not taken.
    ...(shortcuts?.[0] && { accelerator: shortcuts[0], registerAccelerator: false }),
    ...(id.startsWith('theme-') && { type: 'radio', checked: id === `theme-${theme}` }),
    click: () => send({ kind: 'command', id }),
  };
}

function recentMenu({ recent, unavailable }: MenuState, send: Send): Item {
  return {
    label: 'Open Recent',
    enabled: recent.length > 0 && !unavailable.includes('open-recent'),
    submenu: [
      // One ampersand would mark an access key.
      ...recent.map(({ path }) => ({
        label: path.replaceAll('&', '&&'),
        click: () => send({ kind: 'open-recent', path }),
      })),
      SEPARATOR,
      { label: 'Clear the List', click: () => send({ kind: 'clear-recent' }) },
    ],
  };
}

/** Electron has none for text fields and selections. Monaco draws its own, and then this is not asked for. */
export function offerContextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (isEditable || selectionText)
      Menu.buildFromTemplate(isEditable ? CLIPBOARD : [{ role: 'copy' }]).popup({ window });
  });
}
