#!/usr/bin/env node
import { reportFailure } from './failure.ts';
import { runProgram } from './program.ts';

const LINGER_MS = 2000;
const args = process.argv.slice(2);

// A reader that goes away, as `head` does, must not end a launch before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

void runProgram(args)
  .catch((error: unknown) => reportFailure(error, args.includes('--json')))
  .then((exitCode) => {
    process.exitCode = exitCode;
    // Looks at a cloud that nobody waits for any more may still be queued behind its rate limit.
    return process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
  });
