import { access, rm } from 'node:fs/promises';
import { z } from 'zod';
import { fileOfRun } from './home.ts';
import type { Home } from './home.ts';
import { idsIn, ifMissing, readStored, writePrivate } from './json-file.ts';

const LEDGER_VERSION = 1;

const entrySchema = z.object({
  version: z.literal(LEDGER_VERSION),
  id: z.string(),
  name: z.string(),
  provider: z.string(),
  /** The provider's account or engine that holds it, if that is not the default one. */
  scope: z.string().nullish(),
  createdAt: z.string(),
  /** Null until the provider has answered. */
  host: z.string().nullable(),
  user: z.string().nullable(),
  /** The instance's public host key in base64, from the first login on. */
  hostKey: z.string().nullable(),
});

/** An instance that may exist. It is written before the create call and removed only once the instance is gone. */
export type LedgerEntry = Omit<z.output<typeof entrySchema>, 'version'>;

export function launchKeyPath(home: Home, id: string): string {
  return fileOfRun(home.keys, id, '');
}

export function writeLedgerEntry(home: Home, entry: LedgerEntry): Promise<void> {
  return writePrivate(
    fileOfRun(home.ledger, entry.id, '.json'),
    JSON.stringify({ version: LEDGER_VERSION, ...entry }, null, 2),
  );
}

export function readLedgerEntry(home: Home, id: string): Promise<LedgerEntry | null> {
  return readStored(fileOfRun(home.ledger, id, '.json'), entrySchema, LEDGER_VERSION);
}

/** True also for an entry that cannot be read: its instance may exist all the same. */
export function hasLedgerEntry(home: Home, id: string): Promise<boolean> {
  return access(fileOfRun(home.ledger, id, '.json')).then(() => true, ifMissing(false));
}

export function ledgerIds(home: Home): Promise<string[]> {
  return idsIn(home.ledger, '.json');
}

/** The key goes first: an entry without a key is still listed, but a key without an entry is forgotten. */
export async function removeLedgerEntry(home: Home, id: string): Promise<void> {
  await rm(launchKeyPath(home, id), { force: true });
  await rm(fileOfRun(home.ledger, id, '.json'), { force: true });
}
