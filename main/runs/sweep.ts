// Finds what Firstboot made by its marks alone, so it needs no ledger and works from any machine.
import { hasExpired, readMark } from '../../app/cloud/mark.ts';
import type { Stray, Swept } from '../../app/contract/clouds.ts';
import { CLOUD_IDS } from '../../app/contract/launch-terms.ts';
import type { CloudId } from '../../app/contract/launch-terms.ts';
import { FirstbootError } from '../../app/errors.ts';
import { accountsOf, chooseAccount, openSession } from '../cloud/accounts.ts';
import type { Resource } from '../cloud/cloud.ts';
import { Holdings } from '../cloud/holdings.ts';
import { removeAll } from '../cloud/remove.ts';
import type { Account } from '../cloud/typed-accounts.ts';
import type { OnProgress } from '../providers/provider.ts';
import { loadCloud } from '../providers/registry.ts';
import type { Home } from '../store/home.ts';
import { readLedgerEntry } from '../store/ledger.ts';
import { destroyRun } from './destroy.ts';

export interface SweepRequest {
  provider?: CloudId | undefined;
  account?: string | undefined;
  /** Also what has time left, or no time to live. */
  includesUnexpired: boolean;
}

export async function findStrays(home: Home, request: SweepRequest): Promise<Swept> {
  const results = await Promise.all(
    (request.provider ? [request.provider] : CLOUD_IDS).map((id) => sweepCloud(home, id, request)),
  );
  return {
    strays: results
      .flatMap(({ strays }) => strays)
      .filter(({ expiresAt }) => request.includesUnexpired || hasExpired(expiresAt, Date.now())),
    searched: results.flatMap(({ searched }) => searched),
    problems: results.flatMap(({ problems }) => problems),
  };
}

/** Says what had to stay. */
export async function destroyStray(
  home: Home,
  stray: Pick<Stray, 'provider' | 'account' | 'region' | 'mark'>,
  onProgress: OnProgress = () => {},
): Promise<string[]> {
  const mark = readMark(stray.mark);
  if (!mark) throw new FirstbootError('usage', 'usage', `"${stray.mark}" is not a mark of Firstboot's.`);
  const entry = await readLedgerEntry(home, mark.runId).catch(() => null);
  if (entry?.cloud?.mark === mark.text) return destroyRun(home, mark.runId, onProgress);
  const cloud = await loadCloud(stray.provider);
  const { api } = await openSession(cloud, await chooseAccount(home, cloud, stray.account));
  return removeAll(new Holdings(api, { mark, region: stray.region }), onProgress);
}

async function sweepCloud(home: Home, id: CloudId, request: SweepRequest): Promise<Swept> {
  const cloud = await loadCloud(id);
  const { accounts, problems } = await accountsOf(home, cloud);
  const swept: Swept = { strays: [], searched: [], problems };
  const scopes = new Set<string>();
  for (const account of accounts.filter(({ name }) => name === (request.account ?? name))) {
    try {
      const { api, scope } = await openSession(cloud, account);
      // Several credentials often lead to one account.
      if (!scopes.has(scope)) swept.strays.push(...groupByMark(await api.find(null), account));
      scopes.add(scope);
      swept.searched.push(`${id}:${account.name}`);
    } catch (error) {
      if (!(error instanceof FirstbootError)) throw error;
      problems.push(`${id}:${account.name} was not looked through. ${error.message}`);
    }
  }
  return swept;
}

function groupByMark(resources: Resource[], { provider, name: account }: Account): Stray[] {
  const strays = new Map<string, Stray>();
  for (const { kind, id, mark, region } of resources.filter(({ keptBecause }) => !keptBecause)) {
    const stray = strays.get(mark.text) ?? {
      id: mark.runId,
      provider,
      account,
      region,
      mark: mark.text,
      expiresAt: mark.expiresAt,
      resources: [],
    };
    stray.resources.push({ kind, id });
    strays.set(mark.text, stray);
  }
  return [...strays.values()];
}
