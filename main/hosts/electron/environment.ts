import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { shellEnv } from 'shell-env';

const SHELL_PATIENCE_MS = 5000;

/**
 * An app that is started from the Dock or a launcher lacks what the shell's profile sets, and so would not find
 * Podman, a ProxyCommand or the SSH agent. It settles in time even if the shell hangs, and a late answer still counts.
 */
export async function adoptShellEnvironment(patienceMs: number = SHELL_PATIENCE_MS): Promise<void> {
  setPath([process.env['PATH'], ...installFolders()]);
  // A terminal has handed all of it on, and an interactive shell would take that terminal over.
  if (process.platform === 'win32' || isatty(0) || isatty(1)) return;
  const adopting = shellEnv(process.env['SHELL'])
    .catch(() => shellEnv())
    .then(({ PATH, SSH_AUTH_SOCK }) => {
      setPath([PATH, process.env['PATH']]);
      if (SSH_AUTH_SOCK) process.env['SSH_AUTH_SOCK'] = SSH_AUTH_SOCK;
    });
  await Promise.race([adopting.catch(() => {}), sleep(patienceMs, undefined, { ref: false })]);
}

/** Where installers put Podman. Explorer may go on with the PATH that it had before one ran. */
function installFolders(): string[] {
  if (process.platform === 'darwin') return ['/opt/podman/bin', '/opt/homebrew/bin', '/usr/local/bin'];
  if (process.platform !== 'win32') return [];
  const { ProgramFiles = 'C:\\Program Files', LOCALAPPDATA = join(homedir(), 'AppData', 'Local') } =
    process.env;
  return [
    join(LOCALAPPDATA, 'Programs', 'Podman'),
    join(ProgramFiles, 'Podman'),
    join(ProgramFiles, 'RedHat', 'Podman'),
  ];
}

function setPath(lists: (string | undefined)[]): void {
  // An empty entry would stand for the working folder.
  const folders = lists.flatMap((list) => list?.split(delimiter) ?? []).filter(Boolean);
  process.env['PATH'] = [...new Set(folders)].join(delimiter);
}
