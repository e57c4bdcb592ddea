import { examineSandbox } from '../../providers/sandbox/doctor.ts';
import { SANDBOX_CAVEATS } from '../../providers/sandbox/sandbox.ts';
import { findHome } from '../../store/home.ts';
import { EXIT_CODES } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { paint, print, printJson } from './output.ts';

const COLOURS = { ok: 'green', note: 'cyan', problem: 'red' } as const;

export async function run(flags: JsonFlag): Promise<number> {
  const checks = await examineSandbox();
  const dataFolder = findHome().root;
  if (flags.json) printJson({ checks, caveats: SANDBOX_CAVEATS, dataFolder });
  else {
    for (const { status, message, fix } of checks) {
      print(paint(COLOURS[status], status.padEnd(8), process.stdout), message);
      if (fix) print(' '.repeat(8), `To fix it: ${fix}`);
    }
    print('\n', `Data folder: ${dataFolder}`);
    print('\n', 'What a container cannot rehearse:');
    for (const caveat of SANDBOX_CAVEATS) print('  ', caveat);
  }
  return checks.some(({ status }) => status === 'problem') ? EXIT_CODES.provider : 0;
}
