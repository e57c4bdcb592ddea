import type { AsyncEntry } from '@napi-rs/keyring';

const SERVICE = 'Firstboot';

async function entryFor(key: string): Promise<AsyncEntry> {
  const keyring = await import('@napi-rs/keyring');
  // Its fallback on Linux is the kernel's keyring, which forgets at logout and would pass for a keychain.
  return new keyring.AsyncEntry(SERVICE, key, { linux: { store: 'secret-service' } });
}

/** False if this machine has no keychain, or it stays locked. */
export async function storeSecret(key: string, secret: string): Promise<boolean> {
  try {
    // As bytes, because Windows would store text as UTF-16, and a long token would then not fit.
    await (await entryFor(key)).setSecret(Buffer.from(secret));
    return true;
  } catch {
    return false;
  }
}

export async function readSecret(key: string): Promise<string | null> {
  const bytes = await (await entryFor(key)).getSecret();
  return bytes ? Buffer.from(bytes).toString() : null;
}

export async function deleteSecret(key: string): Promise<void> {
  await (await entryFor(key)).deleteCredential();
}
