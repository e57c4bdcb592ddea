import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { FirstbootError } from '../../../app/errors.ts';
import { asCommandLine, sshArguments } from '../../runs/ssh-command.ts';
import { findHome } from '../../store/home.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson } from './output.ts';

// What ssh itself exits with when it fails.
const SSH_FAILED = 255;

export async function run(
  id: string,
  command: string[],
  flags: JsonFlag & { print?: boolean },
): Promise<number> {
  const args = [...(await sshArguments(findHome(), id)), ...command];
  if (flags.json) printJson({ command: ['ssh', ...args] });
  else if (flags.print) print('', asCommandLine(['ssh', ...args]));
  if (flags.json || flags.print) return 0;
  const [code] = (await once(spawn('ssh', args, { stdio: 'inherit' }), 'exit').catch(() => {
    throw new FirstbootError(
      'provider',
      'no-ssh',
      "OpenSSH's ssh could not be started. Install it, or use the window's terminal.",
    );
  })) as [number | null];
  return code ?? SSH_FAILED;
}
