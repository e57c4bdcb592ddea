import { readFile } from 'node:fs/promises';
import { findProvider } from '../providers/registry.ts';
import type { SshTarget } from '../ssh/connection.ts';
import { keyFingerprint } from '../ssh/keys.ts';
import type { Home } from '../store/home.ts';
import { launchKeyPath, writeLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';

/** How to log in to an instance of ours. Its host key is pinned to the instance, because addresses are reused. */
export async function launchedTarget(
  home: Home,
  entry: LedgerEntry & { host: string; user: string },
): Promise<SshTarget> {
  const provider = findProvider(entry.provider);
  let pinned: Buffer | null = entry.hostKey === null ? null : Buffer.from(entry.hostKey, 'base64');
  return {
    user: entry.user,
    route: provider.routeTo(entry.host),
    isRemote: provider.id !== 'sandbox',
    methods: [
      { type: 'publickey', username: entry.user, key: await readFile(launchKeyPath(home, entry.id)) },
    ],
    hostKeys: {
      objection: (key) =>
        pinned && !pinned.equals(key)
          ? `The host key changed from ${keyFingerprint(pinned)} to ${keyFingerprint(key)}.`
          : null,
      pin: async (key) => {
        if (pinned) return;
        pinned = key;
        await writeLedgerEntry(home, { ...entry, hostKey: key.toString('base64') });
      },
    },
  };
}
