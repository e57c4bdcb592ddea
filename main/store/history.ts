import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { RECORDING_VERSION } from '../../app/run/events.ts';
import { readEventLines } from './event-lines.ts';
import { removeRecording } from './headline.ts';
import type { Home } from './home.ts';
import { idsIn, ifMissing, parseStored } from './json-file.ts';
import { ledgerIds } from './ledger.ts';
import { isLocked } from './lock.ts';
import { removeLeftovers } from './replace-file.ts';

export const HISTORY_BYTES = 1024 ** 3;
const MEMBERS_TIDY_MS = 60_000;
// No write that is still going on is this old.
const LEFTOVER_AGE_MS = 3_600_000;

const tidiedAt = new WeakMap<Home, number>();

const startSchema = z.object({ type: z.literal('started'), fleet: z.string().nullish() });

interface Entry {
  id: string;
  path: string;
  size: number;
  changedAt: number;
}

/**
 * Makes room for a run. It looks at every recording, so the members of a fleet, which come by the hundred,
 * share one look a minute. A file that cannot be deleted is no reason to refuse a run.
 */
export async function tidyBeforeRun(home: Home, isMember: boolean): Promise<void> {
  const now = Date.now();
  if (isMember && Math.abs(now - (tidiedAt.get(home) ?? 0)) < MEMBERS_TIDY_MS) return;
  tidiedAt.set(home, now);
  const before = now - LEFTOVER_AGE_MS;
  await Promise.allSettled([
    trimHistory(home),
    ...[home.runs, home.ledger, home.catalogs].map((folder) => removeLeftovers(folder, { before })),
    // The folder itself may be one that the user has other files in.
    ...[home.draft, home.presets, home.accounts].map((path) =>
      removeLeftovers(home.root, { prefix: `${basename(path)}.`, before }),
    ),
  ]);
}

/**
 * Deletes the oldest recordings until the rest fit into `limit`, and gives how many went. A fleet goes with
 * all its members or not at all, and nothing goes while it is watched or has an instance.
 */
export async function trimHistory(home: Home, limit: number = HISTORY_BYTES): Promise<number> {
  const entries = (
    await Promise.all((await idsIn(home.runs, '.ndjson')).map((id) => entryOf(home, id)))
  ).flat();
  let excess = sizeOf(entries) - limit;
  if (excess <= 0) return 0;

  let deleted = 0;
  for (const group of await oldestFirst(entries)) {
    if (excess <= 0) break;
    if (await isInUse(home, group)) continue;
    for (const { path } of group) await removeRecording(path);
    excess -= sizeOf(group);
    deleted += group.length;
  }
  return deleted;
}

async function entryOf(home: Home, id: string): Promise<Entry[]> {
  const path = join(home.runs, `${id}.ndjson`);
  const found = await stat(path).catch(ifMissing(null));
  return found ? [{ id, path, size: found.size, changedAt: found.mtimeMs }] : [];
}

function sizeOf(entries: Entry[]): number {
  return entries.reduce((sum, { size }) => sum + size, 0);
}

async function oldestFirst(entries: Entry[]): Promise<Entry[][]> {
  const groups = new Map<string, Entry[]>();
  const unread = new Set<string>();
  for (const entry of entries) {
    // What this release cannot read, it cannot know to be unneeded.
    const start = await readStart(entry.path).catch(() => null);
    if (!start) unread.add(entry.id);
    const key = start?.fleet ?? entry.id;
    const group = groups.get(key) ?? [];
    group.push(entry);
    groups.set(key, group);
  }
  const age = (group: Entry[]): number => Math.max(...group.map(({ changedAt }) => changedAt));
  return [...groups.values()]
    .filter((group) => !group.some(({ id }) => unread.has(id)))
    .toSorted((left, right) => age(left) - age(right));
}

async function readStart(path: string): Promise<z.output<typeof startSchema> | null> {
  for await (const line of readEventLines(path, 0))
    return parseStored(line.toString(), path, startSchema, RECORDING_VERSION);
  return null;
}

async function isInUse(home: Home, group: Entry[]): Promise<boolean> {
  // The lock is asked first: a launch writes to the ledger before it lets go of it.
  for (const { path } of group) if (await isLocked(path)) return true;
  const existing = await ledgerIds(home);
  return group.some(({ id }) => existing.includes(id));
}
