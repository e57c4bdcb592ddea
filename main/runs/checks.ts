import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionLost } from '../ssh/connection.ts';
import type { Connection } from '../ssh/connection.ts';
import { quote } from '../../app/userdata/quote.ts';
import { runCommand } from '../ssh/run-command.ts';
import { logInAfresh } from './log-in.ts';
import { announceWait } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

const RETRY_PAUSE_MS = 500;
// A dropped link is not the check's fault, unless the check is what drops it every time.
const LOST_LINKS_FORGIVEN = 3;

/** On a fresh login, because the user-data may just have added the user to a group. */
export async function runChecks(watch: Watch): Promise<void> {
  const { recording, options, signal } = watch;
  let connection: Connection | null = null;
  try {
    for (const { command } of recording.state.checks) {
      let retryUntil: number | null = null;
      let lostLinks = 0;
      for (let attempts = 1; ; attempts += 1) {
        if (!connection || connection.closed.aborted) connection = await logInAfresh(watch, 'checks');
        announceWait(recording, 'checks', command);
        retryUntil ??= performance.now() + options.checkRetrySeconds * 1000;
        const result = await runCommand(connection, asUser(command, options.checkUser)).catch(
          (error: unknown) => {
            if (!(error instanceof ConnectionLost)) throw error;
            return { exitCode: null, output: '' };
          },
        );
        // A retry that is cut off says less than the attempt before it.
        if (result.exitCode !== null || attempts === 1)
          recording.append({ type: 'check', command, attempts, ...result });
        signal.throwIfAborted();
        const wasCutOff = result.exitCode === null && ++lostLinks <= LOST_LINKS_FORGIVEN;
        if (result.exitCode === 0 || (!wasCutOff && performance.now() >= retryUntil)) break;
        await sleep(RETRY_PAUSE_MS, undefined, { signal });
      }
    }
  } finally {
    connection?.close();
  }
}

/** sudo only changes the user here. The check has that user's rights and groups, as at a login of their own. */
function asUser(command: string, user: string | undefined): string {
  return user === undefined
    ? command
    : `sudo -n -H -u ${quote(user)} -- sh -lc ${quote(`cd 2>/dev/null || cd /\n${command}`)}`;
}
