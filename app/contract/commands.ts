// All that the window can be told to do. The native menus, the keys and the palette are made from this table.

export const MENUS = ['File', 'Edit', 'View', 'Run', 'Clouds', 'Help'] as const;

export interface Command<Id extends string = CommandId> {
  id: Id;
  menu: (typeof MENUS)[number];
  label: string;
  /** As Electron writes accelerators. A menu shows the first. */
  shortcuts?: readonly string[];
  /** Who else acts on those keys: a browser keeps some to itself, and a text field needs no help with its own. */
  keysBelongTo?: 'browser' | 'field';
  /** A menu draws a line above it. */
  startsGroup?: true;
}

// oxfmt-ignore
const TABLE = [
  { id: 'new', menu: 'File', label: 'New…', shortcuts: ['CmdOrCtrl+N'], keysBelongTo: 'browser' },
  { id: 'open', menu: 'File', label: 'Open…', shortcuts: ['CmdOrCtrl+O'] },
  { id: 'open-project', menu: 'File', label: 'Open a Project…' },
  { id: 'open-recent', menu: 'File', label: 'Open Recent…' },
  { id: 'decode', menu: 'File', label: 'Decode User-Data…' },
  { id: 'save', menu: 'File', label: 'Save', shortcuts: ['CmdOrCtrl+S'], startsGroup: true },
  { id: 'save-as', menu: 'File', label: 'Save As…', shortcuts: ['CmdOrCtrl+Shift+S'] },
  { id: 'save-as-project', menu: 'File', label: 'Save as a Project…' },
  { id: 'export-terraform', menu: 'File', label: 'Export as Terraform…' },

  { id: 'undo', menu: 'Edit', label: 'Undo', shortcuts: ['CmdOrCtrl+Z'], keysBelongTo: 'field' },
  { id: 'redo', menu: 'Edit', label: 'Redo', shortcuts: ['CmdOrCtrl+Shift+Z'], keysBelongTo: 'field' },
  { id: 'select-all', menu: 'Edit', label: 'Select All', shortcuts: ['CmdOrCtrl+A'], keysBelongTo: 'field' },
  { id: 'find', menu: 'Edit', label: 'Find', shortcuts: ['CmdOrCtrl+F'], keysBelongTo: 'field', startsGroup: true },
  { id: 'replace', menu: 'Edit', label: 'Replace' },
  { id: 'go-to-line', menu: 'Edit', label: 'Go to Line…' },

  { id: 'palette', menu: 'View', label: 'Command Palette…', shortcuts: ['CmdOrCtrl+Shift+P', 'F1'] },
  { id: 'focus-editor', menu: 'View', label: 'Go to the Editor' },
  { id: 'toggle-sidebar', menu: 'View', label: 'Toggle the Sidebar', shortcuts: ['CmdOrCtrl+B'], startsGroup: true },
  { id: 'toggle-run', menu: 'View', label: 'Toggle the Run Pane', shortcuts: ['CmdOrCtrl+J'] },
  { id: 'reset-panes', menu: 'View', label: 'Reset the Panes' },
  { id: 'theme-system', menu: 'View', label: 'System Theme', startsGroup: true },
  { id: 'theme-light', menu: 'View', label: 'Light Theme' },
  { id: 'theme-dark', menu: 'View', label: 'Dark Theme' },
  { id: 'present', menu: 'View', label: 'Presenter Mode', shortcuts: ['F9'], startsGroup: true },

  { id: 'launch', menu: 'Run', label: 'Launch', shortcuts: ['CmdOrCtrl+Enter'] },
  { id: 'try-in-sandbox', menu: 'Run', label: 'Try in the Sandbox' },
  { id: 'launch-options', menu: 'Run', label: 'Launch Options…' },
  { id: 'launch-several', menu: 'Run', label: 'Launch Several…' },
  { id: 'bake', menu: 'Run', label: 'Bake an Image…' },
  { id: 'stop', menu: 'Run', label: 'Stop Watching', startsGroup: true },
  { id: 'destroy', menu: 'Run', label: 'Destroy…' },
  { id: 'replay', menu: 'Run', label: 'Replay' },
  { id: 'compare', menu: 'Run', label: 'Compare with Another Run…' },
  { id: 'share', menu: 'Run', label: 'Share…' },
  { id: 'attach', menu: 'Run', label: 'Watch a Host…', startsGroup: true },
  { id: 'explain', menu: 'Run', label: 'Explain Logs…' },
  { id: 'play', menu: 'Run', label: 'Play a Recording…' },

  { id: 'accounts', menu: 'Clouds', label: 'Accounts…' },
  { id: 'preset', menu: 'Clouds', label: 'Edit the Preset…' },
  { id: 'create-group', menu: 'Clouds', label: 'Create a Managed Group…', startsGroup: true },
  { id: 'browse-groups', menu: 'Clouds', label: 'Groups and Templates…' },
  { id: 'sweep', menu: 'Clouds', label: 'Sweep the Clouds…', startsGroup: true },

  { id: 'lessons', menu: 'Help', label: 'Lessons…' },
  { id: 'doctor', menu: 'Help', label: 'Check the Sandbox…' },
  { id: 'about', menu: 'Help', label: 'About Firstboot', startsGroup: true },
] as const satisfies readonly Command<string>[];

export type CommandId = (typeof TABLE)[number]['id'];
export const COMMANDS: readonly Command[] = TABLE;
