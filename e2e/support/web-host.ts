import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { CLI } from './cli.ts';
import type { Desk } from './cli.ts';

/** Away from the real `~/.ssh`, while a rootless Podman still finds its images. */
export function hostEnv(desk: Desk): Record<string, string> {
  const { XDG_DATA_HOME = join(homedir(), '.local/share'), XDG_CONFIG_HOME = join(homedir(), '.config') } =
    process.env;
  return { HOME: desk.folder, USERPROFILE: desk.folder, XDG_DATA_HOME, XDG_CONFIG_HOME, ...desk.env };
}

/** `firstboot ui`, as a user starts it. */
export async function startWebHost(desk: Desk) {
  const child = execa(process.execPath, [CLI, 'ui'], {
    cwd: desk.folder,
    env: hostEnv(desk),
    reject: false,
  });
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.once('data', (line) => resolve(String(line).trim()));
    void child.then(({ stderr }) => reject(new Error(stderr)));
  });
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return child;
  };
  return { url, pid: child.pid as number, stop };
}
