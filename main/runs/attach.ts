import { MAX_FLEET_SIZE, STARTUP_SCRIPT_TYPE } from '../../app/contract/launch-terms.ts';
import type { WaitOptions } from '../../app/contract/launch.ts';
import { plural } from '../../app/contract/wording.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Fleet } from '../fleets/fleet.ts';
import { beginFleet } from '../fleets/several.ts';
import { userTarget } from '../ssh/user-target.ts';
import type { TargetRequest } from '../ssh/user-target.ts';
import type { Home } from '../store/home.ts';
import type { Recording } from '../store/recording.ts';
import { beginRun, watchFields } from './active-run.ts';
import type { ActiveRun, StartFields } from './active-run.ts';
import { sourcesOf } from './run-files.ts';
import { watchGuest } from './watch.ts';

export interface AttachRequest extends Omit<TargetRequest, 'onPinned' | 'destination'> {
  destinations: string[];
  /** What the guests should hold. */
  expected?: UserData | undefined;
  options: WaitOptions;
}

/** One host is a run, and more are a fleet. All that can be refused is settled first, so one bad host starts none. */
export async function startAttach(home: Home, request: AttachRequest): Promise<ActiveRun> {
  const { destinations, options } = request;
  if (destinations.length > MAX_FLEET_SIZE)
    throw new FirstbootError('usage', 'usage', `One watch takes up to ${MAX_FLEET_SIZE} hosts.`);
  // Only there is a startup script sent apart from the user-data.
  const isForGoogle = request.expected?.files.some(({ type }) => type === STARTUP_SCRIPT_TYPE);
  const expected =
    request.expected &&
    (await encode(request.expected, isForGoogle ? 'google' : 'sandbox', { allowEmpty: options.allowEmpty }));
  if (expected) requireSendable(expected);
  const fields = {
    name: plural(destinations.length, 'host'),
    provider: null,
    ...watchFields(options),
    ...(expected && sourcesOf(expected)),
  };

  const starters: ((fleet?: Fleet) => Promise<ActiveRun>)[] = [];
  for (const destination of destinations) starters.push(await prepare(home, request, destination, fields));
  const [first, second] = starters;
  return first && !second ? first() : beginFleet(home, fields, options.parallel, starters);
}

async function prepare(
  home: Home,
  request: AttachRequest,
  destination: string,
  fields: StartFields,
): Promise<(fleet?: Fleet) => Promise<ActiveRun>> {
  const pinned: string[] = [];
  let current: Recording | undefined;
  const onPinned = (message: string): void => {
    // Jump hosts have keys too, and they all share one note.
    pinned.push(message);
    current?.append({ type: 'note', code: 'host-key-pinned', message: pinned.join(' ') });
  };
  const target = await userTarget({ ...request, destination, onPinned });
  return (fleet) =>
    beginRun(home, { ...fields, name: destination, fleet: fleet?.id ?? null }, (drive) => {
      current = drive.recording;
      current.append({ type: 'created', host: destination });
      return watchGuest({ target, takeTurn: fleet?.turns.take }, drive, request.options);
    });
}
