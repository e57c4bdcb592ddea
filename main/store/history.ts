import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { RECORDING_VERSION } from '../../app/run/events.ts';
import { readEventLines } from './event-lines.ts';
import type { Home } from './home.ts';
import { idsIn, ifMissing, parseStored } from './json-file.ts';
import { ledgerIds } from './ledger.ts';
import { isLocked } from './lock.ts';

export const HISTORY_BYTES = 1024 ** 3;

const startSchema = z.object({ type: z.literal('started'), fleet: z.string().nullish() });

interface Entry {
  id: string;
  path: string;
  size: number;
  changedAt: number;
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
    for (const { path } of group) await rm(path, { force: true });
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
    groups.set(key, [...(groups.get(key) ?? []), entry]);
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
