import type { RunListing } from '../../app/contract/views.ts';
import { viewFleet } from '../../app/fleet/fleet-view.ts';
import type { RunState } from '../../app/run/fold.ts';
import { readMembers } from '../fleets/read-fleet.ts';
import type { Home } from '../store/home.ts';
import { idsIn, ifMissing } from '../store/json-file.ts';
import { hasLedgerEntry, ledgerIds, orderIn, readLedgerEntry } from '../store/ledger.ts';
import { isLocked } from '../store/lock.ts';
import { readHeadline } from '../store/headline.ts';
import { explain } from '../store/system-errors.ts';
import { recordingPath } from './active-run.ts';

export interface RunList {
  /** Newest first. */
  runs: RunListing[];
  /** Files that could not be read. One of them must not hide the other runs. */
  problems: string[];
}

// A run never changes its fleet, and a fleet's hundreds of members need not be read at each listing.
const members = new Set<string>();

/** The instances in the ledger, and with `includePast` every recording too. */
export async function listRuns(home: Home, includePast: boolean): Promise<RunList> {
  const inLedger = new Set(await ledgerIds(home));
  const problems: string[] = [];
  const report = (error: unknown): null => {
    problems.push(explain(error));
    return null;
  };

  const past = includePast ? await idsIn(home.runs, '.ndjson').catch(report) : null;
  const ids = new Set([...inLedger, ...(past ?? [])]);

  const runs: RunListing[] = [];
  for (const id of ids) {
    // Its fleet stands for it, unless it has an instance of its own.
    if (members.has(recordingPath(home, id)) && !inLedger.has(id)) continue;
    const listing = await describeRun(home, id, report).catch(report);
    if (listing?.fleet) members.add(recordingPath(home, id));
    if (listing && (!listing.fleet || listing.exists)) runs.push(listing);
  }
  return {
    runs: runs
      .map((listing) => withMembers(listing, runs))
      .toSorted((left, right) => right.startedAt.localeCompare(left.startedAt)),
    problems,
  };
}

async function describeRun(
  home: Home,
  id: string,
  report: (error: unknown) => null,
): Promise<RunListing | null> {
  const path = recordingPath(home, id);
  // Asked first: a run that ends in between then shows its verdict, rather than looking abandoned.
  const isWatched = await isLocked(path).catch(() => false);
  const entry = await readLedgerEntry(home, id).catch(report);
  const state = await readHeadline(path).catch(ifMissing(null)).catch(report);
  const known = state ? { ...state, createdAt: new Date(state.startedAt).toISOString() } : entry;
  if (!known) return null;
  return {
    id,
    name: known.name,
    provider: known.provider,
    host: known.host,
    startedAt: known.createdAt,
    verdict: state?.outcome?.verdict ?? null,
    phase: state?.endedAt ? 'ended' : isWatched ? 'watching' : 'abandoned',
    exists: entry !== null || (await hasLedgerEntry(home, id)),
    order: state?.order ?? (entry && orderIn(entry)),
    usage: state?.group?.usage ?? { instances: 1, since: Date.parse(known.createdAt), earlierMs: 0 },
    kind: state?.kind ?? (entry?.group ? 'group' : 'run'),
    fleet: state?.fleet ?? null,
    // A fleet has no verdict of its own if it was followed until stopped, or its members were resumed one by one.
    ...(state && state.kind !== 'run' && !state.outcome && !isWatched && (await fromMembers(home, state))),
  };
}

async function fromMembers(home: Home, state: RunState): Promise<Partial<RunListing>> {
  const view = viewFleet(state, await readMembers(home, state));
  if (view.isComplete) return { verdict: view.verdict, phase: 'ended' };
  return view.members.some(({ isWatched }) => isWatched) ? { phase: 'watching' } : {};
}

/** A fleet exists, and bills, for as long as any of its members does. */
function withMembers(listing: RunListing, all: RunListing[]): RunListing {
  const existing = listing.kind === 'fleet' ? all.filter(({ fleet }) => fleet === listing.id) : [];
  const [first] = existing;
  return first
    ? { ...listing, exists: true, order: first.order, usage: { ...first.usage, instances: existing.length } }
    : listing;
}
