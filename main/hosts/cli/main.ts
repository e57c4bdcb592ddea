#!/usr/bin/env node
import { reportFailure } from './failure.ts';
import { runProgram } from './program.ts';

const args = process.argv.slice(2);

// A reader that goes away, as `head` does, must not end a launch before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

runProgram(args).then(
  (exitCode) => (process.exitCode = exitCode),
  (error: unknown) => (process.exitCode = reportFailure(error, args.includes('--json'))),
);
