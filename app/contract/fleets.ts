import { z } from 'zod';
import type { Cause, StepResult } from '../run/events.ts';
import { placementSchema } from './clouds.ts';
import { GROUP_CLOUDS } from './launch-terms.ts';
import { VERDICTS, VERDICT_LABELS } from './verdicts.ts';
import type { Verdict } from './verdicts.ts';

/** Where to look for groups and templates. */
export const whereSchema = placementSchema
  .pick({ account: true, region: true })
  .extend({ provider: z.enum(GROUP_CLOUDS) });
export type Where = z.output<typeof whereSchema>;

/** The strictest of the clouds' rules, so that a name that works on one works on all. */
export const resourceNameSchema = z
  .string()
  .regex(
    /^[a-z](?:[a-z\d-]{1,61}[a-z\d])$/,
    'must be 3 to 63 lower-case letters, digits and hyphens, starting with a letter',
  );

export interface MemberView {
  id: string;
  name: string;
  host: string | null;
  /** What it is waiting for, or else how it ended without a verdict. */
  stage: string;
  verdict: Verdict | null;
  isWatched: boolean;
  /** It was made from other user-data than a new member would be. */
  isOutdated: boolean;
  hasLeft: boolean;
  /** False if the group removed it before its verdict, which then says nothing about the user-data. */
  counts: boolean;
  startedAt: number;
  endedAt: number | null;
  steps: { label: string; result: StepResult | null }[];
}

/** Members that went wrong in one way. */
export interface SharedCause extends Pick<Cause, 'code' | 'file' | 'line' | 'message'> {
  verdict: Verdict;
  memberIds: string[];
}

export interface FleetView {
  members: MemberView[];
  /** Those that the most members share come first. */
  causes: SharedCause[];
  /** The worst so far. Null while no member has one. */
  verdict: Verdict | null;
  /** Every member that is meant to be there has its verdict. */
  isComplete: boolean;
}

export interface Browsed {
  region: string;
  templates: { id: string; label: string }[];
  groups: { name: string; size: number }[];
}

export interface TemplateDiff {
  id: string;
  /** In unified form, from the template to the project. Empty if they are the same. */
  patch: string;
}

/** "7 of 40". */
export function describeShare({ memberIds }: SharedCause, { members }: FleetView): string {
  return `${memberIds.length} of ${members.filter(({ counts }) => counts).length}`;
}

export function durationOfMember({ startedAt, endedAt }: MemberView, now: number): number {
  return (endedAt ?? now) - startedAt;
}

const SLOWEST_NAMED = 3;

export function slowestMembers({ members }: FleetView, now: number): MemberView[] {
  return members
    .filter(({ counts, endedAt, isWatched }) => counts && (endedAt !== null || isWatched))
    .toSorted((left, right) => durationOfMember(right, now) - durationOfMember(left, now))
    .slice(0, SLOWEST_NAMED);
}

/** "33 ready, 7 failed." */
export function tallyOf({ members }: FleetView): string {
  const counted = members.filter(({ counts }) => counts);
  const pieces = [...VERDICTS.toReversed(), null].flatMap((kind) => {
    const count = counted.filter(({ verdict }) => verdict === kind).length;
    return count > 0 ? `${count} ${kind ? VERDICT_LABELS[kind].toLowerCase() : 'without a verdict'}` : [];
  });
  return pieces.length > 0 ? `${pieces.join(', ')}.` : '';
}
