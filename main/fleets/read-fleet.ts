import type { MemberRun } from '../../app/fleet/fleet-view.ts';
import { RECORDING_VERSION } from '../../app/run/events.ts';
import { fold, startRun } from '../../app/run/fold.ts';
import type { RunState } from '../../app/run/fold.ts';
import { recordingPath } from '../runs/active-run.ts';
import { readHeadline } from '../store/headline.ts';
import type { Home } from '../store/home.ts';
import { isLocked } from '../store/lock.ts';
import { explain } from '../store/system-errors.ts';

const UNREADABLE = 'unreadable-run';

/** `live` gives the state of a run that this process drives, which saves reading it back. */
export async function readMembers(
  home: Home,
  { members, startedAt }: RunState,
  live: (id: string) => RunState | undefined = () => undefined,
): Promise<MemberRun[]> {
  const runs = members.map(async (member) => {
    const path = recordingPath(home, member.id);
    const own = live(member.id);
    const state =
      own ?? (await readHeadline(path).catch((error: unknown) => standIn(member.id, startedAt, error)));
    return {
      member,
      state,
      isWatched: state.endedAt === null && (own !== undefined || (await isLocked(path))),
    };
  });
  return Promise.all(runs);
}

export function isUnreadable({ state }: MemberRun): boolean {
  return state.aborted?.code === UNREADABLE;
}

/** A member without a verdict. If it were left out, the fleet would look as good as the others. */
function standIn(id: string, at: number, error: unknown): RunState {
  const unknown = { provider: null, image: null, fault: null, files: [], payload: null, checks: [] };
  const state = startRun({
    type: 'started',
    version: RECORDING_VERSION,
    at,
    id,
    name: id,
    allowEmpty: false,
    ...unknown,
  });
  return fold(state, { type: 'aborted', at, code: UNREADABLE, message: explain(error) });
}
