#!/usr/bin/env node
import { reportFailure } from './failure.ts';
import { runProgram } from './program.ts';

const LINGER_MS = 2000;
const args = process.argv.slice(2);

let outputFailure: Error | null = null;

// A full disk, or a reader that goes away as `head` does, must not end a launch before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (stream === process.stdout && error.code !== 'EPIPE' && error.code !== 'EIO') outputFailure ??= error;
  });
}

void runProgram(args)
  .catch((error: unknown) => reportFailure(error, args.includes('--json')))
  .then((exitCode) => {
    process.exitCode = outputFailure ? reportFailure(outputFailure, false) : exitCode;
    // Looks at a cloud that nobody waits for any more may still be queued behind its rate limit.
    return process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
  });
