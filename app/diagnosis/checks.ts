import { plural } from '../contract/wording.ts';
import type { RunState } from '../run/fold.ts';
import { cause, lastLines, quoted } from './observation.ts';
import type { Observation } from './observation.ts';

const OUTPUT_LINES = 8;

export function observeChecks({ checks, isSettled, isConnected }: RunState): Observation[] {
  return checks.flatMap(({ command, result }) => {
    const evidence = lastLines(result?.output ?? '', OUTPUT_LINES);
    if (result && result.exitCode !== null) {
      if (result.exitCode === 0) return [];
      const message = `The check ${quoted(command)} exited with ${result.exitCode} after ${plural(result.attempts, 'attempt')}.`;
      return cause('check-failed', message, { evidence, fix: adviceFor(result.exitCode, result.output) });
    }
    // What kept a check from starting has a cause of its own.
    if (!result && !(isSettled && isConnected)) return [];
    const message = `The check ${quoted(command)} ${result ? 'did not end' : 'had not started when time ran out'}.`;
    const fix = 'Make sure that each check ends by itself and asks for no input, or raise the timeout.';
    return cause('check-unfinished', message, { evidence, fix });
  });
}

function adviceFor(exitCode: number, output: string): string {
  if (exitCode === 127) return "Its program is not installed, or not on this user's PATH.";
  if (/permission denied|not permitted/i.test(output))
    return 'Checks run as the login user, without sudo. Give that user access, or name another with --check-user.';
  return 'Mend what it tests. If that only needs longer to come up, raise --check-retry.';
}
