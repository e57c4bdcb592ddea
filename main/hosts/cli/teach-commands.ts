import { InvalidArgumentError, Option } from 'commander';
import { EXPORT_FORMATS } from '../../../app/contract/share.ts';
import { jsonOption } from './options.ts';
import type { Define } from './program.ts';

const FASTEST = 1000;

export function defineExportRun(inExport: Define): void {
  inExport('run <id>', 'print a report or a recording of a run, redacted', () => import('./export-run.ts'))
    .addOption(
      new Option('--format <format>', 'what to make of it').choices(EXPORT_FORMATS).makeOptionMandatory(),
    )
    .option('--no-redact', 'keep passwords, tokens, keys and public addresses')
    .addOption(jsonOption());
}

export function defineTeachCommands(define: Define, inImage: Define): void {
  define('replay <id|file>', 'play a past run or a recording in the terminal', () => import('./replay.ts'))
    .option('--speed <factor>', 'how many times faster than it happened', parseSpeed, 1)
    .option('-v, --verbose', 'show the console, cloud-init.log and all of the output')
    .addOption(jsonOption());

  inImage('save <file>', 'write a sandbox image to a file, building it first if need be', async () => ({
    run: (await import('./image.ts')).save,
  }))
    .option('--image <id>', 'which one; by default, the one that a launch boots')
    .addOption(jsonOption());

  inImage('load <file>', 'take in a sandbox image that was saved elsewhere', async () => ({
    run: (await import('./image.ts')).load,
  })).addOption(jsonOption());
}

function parseSpeed(text: string): number {
  const speed = Number(text);
  if (speed >= 0.1 && speed <= FASTEST) return speed;
  throw new InvalidArgumentError(`Give a number from 0.1 to ${FASTEST}.`);
}
