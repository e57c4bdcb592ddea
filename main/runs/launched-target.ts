import { readFile } from 'node:fs/promises';
import { FirstbootError } from '../../app/errors.ts';
import { isLoopback } from '../cloud/pace.ts';
import { findProvider } from '../providers/registry.ts';
import type { SshTarget } from '../ssh/connection.ts';
import { keyFingerprint } from '../ssh/keys.ts';
import { launchKeyPath } from '../store/ledger.ts';
import type { Ledger } from '../store/ledger.ts';

/** How to log in to an instance of ours. Its host key is pinned to the instance, because addresses are reused. */
export async function launchedTarget(ledger: Ledger): Promise<SshTarget> {
  const { home, entry } = ledger;
  const { host, user } = entry;
  if (!host || !user) throw new FirstbootError('provider', 'no-login', 'The instance has no address yet.');
  const route = await (await findProvider(entry.provider)).routeTo({ ...entry, host });
  let pinned: Buffer | null = entry.hostKey === null ? null : Buffer.from(entry.hostKey, 'base64');
  return {
    user,
    route,
    isRemote: entry.cloud !== undefined && !isLoopback(host),
    methods: [{ type: 'publickey', username: user, key: await readFile(launchKeyPath(home, entry.id)) }],
    hostKeys: {
      objection: (key) =>
        pinned && !pinned.equals(key)
          ? `The host key changed from ${keyFingerprint(pinned)} to ${keyFingerprint(key)}.`
          : null,
      pin: async (key) => {
        if (pinned) return;
        pinned = key;
        await ledger.update({ hostKey: key.toString('base64') });
      },
    },
  };
}
