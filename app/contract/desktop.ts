// The little that passes between Electron and the page outside the API.

export const CONNECT_CHANNEL = 'firstboot:connect';
export const COMMAND_CHANNEL = 'firstboot:command';

export type CommandId =
  | 'new'
  | 'open'
  | 'save'
  | 'save-as'
  | 'save-as-project'
  | 'decode'
  | 'launch'
  | 'attach'
  | 'explain'
  | 'lessons'
  | 'play'
  | 'present';

export interface DesktopBridge {
  /** Empty if the file is not on disk. */
  pathOf(file: File): string;
  onCommand(listener: (command: CommandId) => void): void;
}
