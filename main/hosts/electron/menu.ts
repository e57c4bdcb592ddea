import { Menu, app } from 'electron';
import type { BrowserWindow, MenuItemConstructorOptions } from 'electron';
import { COMMAND_CHANNEL } from '../../../app/contract/desktop.ts';
import type { CommandId } from '../../../app/contract/desktop.ts';

export function installMenu(window: BrowserWindow): void {
  const item = (label: string, command: CommandId, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    ...(accelerator && { accelerator }),
    click: () => window.webContents.send(COMMAND_CHANNEL, command),
  });
  const separator = { type: 'separator' } as const;
  const isMac = process.platform === 'darwin';
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: 'File',
      submenu: [
        item('New…', 'new', 'CmdOrCtrl+N'),
        item('Open…', 'open', 'CmdOrCtrl+O'),
        item('Decode…', 'decode'),
        separator,
        item('Save', 'save', 'CmdOrCtrl+S'),
        item('Save As…', 'save-as', 'CmdOrCtrl+Shift+S'),
        item('Save as Project…', 'save-as-project'),
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: 'Run',
      submenu: [
        item('Launch', 'launch', 'CmdOrCtrl+Enter'),
        item('Watch a Host…', 'attach'),
        item('Explain Logs…', 'explain'),
        separator,
        item('Lessons…', 'lessons'),
        item('Play a Recording…', 'play'),
      ],
    },
    {
      label: 'View',
      submenu: [
        item('Presenter Mode', 'present', 'F9'),
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
        ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
