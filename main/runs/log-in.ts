import { setTimeout as sleep } from 'node:timers/promises';
import { pendingPowerChange } from '../../app/run/boots.ts';
import type { LoginFailure } from '../../app/run/events.ts';
import type { RunState } from '../../app/run/fold.ts';
import { LoginError, connect } from '../ssh/connection.ts';
import type { Connection } from '../ssh/connection.ts';
import { announceWait } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

// Once the console shows that cloud-init has ended, nothing is left that would open the door.
const GRACE_AFTER_END_MS = 10_000;

const HINTS: Record<LoginFailure['reason'], string> = {
  refused: 'The machine is up and sshd is not listening yet.',
  filtered: 'Nothing answers. The machine is still starting, or a firewall drops port 22.',
  unresolved: 'The host name does not resolve yet.',
  closed: 'The connection closes before the login. sshd may be starting or restarting.',
  denied: 'sshd refuses the key. cloud-init may not have created the user yet.',
  'host-key': 'The host key is not the one that was pinned.',
};

/** Tries until a login works or the watch ends. */
export async function logIn(watch: Watch): Promise<Connection> {
  const { guest, pacer, recording, signal } = watch;
  let lastHope = { at: performance.now(), consoleBytes: 0 };
  for (;;) {
    await sleep(pacer.delayMs(performance.now()), undefined, { signal });
    try {
      const connection = await connect(guest.target, signal);
      pacer.record(performance.now(), null);
      return connection;
    } catch (error) {
      if (!(error instanceof LoginError)) throw error;
      recordLoginFailure(watch, error);
      // A console that still prints may be that of a guest on its way into a reboot.
      const consoleBytes = recording.state.digests.console.bytes;
      if (!isHopeless(recording.state) || consoleBytes !== lastHope.consoleBytes)
        lastHope = { at: performance.now(), consoleBytes };
      const hasWaitedEnough = performance.now() - lastHope.at > GRACE_AFTER_END_MS;
      if (error.reason === 'host-key' || hasWaitedEnough) watch.giveUp();
    }
  }
}

export async function logInAfresh(watch: Watch, purpose: 'steps' | 'checks'): Promise<Connection> {
  const { recording } = watch;
  announceWait(recording, purpose, 'Logging in afresh.');
  const connection = await logIn(watch);
  if (recording.state.login) recording.append({ type: 'connected', ...recording.state.login });
  return connection;
}

export function recordLoginFailure({ pacer, recording }: Watch, { reason, message }: LoginFailure): void {
  pacer.record(performance.now(), reason);
  const { loginFailure, wait } = recording.state;
  if (loginFailure?.reason !== reason || loginFailure.message !== message)
    recording.append({ type: 'login-failed', reason, message });
  if (wait?.name !== 'reboot') announceWait(recording, 'ssh', HINTS[reason]);
}

function isHopeless(state: RunState): boolean {
  const boot = state.digests.console.boots.at(-1);
  const hasEnded =
    boot?.hasFinished || boot?.complaints.some(({ text }) => text === 'failed stage modules-final');
  const isGoingDown =
    /going down/i.test(state.loginFailure?.message ?? '') ||
    state.wait?.name === 'reboot' ||
    pendingPowerChange(state) === 'reboot';
  // After a login that worked, silence is more likely our own network, as when a laptop has just woken.
  const isGuestsAnswer = ['denied', 'refused'].includes(state.loginFailure?.reason ?? '');
  return Boolean(hasEnded) && !isGoingDown && (state.login === null || isGuestsAnswer);
}
