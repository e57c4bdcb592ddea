import { execa } from 'execa';
import { CLI } from './cli.ts';
import type { Desk } from './cli.ts';

/** `firstboot ui`, as a user starts it. */
export async function startWebHost(desk: Desk) {
  const child = execa(process.execPath, [CLI, 'ui'], { cwd: desk.folder, env: desk.env, reject: false });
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
