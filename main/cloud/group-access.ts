import type { Where } from '../../app/contract/fleets.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { loadCloud } from '../providers/registry.ts';
import type { Home } from '../store/home.ts';
import { chooseAccount, openSession } from './accounts.ts';
import { regionFor } from './catalog.ts';
import type { Cloud, CloudApi } from './cloud.ts';
import { cannotCombine } from './errors.ts';
import type { GroupsApi } from './groups.ts';
import type { Account } from './typed-accounts.ts';

export function groupsOf({ form }: Cloud, { groups }: CloudApi): GroupsApi {
  if (groups) return groups;
  throw cannotCombine(`Firstboot has no groups or templates on ${CARRIERS[form.id].label}.`);
}

export async function openGroups(
  home: Home,
  where: Where,
): Promise<{ cloud: Cloud; account: Account; api: CloudApi; groups: GroupsApi; region: string }> {
  const cloud = await loadCloud(where.provider);
  const account = await chooseAccount(home, cloud, where.account);
  const { api } = await openSession(cloud, account);
  return {
    cloud,
    account,
    api,
    groups: groupsOf(cloud, api),
    region: regionFor(cloud, account, where.region),
  };
}
