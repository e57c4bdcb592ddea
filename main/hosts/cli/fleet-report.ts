import { describeShare, durationOfMember, slowestMembers, tallyOf } from '../../../app/contract/fleets.ts';
import type { FleetView, MemberView } from '../../../app/contract/fleets.ts';
import type { Verdict } from '../../../app/contract/verdicts.ts';
import { formatDuration, formatPlace } from '../../../app/contract/wording.ts';
import { viewFleet } from '../../../app/fleet/fleet-view.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { readMembers } from '../../fleets/read-fleet.ts';
import type { Home } from '../../store/home.ts';
import type { Recording } from '../../store/recording.ts';
import { print, printTable } from './output.ts';
import { paintVerdict, printCause, printRun, runAsJson } from './report.ts';

export interface FleetReport {
  state: RunState;
  view: FleetView;
  runs: Map<string, RunState>;
  /** Null if it was stopped while a member was still without one. */
  verdict: Verdict | null;
}

// For more, each member's own report would bury the summary.
const MOST_MEMBERS_IN_FULL = 3;

export async function readFleet(
  home: Home,
  state: RunState,
  recordings: Map<string, Recording>,
): Promise<FleetReport> {
  const members = await readMembers(home, state, (id) => recordings.get(id)?.state);
  const view = viewFleet(state, members);
  const runs = new Map(members.map((member) => [member.state.id, member.state]));
  return { state, view, runs, verdict: state.outcome?.verdict ?? (view.isComplete ? view.verdict : null) };
}

/** Public. Fields may be added, never renamed. */
export function fleetAsJson(
  { state, view, runs, verdict }: FleetReport,
  more: (id: string) => object = () => ({}),
): object {
  const { id, group, outcome, notes, order, isDestroyed } = state;
  return {
    verdict,
    runs: view.members.flatMap(({ id: runId, name, isOutdated, hasLeft, counts }) => {
      const run = runs.get(runId);
      return run?.outcome
        ? { ...runAsJson(run), member: { name, isOutdated, hasLeft, counts }, ...more(runId) }
        : [];
    }),
    id,
    causes: [
      ...(outcome?.causes ?? []).map((cause) => ({ ...cause, verdict: 'timed-out', memberIds: [] })),
      ...view.causes,
    ],
    notes,
    slowest: slowestMembers(view, Date.now()).map((member) => member.id),
    group: group && {
      name: group.name,
      size: group.size,
      template: group.templateId,
      order,
      destroyed: isDestroyed,
    },
  };
}

export function printFleet(
  { state, view, runs, verdict }: FleetReport,
  printMore: (id: string) => void = () => {},
): void {
  const { members, causes } = view;
  const counted = members.filter(({ counts }) => counts);
  for (const { id, name } of counted.length <= MOST_MEMBERS_IN_FULL ? counted : []) {
    const run = runs.get(id);
    if (run?.outcome) printRun({ ...run, name });
    printMore(id);
  }
  if (members.length > 0)
    printTable([['MEMBER', 'RUN', 'HOST', 'VERDICT', 'TIME', 'STEPS', ''], ...members.map(toRow)]);

  if (verdict) print(paintVerdict(verdict), `: ${state.name}. ${tallyOf(view)}`);
  for (const cause of state.outcome?.causes ?? []) printCause(cause, '');
  for (const cause of causes) {
    const place = formatPlace(cause);
    print('  ', `${describeShare(cause, view)}: ${place && `${place}: `}${cause.message} [${cause.code}]`);
  }
  const slowest = counted.length > MOST_MEMBERS_IN_FULL ? slowestMembers(view, Date.now()) : [];
  if (slowest.length > 0)
    print('  ', `Slowest: ${slowest.map((member) => `${member.name} (${timeOf(member)})`).join(', ')}`);
  for (const { code, message } of state.notes)
    print(
      '  ',
      `Note: ${message}${code === 'late-members' ? ' To move them there, attach the file to the project, and put the command into a script.' : ''}`,
    );
}

function toRow(member: MemberView): string[] {
  const { id, name, host, verdict, steps, isOutdated, hasLeft, counts } = member;
  const remarks = [
    isOutdated && 'older user-data',
    hasLeft && (counts ? 'left the group' : 'removed before its verdict'),
  ];
  const passed = steps.filter(({ result }) => result?.exitCode === 0).length;
  return [
    name,
    id,
    host ?? '-',
    verdict ?? 'none',
    timeOf(member),
    steps.length > 0 ? `${passed} of ${steps.length}` : '-',
    remarks.filter(Boolean).join(', '),
  ];
}

function timeOf(member: MemberView): string {
  return formatDuration(durationOfMember(member, Date.now()));
}
