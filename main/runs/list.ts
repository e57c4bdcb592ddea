import type { RunListing } from '../../app/contract/views.ts';
import { messageOf } from '../../app/errors.ts';
import type { Home } from '../store/home.ts';
import { idsIn, ifMissing } from '../store/json-file.ts';
import { hasLedgerEntry, ledgerIds, orderIn, readLedgerEntry } from '../store/ledger.ts';
import { isLocked } from '../store/lock.ts';
import { readHeadline } from '../store/headline.ts';
import { recordingPath } from './active-run.ts';

export interface RunList {
  /** Newest first. */
  runs: RunListing[];
  /** Files that could not be read. One of them must not hide the other runs. */
  problems: string[];
}

/** The instances in the ledger, and with `includePast` every recording too. */
export async function listRuns(home: Home, includePast: boolean): Promise<RunList> {
  const ids = new Set([
    ...(await ledgerIds(home)),
    ...(includePast ? await idsIn(home.runs, '.ndjson') : []),
  ]);
  const problems: string[] = [];
  const report = (error: unknown): null => {
    problems.push(messageOf(error));
    return null;
  };

  const runs: RunListing[] = [];
  for (const id of ids) {
    const listing = await describeRun(home, id, report).catch(report);
    if (listing) runs.push(listing);
  }
  return { runs: runs.toSorted((left, right) => right.startedAt.localeCompare(left.startedAt)), problems };
}

async function describeRun(
  home: Home,
  id: string,
  report: (error: unknown) => null,
): Promise<RunListing | null> {
  const path = recordingPath(home, id);
  // Asked first: a run that ends in between then shows its verdict, rather than looking abandoned.
  const isWatched = await isLocked(path);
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
  };
}
