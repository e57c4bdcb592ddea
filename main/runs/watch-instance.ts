import { setTimeout as sleep } from 'node:timers/promises';
import { hasExpired } from '../../app/cloud/mark.ts';
import { warningTime } from '../../app/contract/launch-terms.ts';
import { waitSchema } from '../../app/contract/launch.ts';
import { formatTimeLeft } from '../../app/contract/wording.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Instance } from '../providers/provider.ts';
import type { Connection } from '../ssh/connection.ts';
import { quote } from '../ssh/quote.ts';
import { runCommand } from '../ssh/run-command.ts';
import type { Ledger } from '../store/ledger.ts';
import type { Recording } from '../store/recording.ts';
import { recordHop } from './hops.ts';
import { launchedTarget } from './launched-target.ts';
import { ifUnanswered } from './outside-view.ts';
import { addNote, announceWait } from './watch-context.ts';
import type { Guest } from './watch-context.ts';
import { recordVerdict, watchGuest } from './watch.ts';

// By the wall clock, because timers stand still while a laptop sleeps, and bills do not.
const CLOCK_MS = 500;

/** Takes an instance of ours from its creation to a verdict. */
export async function watchInstance(
  ledger: Ledger,
  instance: Instance,
  recording: Recording,
  stop: AbortSignal,
  onConnection: Guest['onConnection'],
): Promise<void> {
  const options = ledger.entry.watch ?? waitSchema.parse({ checks: recording.start.checks });
  const ending = new AbortController();
  const deadline = setTimeout(() => ending.abort(), options.timeoutSeconds * 1000);
  const clock = setInterval(() => hasRunOut(recording) && ending.abort(), CLOCK_MS);
  try {
    const host =
      ledger.entry.host ?? (await awaitAddress(instance, recording, AbortSignal.any([stop, ending.signal])));
    stop.throwIfAborted();
    if (host === null) return await recordVerdict(recording);
    if (ledger.entry.host === null) await ledger.update({ host });
    if (recording.state.host === null) recording.append({ type: 'created', host });
    if (instance.readBack)
      await recordHop(recording, 'provider', await instance.readBack().catch(ifUnanswered));

    const ownKey = ledger.entry.cloud?.publicKey;
    const guest: Guest = {
      target: await launchedTarget(ledger),
      outside: instance,
      timeIsUp: ending.signal,
      onConnection,
      afterLogin: ownKey ? (connection) => addOwnKey(connection, ownKey, recording) : undefined,
    };
    await watchGuest(guest, recording, options, stop);
  } finally {
    clearTimeout(deadline);
    clearInterval(clock);
  }
}

function hasRunOut(recording: Recording): boolean {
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
  instance: Instance,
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
