// The little that passes between Electron and the page outside the API.
import type { CommandId } from './commands.ts';

export const CONNECT_CHANNEL = 'firstboot:connect';
export const REQUEST_CHANNEL = 'firstboot:request';

/** What the menus and the system ask of the page. None is answered, so a page that has died holds nothing up. */
export type DesktopRequest =
  | { kind: 'command'; id: CommandId }
  | { kind: 'open'; paths: string[] }
  | { kind: 'open-recent'; path: string }
  | { kind: 'clear-recent' }
  | { kind: 'save-and-quit' };

export interface DesktopBridge {
  /** Empty if the file is not on disk. */
  pathOf(file: File): string;
  onRequest(listener: (request: DesktopRequest) => void): void;
}
