import { Interrupted } from './failure.ts';
import { say } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
// `npm run` and a terminal can each pass on the same Ctrl-C, so the second signal is not yet insistence.
const SIGNALS_THAT_INSIST = 3;

/** Runs `work` with signals turned into an abort, so that it can clean up. The reason is an `Interrupted`. */
export async function untilSignal<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stopping = new AbortController();
  let count = 0;
  const onSignal = (name: NodeJS.Signals): void => {
    const reason = new Interrupted(name);
    count += 1;
    if (count === 1) return stopping.abort(reason);
    if (count < SIGNALS_THAT_INSIST) return say('Cleaning up. Once more to quit at once.');
    say('Quit before the clean-up ended. "firstboot list" shows what is left.');
    process.exit(reason.exitCode);
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(stopping.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
