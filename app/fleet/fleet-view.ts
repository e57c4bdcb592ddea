import type { FleetView, MemberView, SharedCause } from '../contract/fleets.ts';
import { STAGES, STAGE_LABELS, WAIT_LABELS } from '../contract/run-terms.ts';
import { VERDICTS, worstVerdict } from '../contract/verdicts.ts';
import { CAUSE_VERDICTS } from '../diagnosis/codes.ts';
import type { CauseCode } from '../diagnosis/codes.ts';
import type { Cause } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import type { MemberState } from '../run/fleet-state.ts';

export interface MemberRun {
  member: MemberState;
  state: RunState;
  isWatched: boolean;
}

export function viewFleet(
  { group, fleetSize }: Pick<RunState, 'group' | 'fleetSize'>,
  runs: MemberRun[],
): FleetView {
  const members = runs.map(viewMember);
  const counted = members.filter(({ counts }) => counts);
  const verdicts = counted.flatMap(({ verdict }) => verdict ?? []);
  const present = members.filter(({ hasLeft }) => !hasLeft).length;
  return {
    members,
    causes: shareCauses(runs.filter((_, index) => members[index]?.counts).map(({ state }) => state)),
    verdict: verdicts.length > 0 ? worstVerdict(verdicts) : null,
    isComplete: present > 0 && present === (group?.size ?? fleetSize) && verdicts.length === counted.length,
  };
}

function viewMember({ member, state, isWatched }: MemberRun): MemberView {
  const { id, name, host, startedAt, endedAt, outcome, steps } = state;
  const { leftAt, isOutdated } = member;
  return {
    id,
    name: member.name || name,
    host,
    stage: stageOf(state, isWatched),
    verdict: outcome?.verdict ?? null,
    isWatched,
    isOutdated,
    hasLeft: leftAt !== null,
    counts: leftAt === null || (outcome !== null && endedAt !== null && endedAt < leftAt),
    startedAt,
    endedAt,
    steps,
  };
}

function stageOf({ outcome, aborted, wait, cloudInit }: RunState, isWatched: boolean): string {
  if (outcome) return '';
  if (aborted || !isWatched) return aborted?.message ?? 'Nothing watches it.';
  const stage = STAGES.findLast((name) => cloudInit.stages[name] !== 'pending');
  if (wait?.name === 'cloud-init' && stage) return `cloud-init: ${STAGE_LABELS[stage]}`;
  return wait ? WAIT_LABELS[wait.name] : 'Starting';
}

function shareCauses(states: RunState[]): SharedCause[] {
  const shared = new Map<string, SharedCause>();
  for (const { id, outcome } of states) {
    for (const cause of outcome?.causes ?? []) {
      const { code, file, line, message } = cause;
      const verdict = CAUSE_VERDICTS[code as CauseCode] ?? outcome?.verdict;
      const known = shared.get(keyOf(cause)) ?? { code, file, line, message, verdict, memberIds: [] };
      if (known.memberIds.at(-1) !== id) known.memberIds.push(id);
      shared.set(keyOf(cause), known);
    }
  }
  return [...shared.values()].toSorted(
    (left, right) =>
      right.memberIds.length - left.memberIds.length ||
      VERDICTS.indexOf(left.verdict) - VERDICTS.indexOf(right.verdict),
  );
}

/** One line is one cause. Without a line, messages are told apart by their words, less hosts' own numbers and keys. */
function keyOf({ code, file, line, message }: Cause): string {
  return JSON.stringify([
    code,
    file,
    line ?? message.replace(/SHA256:\S+|\d+/g, '').replace(/attempts/, 'attempt'),
  ]);
}
