// The part of the fold that only a fleet's recording uses.
import type { Usage } from '../contract/wording.ts';
import type { EventOf } from './events.ts';

export interface MemberState extends Omit<EventOf<'member'>, 'type' | 'at' | 'hasLeft'> {
  leftAt: number | null;
}

export interface GroupState extends Omit<EventOf<'group'>, 'type' | 'at'> {
  usage: Usage;
}

export function withMember(
  members: MemberState[],
  { type: _type, at, hasLeft, ...member }: EventOf<'member'>,
): MemberState[] {
  const index = members.findIndex(({ id }) => id === member.id);
  const next = { ...member, leftAt: hasLeft ? (members[index]?.leftAt ?? at) : null };
  return index === -1 ? [...members, next] : members.with(index, next);
}

export function withGroup(
  before: GroupState | null,
  { type: _type, at, ...group }: EventOf<'group'>,
): GroupState {
  const { instances = 0, since = at, earlierMs = 0 } = before?.usage ?? {};
  return {
    ...group,
    usage: { instances: group.size, since: at, earlierMs: earlierMs + instances * (at - since) },
  };
}
