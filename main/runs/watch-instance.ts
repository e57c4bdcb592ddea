import { setTimeout as sleep } from 'node:timers/promises';
import { hasExpired } from '../../app/cloud/mark.ts';
import { warningTime } from '../../app/contract/launch-terms.ts';
import { waitSchema } from '../../app/contract/launch.ts';
import type { WaitOptions } from '../../app/contract/launch.ts';
import { formatTimeLeft } from '../../app/contract/wording.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Instance } from '../providers/provider.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import { quote } from '../../app/userdata/quote.ts';
import { runCommand } from '../ssh/run-command.ts';
import type { Ledger } from '../store/ledger.ts';
import type { Recording } from '../store/recording.ts';
import type { Drive } from './active-run.ts';
import { recordHop } from './hops.ts';
import { launchedTarget } from './launched-target.ts';
import { ifUnanswered } from './outside-view.ts';
import { addNote, announceWait } from './watch-context.ts';
import type { Guest } from './watch-context.ts';
import { recordVerdict, watchGuest } from './watch.ts';

// By the wall clock, because timers stand still while a laptop sleeps, and bills do not.
const CLOCK_MS = 500;

/** An instance of which its provider can be asked. */
export interface Watched extends Pick<Guest, 'takeTurn'> {
  options: WaitOptions;
  instance: Pick<Instance, 'pollMs' | 'inspect' | 'readConsole' | 'readBack'>;
  /** Null until the provider has given it an address. */
  host: string | null;
  targetAt(host: string): Promise<SshTarget>;
  ownKey: string | undefined;
  /** Ends the watch with the verdict that it has by then. */
  isOver?: AbortSignal;
}

export function asWatched(ledger: Ledger, instance: Instance): Watched {
  const { watch = waitSchema.parse({}), host, cloud } = ledger.entry;
  const targetAt = async (address: string): Promise<SshTarget> => {
    if (ledger.entry.host === null) await ledger.update({ host: address });
    return launchedTarget(ledger);
  };
  return { options: watch, instance, host, targetAt, ownKey: cloud?.publicKey };
}

/** Takes an instance from its creation to a verdict. */
export async function watchInstance(watched: Watched, drive: Drive): Promise<void> {
  const { options, instance, ownKey, takeTurn, isOver } = watched;
  const { recording, stop } = drive;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const deadline = setTimeout(end, options.timeoutSeconds * 1000);
  // Nothing awaits these, so a note that cannot be written would end the process before it has cleaned up.
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    end();
  };
  const lookAtClock = async (): Promise<unknown> => hasRunOut(recording) && end();
  const clock = setInterval(() => void lookAtClock().catch(fail), CLOCK_MS);
  // Asked once more, so that an instance which was taken away is not called slow.
  const endFromOutside = (): void => void noteIfGone(instance, recording).catch(ifUnanswered).then(end, fail);
  if (isOver?.aborted) endFromOutside();
  isOver?.addEventListener('abort', endFromOutside);
  try {
    const host =
      watched.host ?? (await awaitAddress(instance, recording, AbortSignal.any([stop, ending.signal])));
    stop.throwIfAborted();
    if (host === null) return await recordVerdict(recording);
    const target = await watched.targetAt(host);
    if (recording.state.host === null) recording.append({ type: 'created', host });
    if (instance.readBack)
      await recordHop(recording, 'provider', await instance.readBack().catch(ifUnanswered));

    const afterLogin = ownKey
      ? (connection: Connection): Promise<void> => addOwnKey(connection, ownKey, recording)
      : undefined;
    await watchGuest(
      { target, outside: instance, timeIsUp: ending.signal, afterLogin, takeTurn },
      drive,
      options,
    );
    if (failure) throw failure;
  } finally {
    clearTimeout(deadline);
    clearInterval(clock);
    isOver?.removeEventListener('abort', endFromOutside);
  }
}

async function noteIfGone(instance: Watched['instance'], recording: Recording): Promise<void> {
  if ((await instance.inspect()) === null) recording.append({ type: 'provider-state', state: 'gone' });
}

/** It also warns when the end is near. */
export function hasRunOut(recording: Recording): boolean {
  const { order, startedAt, endedAt } = recording.state;
  if (!order?.expiresAt || endedAt !== null) return false;
  const now = Date.now();
  if (now >= warningTime(startedAt, Date.parse(order.expiresAt)))
    addNote(
      recording,
      'ttl-ending',
      `The instance is destroyed when its time to live ends: ${formatTimeLeft(order.expiresAt, now)}.`,
    );
  if (!hasExpired(order.expiresAt, now)) return false;
  addNote(recording, 'ttl-ended', 'The time to live ended before the run did.');
  return true;
}

/** Null if the instance is gone or time is up. */
async function awaitAddress(
  instance: Watched['instance'],
  recording: Recording,
  signal: AbortSignal,
): Promise<string | null> {
  while (!signal.aborted) {
    const status = await instance.inspect().catch((error: unknown) => {
      if (!(error instanceof FirstbootError)) throw error;
      announceWait(recording, 'address', error.message);
    });
    const state = status === null ? 'gone' : status?.state;
    if (state && state !== recording.state.providerState) recording.append({ type: 'provider-state', state });
    if (status === null || status?.host) return status?.host ?? null;
    if (status)
      announceWait(recording, 'address', `The provider says "${status.state}", and has given it none yet.`);
    await sleep(instance.pollMs, undefined, { signal }).catch(() => {});
  }
  return null;
}

/** Over SSH, because some clouds take only one key, and others refuse a key that the account already has. */
async function addOwnKey(connection: Connection, key: string, recording: Recording): Promise<void> {
  const script = `umask 077; mkdir -p ~/.ssh && { grep -qsF -- "$1" ~/.ssh/authorized_keys || printf '\\n%s\\n' "$1" >>~/.ssh/authorized_keys; }`;
  const { exitCode, output } = await runCommand(connection, `sh -c ${quote(script)} sh ${quote(key)}`);
  if (exitCode !== 0)
    addNote(recording, 'own-key-not-added', `Your public key could not be added: ${output}`);
}
