import type { AccountView } from '../../app/contract/clouds.ts';
import { CLOUD_IDS } from '../../app/contract/launch-terms.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { FirstbootError } from '../../app/errors.ts';
import { loadCloud } from '../providers/registry.ts';
import type { Home } from '../store/home.ts';
import { codeOf, explain } from '../store/system-errors.ts';
import type { Cloud, CloudApi, Credentials } from './cloud.ts';
import { readTyped, saveAccount, typedAccounts } from './typed-accounts.ts';
import type { Account } from './typed-accounts.ts';

export interface Session {
  api: CloudApi;
  scope: string;
  label: string;
}

// A session holds tokens that are slow to get, and an answer to who they belong to.
const sessions = new Map<string, Promise<Session>>();

/** The first is the default. A file that cannot be read is a problem, and hides no other account. */
export async function accountsOf(
  home: Home,
  cloud: Cloud,
): Promise<{ accounts: Account[]; problems: string[] }> {
  const provider = cloud.form.id;
  const problems: string[] = [];
  const report = (error: unknown): never[] => {
    if (codeOf(error) === 'internal') throw error;
    problems.push(explain(error));
    return [];
  };
  const found = (await cloud.findAccounts().catch(report)).map(({ name, origin, credentials }): Account => ({
    provider,
    name,
    origin,
    isTyped: false,
    settings: credentials,
    credentials: async () => credentials,
  }));
  return { accounts: [...found, ...(await typedAccounts(home, provider).catch(report))], problems };
}

/** Of every cloud, and without anything that could hold a secret. */
export async function listAccounts(home: Home): Promise<{ accounts: AccountView[]; problems: string[] }> {
  const lists = await Promise.all(CLOUD_IDS.map(async (id) => accountsOf(home, await loadCloud(id))));
  return {
    accounts: lists
      .flatMap(({ accounts }) => accounts)
      .map(({ provider, name, origin, isTyped }) => ({ provider, name, origin, isTyped })),
    problems: [...new Set(lists.flatMap(({ problems }) => problems))],
  };
}

export async function chooseAccount(home: Home, cloud: Cloud, name: string | undefined): Promise<Account> {
  const { accounts, problems } = await accountsOf(home, cloud);
  const account = accounts.findLast((candidate) => candidate.name === (name ?? accounts[0]?.name));
  // The default may be in the very file that could not be read, and another account must not be billed instead.
  if (account && (name !== undefined || problems.length === 0)) return account;
  const { label } = CARRIERS[cloud.form.id];
  const complaint =
    accounts.length === 0
      ? `There is no ${label} account. Firstboot looked in ${cloud.form.lookedIn}. You can also add one, under Accounts or with "firstboot accounts add".`
      : `${name === undefined ? `Name a ${label} account` : `There is no ${label} account "${name}"`}. There is: ${accounts.map((other) => other.name).join(', ')}.`;
  throw new FirstbootError('provider', 'no-account', [...problems, complaint].join('\n'));
}

export async function openSession(cloud: Cloud, account: Pick<Account, 'credentials'>): Promise<Session> {
  const credentials = await account.credentials();
  const key = JSON.stringify([cloud.form.id, credentials]);
  const session = sessions.get(key) ?? testCredentials(cloud, credentials);
  sessions.set(key, session);
  session.catch(() => sessions.delete(key));
  return session;
}

/** Always asks the API. */
export async function testCredentials(cloud: Cloud, credentials: Credentials): Promise<Session> {
  const api = await cloud.connect(credentials);
  return { api, ...(await api.identify()) };
}

/**
 * Any credentials for the account that holds a launch, those of the same name first.
 * In another account nothing would be found, and a server would be forgotten while it bills.
 */
export async function sessionFor(
  home: Home,
  cloud: Cloud,
  name: string,
  scope: string | null | undefined,
): Promise<Session> {
  const { accounts } = await accountsOf(home, cloud);
  let failure: FirstbootError | undefined;
  for (const account of accounts.toSorted(
    (left, right) => Number(right.name === name) - Number(left.name === name),
  )) {
    if (!scope && account.name !== name) continue;
    try {
      const session = await openSession(cloud, account);
      if (!scope || session.scope === scope) return session;
    } catch (error) {
      if (!(error instanceof FirstbootError)) throw error;
      if (account.name === name) failure = error;
    }
  }
  const message = `It was launched in the ${CARRIERS[cloud.form.id].label} account "${name}"${scope ? ` (${scope})` : ''}, to which no credentials here lead. It may still be billing. Add that account, and try again.`;
  throw failure ?? new FirstbootError('provider', 'launched-elsewhere', message);
}

/** Nothing is kept unless the API accepts it. */
export async function addAccount(
  home: Home,
  cloud: Cloud,
  name: string,
  values: Credentials,
): Promise<{ label: string; isStored: boolean }> {
  const taken = (await accountsOf(home, cloud)).accounts.find(
    (other) => other.name === name && !other.isTyped,
  );
  if (taken)
    throw new FirstbootError(
      'usage',
      'usage',
      `"${name}" is already the name of the account from ${taken.origin}.`,
    );
  const typed = readTyped(cloud.form, values);
  const { label } = await testCredentials(cloud, typed);
  return { label, isStored: await saveAccount(home, cloud.form, name, typed) };
}
