// What an account can launch. The lists are slow to fetch and seldom change, so they are kept on disk for a day.
import { join } from 'node:path';
import { z } from 'zod';
import { cheapestFirst, defaultImage, defaultSize, familyOf, unknownChoice } from '../../app/cloud/choose.ts';
import { imageSchema, regionSchema, sizeSchema } from '../../app/contract/clouds.ts';
import type { Catalog, Placement } from '../../app/contract/clouds.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { sha256, toBytes } from '../../app/userdata/bytes.ts';
import type { Home } from '../store/home.ts';
import { readStored, writePrivate } from '../store/json-file.ts';
import { chooseAccount, openSession } from './accounts.ts';
import type { Cloud } from './cloud.ts';
import type { Account } from './typed-accounts.ts';

const CATALOG_VERSION = 1;
const FRESH_MS = 24 * 3_600_000;

const listsSchema = z.object({
  version: z.literal(CATALOG_VERSION),
  fetchedAt: z.number(),
  /** The same name may lead to another account tomorrow. */
  scope: z.string(),
  regions: z.array(regionSchema),
  sizes: z.array(sizeSchema),
  images: z.array(imageSchema),
});
type Lists = z.output<typeof listsSchema>;

export function regionFor(cloud: Cloud, account: Account | null, chosen: string | undefined): string {
  return chosen ?? (account?.settings['region'] || cloud.form.defaultRegion);
}

/** However old it is. It makes no request. */
export async function cachedCatalog(home: Home, account: Account, region: string): Promise<Catalog | null> {
  const lists = await readLists(home, account, region);
  return lists && toCatalog(lists, region);
}

export async function catalogFor(
  home: Home,
  cloud: Cloud,
  where: Pick<Placement, 'account' | 'region'>,
  isRefresh: boolean,
): Promise<Catalog> {
  const account = await chooseAccount(home, cloud, where.account);
  return loadCatalog(home, cloud, account, regionFor(cloud, account, where.region), isRefresh);
}

export async function loadCatalog(
  home: Home,
  cloud: Cloud,
  account: Account,
  region: string,
  isRefresh: boolean,
): Promise<Catalog> {
  const { api, scope } = await openSession(cloud, account);
  const cached = isRefresh ? null : await readLists(home, account, region);
  if (cached?.scope === scope && Math.abs(Date.now() - cached.fetchedAt) < FRESH_MS)
    return toCatalog(cached, region);

  const regions = await api.regions();
  if (!regions.some(({ id }) => id === region))
    throw unknownChoice('region', region, regions, CARRIERS[cloud.form.id].label);
  const [sizes, images] = await Promise.all([api.sizes(region), api.images(region)]);
  const lists: Lists = { version: CATALOG_VERSION, fetchedAt: Date.now(), scope, regions, sizes, images };
  // It is only a cache.
  await writePrivate(pathOf(home, account, region), JSON.stringify(lists)).catch(() => {});
  return toCatalog(lists, region);
}

function pathOf(home: Home, { provider, name }: Account, region: string): string {
  return join(home.catalogs, `${provider}-${sha256(toBytes(`${name}\n${region}`)).slice(0, 16)}.json`);
}

/** A copy that cannot be read is simply fetched again. */
function readLists(home: Home, account: Account, region: string): Promise<Lists | null> {
  return readStored(pathOf(home, account, region), listsSchema, CATALOG_VERSION).catch(() => null);
}

function toCatalog({ regions, sizes, images }: Lists, region: string): Catalog {
  const defaults = {
    size: defaultSize(sizes, 'x64')?.id ?? null,
    image: defaultImage(images, 'x64')?.id ?? null,
  };
  return {
    regions,
    region,
    sizes: cheapestFirst(sizes),
    images: images.map((image) => ({ ...image, family: familyOf(image) })),
    defaults,
  };
}
