import type { WaitOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import { toStoredBytes, toStoredFile } from '../../app/run/stored-files.ts';
import type { Connection, SshTarget } from '../ssh/connection.ts';
import { userTarget } from '../ssh/user-target.ts';
import type { TargetRequest } from '../ssh/user-target.ts';
import type { Home } from '../store/home.ts';
import type { Recording } from '../store/recording.ts';
import { beginRun } from './active-run.ts';
import type { ActiveRun } from './active-run.ts';
import { watchGuest } from './watch.ts';

export interface AttachRequest extends Omit<TargetRequest, 'onPinned'> {
  /** What the guest should hold. */
  expected?: UserData | undefined;
  options: WaitOptions;
  onConnection?: (connection: Connection) => void;
}

export interface PreparedAttach {
  target: SshTarget;
  start(): Promise<ActiveRun>;
}

/** Settles all that can be refused first, so that one bad host of several starts none of them. */
export async function prepareAttach(home: Home, request: AttachRequest): Promise<PreparedAttach> {
  const { destination, options, onConnection } = request;
  const expected =
    request.expected && (await encode(request.expected, 'sandbox', { allowEmpty: options.allowEmpty }));
  if (expected) requireSendable(expected);

  const pinned: string[] = [];
  let current: Recording | undefined;
  const onPinned = (message: string): void => {
    // Jump hosts have keys too, and they all share one note.
    pinned.push(message);
    current?.append({ type: 'note', code: 'host-key-pinned', message: pinned.join(' ') });
  };
  const target = await userTarget({ ...request, onPinned });
  const fields = {
    name: destination,
    provider: null,
    image: null,
    fault: null,
    files: expected?.files.map(toStoredFile) ?? [],
    payload: expected ? toStoredBytes(expected.payload) : null,
    allowEmpty: options.allowEmpty,
    checks: options.checks,
  };
  const drive = (recording: Recording, stop: AbortSignal): Promise<void> => {
    current = recording;
    recording.append({ type: 'created', host: destination });
    return watchGuest({ target, onConnection }, recording, options, stop);
  };
  return { target, start: () => beginRun(home, fields, drive) };
}
