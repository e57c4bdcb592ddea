import type { HostKeyPolicy } from './connection.ts';
import { keyFingerprint } from './keys.ts';

/** Trusts the key of the first login, and no other after it. Keys are in base64. */
export function pinnedHostKey(known: string | null, save: (key: string) => Promise<void>): HostKeyPolicy {
  let pinned: Buffer | null = known === null ? null : Buffer.from(known, 'base64');
  return {
    objection: (key) =>
      pinned && !pinned.equals(key)
        ? `The host key changed from ${keyFingerprint(pinned)} to ${keyFingerprint(key)}.`
        : null,
    pin: async (key) => {
      if (pinned) return;
      pinned = key;
      await save(key.toString('base64'));
    },
  };
}
