import { access, rm } from 'node:fs/promises';
import { z } from 'zod';
import { waitSchema } from '../../app/contract/launch.ts';
import { orderedSchema } from '../../app/run/events.ts';
import type { Ordered } from '../../app/run/events.ts';
import { fileOfRun } from './home.ts';
import type { Home } from './home.ts';
import { idsIn, ifMissing, readStored, writePrivate } from './json-file.ts';
import { removeLeftovers } from './replace-file.ts';
import { cannot } from './system-errors.ts';

const LEDGER_VERSION = 1;

const askedSchema = z.object({
  kind: z.string(),
  askedAt: z.number(),
  /** Null until the API has answered. */
  id: z.string().nullable(),
  /** It has been in one of the API's lists, so its absence from them means that it is gone. */
  isSeen: z.boolean(),
});

const cloudSchema = orderedSchema.omit({ scope: true }).extend({
  /** Each is written down before it is asked for. */
  resources: z.array(askedSchema),
  sshPort: z.number(),
  isPrivate: z.boolean(),
  jump: z.string().optional(),
  /** The user's own, which is added at the first login. */
  publicKey: z.string().optional(),
});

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
  cloud: cloudSchema.optional(),
  /** Set for a managed group, whose members share this entry and its key. */
  group: z.object({ isFollowed: z.boolean(), hostKeys: z.record(z.string(), z.string()) }).optional(),
  /** What another process needs to carry on after a crash. */
  watch: waitSchema.optional(),
  removeAfter: z.boolean().optional(),
  isDestroying: z.boolean().optional(),
  /** A lock also goes stale while its laptop sleeps, so this tells whether the owner has really died. */
  ownerPid: z.number().optional(),
});

/** An instance that may exist. It is written before the create call and removed only once the instance is gone. */
export type LedgerEntry = Omit<z.output<typeof entrySchema>, 'version'>;

export type CloudEntry = z.output<typeof cloudSchema>;
export type Asked = z.output<typeof askedSchema>;

/** One entry, in the hands of the process that holds the run's lock. */
export class Ledger {
  readonly home: Home;
  entry: LedgerEntry;
  private readonly isReadOnly: boolean;

  /** Without the lock it is read-only: changes then stay in memory. */
  constructor(home: Home, entry: LedgerEntry, { isReadOnly = false } = {}) {
    this.isReadOnly = isReadOnly;
    this.home = home;
    this.entry = entry;
  }

  /** It is on disk when this returns. */
  async update(changes: Partial<LedgerEntry> = {}): Promise<void> {
    this.entry = { ...this.entry, ...changes };
    if (!this.isReadOnly) await writeLedgerEntry(this.home, this.entry);
  }
}

export function orderIn({ cloud, scope }: LedgerEntry): Ordered | null {
  return cloud ? orderedSchema.parse({ ...cloud, scope }) : null;
}

export function knownHostsPath(home: Home, id: string): string {
  return fileOfRun(home.keys, id, '.known_hosts');
}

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
  await remove(launchKeyPath(home, id));
  await remove(knownHostsPath(home, id));
  for (const folder of [home.keys, home.ledger]) await removeLeftovers(folder, { prefix: `${id}.` });
  await remove(fileOfRun(home.ledger, id, '.json'));
}

/** In a damaged data folder, it may be a folder, or lie below a file. */
async function remove(path: string): Promise<void> {
  await rm(path, { force: true, recursive: true }).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'ENOTDIR') throw cannot('remove', path, error);
  });
}
