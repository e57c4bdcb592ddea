import { readHeadline } from '../store/headline.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { readLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { recordingPath } from './active-run.ts';

export interface GroupMember {
  host: string;
  incarnation: string;
}

/** The ledger entry that holds a run's key: its own, or that of the group of which it is still a member. */
export async function findOwnInstance(
  home: Home,
  id: string,
): Promise<{ entry: LedgerEntry; member?: GroupMember } | null> {
  const entry = await readLedgerEntry(home, id);
  if (entry) return entry.group ? null : { entry };
  const { fleet, host } = (await readHeadline(recordingPath(home, id)).catch(ifMissing(null))) ?? {};
  const owner = fleet ? await readLedgerEntry(home, fleet) : null;
  if (!owner || !host) return null;
  const { members } = await readHeadline(recordingPath(home, owner.id));
  const incarnation = members.find((member) => member.id === id && member.leftAt === null)?.incarnation;
  return incarnation ? { entry: owner, member: { host, incarnation } } : null;
}

export function hostKeyOf({ hostKey, group }: LedgerEntry, member: GroupMember | undefined): string | null {
  return member ? (group?.hostKeys[member.incarnation] ?? null) : hostKey;
}
