// Accounts that the user typed in. Their secrets go to the keychain or stay in memory, and never reach a file.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { AccountView, CloudForm } from '../../app/contract/clouds.ts';
import { CLOUD_IDS, MEMORY_ONLY } from '../../app/contract/launch-terms.ts';
import type { CloudId } from '../../app/contract/launch-terms.ts';
import { FirstbootError, messageOf } from '../../app/errors.ts';
import type { Home } from '../store/home.ts';
import { readStored, updateStored } from '../store/json-file.ts';
import { codeOf } from '../store/system-errors.ts';
import type { Credentials } from './cloud.ts';
import { CloudError } from './errors.ts';
import { deleteSecret, readSecret, storeSecret } from './keychain.ts';

export interface Account extends AccountView {
  /** What can be had without opening the keychain. */
  settings: Credentials;
  credentials(): Promise<Credentials>;
}

const ACCOUNTS_VERSION = 1;
const valuesSchema = z.record(z.string(), z.string());
const storedSchema = z.object({
  provider: z.enum(CLOUD_IDS),
  name: z.string(),
  settings: valuesSchema,
  /** The name of its secrets in the keychain. Null if it has none. */
  keychainKey: z.string().nullable(),
});
const fileSchema = z.object({ version: z.literal(ACCOUNTS_VERSION), accounts: z.array(storedSchema) });
type Stored = z.output<typeof storedSchema>;

const inMemory = new Set<Account & { root: string }>();

export async function typedAccounts(home: Home, provider: CloudId): Promise<Account[]> {
  const stored = (await readAll(home)).map((account): Account => ({
    ...account,
    origin: account.keychainKey ? 'the keychain' : 'typed in',
    isTyped: true,
    credentials: async () => ({ ...account.settings, ...(await secretsOf(account)) }),
  }));
  return [...stored, ...[...inMemory].filter(({ root }) => root === home.root)].filter(
    (account) => account.provider === provider,
  );
}

/** Only the form's own fields, trimmed: a pasted token often ends in a line break. */
export function readTyped({ fields }: CloudForm, values: Credentials): Record<string, string> {
  const typed: Record<string, string> = {};
  for (const { name, label, isSecret, isOptional } of fields) {
    const value = values[name]?.trim();
    if (!value && !isOptional) throw new FirstbootError('usage', 'usage', `${label} is missing.`);
    if (isSecret && /[^!-~]/.test(value ?? ''))
      throw new FirstbootError(
        'usage',
        'usage',
        `${label} holds a space or another character that it cannot have.`,
      );
    if (value) typed[name] = value;
  }
  return typed;
}

/** Replaces an account of the same name. False if there is no keychain, so that it lasts only as long as this process. */
export async function saveAccount(
  home: Home,
  form: CloudForm,
  name: string,
  typed: Record<string, string>,
): Promise<boolean> {
  const pick = (isSecret: boolean): Record<string, string> =>
    Object.fromEntries(
      Object.entries(typed).filter(([key]) =>
        form.fields.some((field) => field.name === key && field.isSecret === isSecret),
      ),
    );
  const [settings, secrets] = [pick(false), pick(true)];
  const keychainKey = Object.keys(secrets).length > 0 ? `${form.id}-${randomUUID()}` : null;
  const account = { provider: form.id, name, settings };
  if (keychainKey && !(await storeSecret(keychainKey, JSON.stringify(secrets)))) {
    forgetInMemory(home, account);
    inMemory.add({
      ...account,
      root: home.root,
      origin: MEMORY_ONLY,
      isTyped: true,
      credentials: async () => typed,
    });
    return false;
  }
  await replace(home, account, [{ ...account, keychainKey }]).catch(async (error: unknown) => {
    // A secret that no entry names could never be removed.
    if (keychainKey && codeOf(error) !== 'no-keychain') await deleteSecret(keychainKey).catch(() => {});
    throw error;
  });
  return true;
}

export function removeAccount(home: Home, provider: CloudId, name: string): Promise<void> {
  return replace(home, { provider, name }, []);
}

async function replace(
  home: Home,
  wanted: Pick<Stored, 'provider' | 'name'>,
  added: Stored[],
): Promise<void> {
  let old: Stored | undefined;
  await updateStored(home.accounts, async () => {
    const all = await readAll(home);
    old = all.find(({ provider, name }) => provider === wanted.provider && name === wanted.name);
    return { version: ACCOUNTS_VERSION, accounts: [...all.filter((account) => account !== old), ...added] };
  });
  forgetInMemory(home, wanted);
  if (old?.keychainKey)
    await deleteSecret(old.keychainKey).catch(keychainFailed(old, 'its old secret may still be there'));
}

function forgetInMemory(home: Home, { provider, name }: Pick<Stored, 'provider' | 'name'>): void {
  for (const account of inMemory)
    if (account.root === home.root && account.provider === provider && account.name === name)
      inMemory.delete(account);
}

async function readAll(home: Home): Promise<Stored[]> {
  return (await readStored(home.accounts, fileSchema, ACCOUNTS_VERSION))?.accounts ?? [];
}

async function secretsOf(account: Stored): Promise<Credentials> {
  if (!account.keychainKey) return {};
  const text = await readSecret(account.keychainKey).catch(
    keychainFailed(account, 'its secret cannot be read'),
  );
  if (text !== null) return valuesSchema.parse(JSON.parse(text));
  throw new CloudError('bad-credentials', `The keychain no longer holds the secret of "${account.name}".`, {
    advice: 'Add the account again.',
  });
}

function keychainFailed({ name }: Stored, effect: string): (error: unknown) => never {
  return (error) => {
    throw new FirstbootError(
      'provider',
      'no-keychain',
      `The keychain did not open for "${name}", so ${effect}: ${messageOf(error)}`,
    );
  };
}
