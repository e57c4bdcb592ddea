import type { MemberRun } from '../../app/fleet/fleet-view.ts';
import type { RunState } from '../../app/run/fold.ts';
import { recordingPath } from '../runs/active-run.ts';
import { readHeadline } from '../store/headline.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { isLocked } from '../store/lock.ts';

/** `live` gives the state of a run that this process drives, which saves reading it back. */
export async function readMembers(
  home: Home,
  { members }: RunState,
  live: (id: string) => RunState | undefined = () => undefined,
): Promise<MemberRun[]> {
  const runs = members.map(async (member) => {
    const path = recordingPath(home, member.id);
    const own = live(member.id);
    const state = own ?? (await readHeadline(path).catch(ifMissing(null)));
    if (!state) return [];
    return {
      member,
      state,
      isWatched: state.endedAt === null && (own !== undefined || (await isLocked(path))),
    };
  });
  return (await Promise.all(runs)).flat();
}
