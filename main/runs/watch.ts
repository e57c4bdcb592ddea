import { setTimeout as sleep } from 'node:timers/promises';
import type { WaitOptions } from '../../app/contract/launch.ts';
import { judge } from '../../app/diagnosis/judge.ts';
import { ConnectionLost } from '../ssh/connection.ts';
import type { Connection } from '../ssh/connection.ts';
import { GuestShell, ShellEnded } from '../ssh/guest-shell.ts';
import { Pacer } from '../ssh/pacer.ts';
import { identify } from '../ssh/probe.ts';
import type { Recording } from '../store/recording.ts';
import type { Drive } from './active-run.ts';
import { runChecks } from './checks.ts';
import { Follower } from './follow.ts';
import { logIn, recordLoginFailure } from './log-in.ts';
import { OutsideView } from './outside-view.ts';
import { filesOfRun } from './run-files.ts';
import { runSteps } from './steps.ts';
import { announceWait } from './watch-context.ts';
import type { Guest, Watch } from './watch-context.ts';

const LAST_LOOK_MS = 5000;

/** Logs in, follows cloud-init, runs the checks and records the verdict. It throws only if `stop` aborts. */
export async function watchGuest(
  guest: Guest,
  { recording, stop, onLogin }: Drive,
  options: WaitOptions,
): Promise<void> {
  const ending = new AbortController();
  const giveUp = (): void => ending.abort();
  const deadline = guest.timeIsUp ? undefined : setTimeout(giveUp, options.timeoutSeconds * 1000);
  const signal = AbortSignal.any([stop, ending.signal, guest.timeIsUp ?? stop]);
  const watch: Watch = { guest, recording, options, signal, giveUp, pacer: new Pacer(guest.target.isRemote) };
  const outside = new OutsideView(watch);
  const looks = [outside.poll()];
  // They are awaited below. Until then, a failure must not count as unhandled.
  const lookNow = (): void => void looks[looks.push(outside.look()) - 1]?.catch(giveUp);
  looks[0]?.catch(giveUp);

  try {
    await followToEnd(watch, (connection) => {
      onLogin({ connection, target: guest.target });
      lookNow();
    });
    await runSteps(watch);
    await runChecks(watch);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(deadline);
    giveUp();
    // An API that is down would hold the verdict up for minutes.
    await Promise.race([Promise.all(looks), sleep(LAST_LOOK_MS, undefined, { ref: false })]);
  }
  stop.throwIfAborted();
  await recordVerdict(recording);
}

export async function recordVerdict(recording: Recording): Promise<void> {
  recording.append({ type: 'verdict', ...(await judge(recording.state, filesOfRun(recording))) });
}

async function followToEnd(watch: Watch, onLogin: (connection: Connection) => void): Promise<void> {
  const { guest, recording, signal } = watch;
  const follower = new Follower(watch);
  announceWait(recording, 'ssh', 'The machine is starting.');
  for (;;) {
    const connection = await logIn(watch);
    try {
      const shell = await GuestShell.open(connection);
      recording.append({
        type: 'connected',
        user: guest.target.user,
        hostKey: connection.hostKey,
        ...(await identify(shell)),
      });
      onLogin(connection);
      await guest.afterLogin?.(connection);
      return await follower.follow(shell);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ConnectionLost)) throw error;
      noteLoss(watch, error);
    } finally {
      connection.close();
    }
  }
}

function noteLoss(watch: Watch, error: ConnectionLost): void {
  const { recording } = watch;
  if (recording.state.isConnected) {
    recording.append({ type: 'disconnected' });
    if (recording.state.wait?.name !== 'reboot')
      announceWait(recording, 'ssh', 'The connection dropped. Reconnecting.');
  } else if (error instanceof ShellEnded && error.lastWords) {
    // Such as an image's "Please login as the user ubuntu rather than the user root".
    recordLoginFailure(watch, { reason: 'denied', message: `The login gives no shell: ${error.lastWords}` });
  } else {
    recordLoginFailure(watch, { reason: 'closed', message: error.message });
  }
}
