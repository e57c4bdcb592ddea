import { z } from 'zod';
import type { Image, Region, Size } from '../../../app/contract/clouds.ts';
import { ifCloudFails } from '../../cloud/errors.ts';
import type { Rest } from '../../cloud/rest.ts';
import { list } from './compute.ts';
import { PUBLISHERS, imagePath, regionOf } from './request.ts';

const COMPUTE_SERVICE = '6F81-5844-456A';
// These have two processors, and pay for a share of one.
const SHARED_CORES: Record<string, number> = { 'e2-micro': 0.25, 'e2-small': 0.5, 'e2-medium': 1 };
const PRICED_PART = /^(\w+) (?:Predefined |AMD |Arm )?Instance (Core|Ram) running in /;
const ARM_SERIES = /^(?:t2a|c4a|n4a|a4x)-/;

const deprecated = z.object({ state: z.string().optional() }).optional();
const imageSchema = z.object({
  name: z.string(),
  family: z.string().optional(),
  architecture: z.string().optional(),
  licenses: z.array(z.string()).default([]),
  deprecated,
});
const moneySchema = z.object({ units: z.coerce.number().default(0), nanos: z.number().default(0) });
const skuSchema = z.object({
  description: z.string(),
  category: z.object({ usageType: z.string() }),
  serviceRegions: z.array(z.string()).default([]),
  pricingInfo: z
    .array(
      z.object({
        pricingExpression: z.object({
          tieredRates: z.array(z.object({ unitPrice: moneySchema })).default([]),
        }),
      }),
    )
    .default([]),
});

function isCurrent(item: { deprecated?: z.output<typeof deprecated> }): boolean {
  return (item.deprecated?.state ?? 'ACTIVE') === 'ACTIVE';
}

/** An instance is placed in a zone, so that is what Firstboot calls its region. */
export async function zones(rest: Rest, project: string): Promise<Region[]> {
  return (await list(rest, `/projects/${project}/zones`, z.object({ name: z.string(), status: z.string() })))
    .filter(({ status }) => status === 'UP')
    .map(({ name }) => ({ id: name, label: name }));
}

export async function sizes(
  rest: Rest,
  billing: Rest | null,
  project: string,
  zone: string,
): Promise<Size[]> {
  const schema = z.object({
    name: z.string(),
    guestCpus: z.number(),
    memoryMb: z.number(),
    accelerators: z.array(z.unknown()).default([]),
    deprecated,
  });
  const [types, prices] = await Promise.all([
    list(rest, `/projects/${project}/zones/${zone}/machineTypes`, schema),
    // Prices come from another API, which a project need not have turned on.
    billing && partPrices(billing, regionOf(zone)).catch(ifCloudFails(null)),
  ]);
  return types.filter(isCurrent).map(({ name, guestCpus, memoryMb, accelerators }) => {
    const [core, ram] = ['Core', 'Ram'].map((part) => prices?.get(`${name.split('-')[0]} ${part}`));
    const isWhole = accelerators.length === 0 && !name.endsWith('lssd');
    return {
      id: name,
      cpus: guestCpus,
      memoryMb,
      architecture: ARM_SERIES.test(name) ? 'arm64' : 'x64',
      hourlyPrice:
        core && ram && isWhole ? (SHARED_CORES[name] ?? guestCpus) * core + (memoryMb / 1024) * ram : null,
    };
  });
}

/** Google prices a series by the core and by the gigabyte. */
async function partPrices(billing: Rest, region: string): Promise<Map<string, number>> {
  const prices = new Map<string, number>();
  for (const sku of await list(billing, `/services/${COMPUTE_SERVICE}/skus`, skuSchema, {}, 'skus')) {
    const [, series, part] = PRICED_PART.exec(sku.description) ?? [];
    const price = sku.pricingInfo[0]?.pricingExpression.tieredRates.at(-1)?.unitPrice;
    if (series && price && sku.category.usageType === 'OnDemand' && sku.serviceRegions.includes(region))
      prices.set(`${series.toLowerCase()} ${part}`, price.units + price.nanos / 1e9);
  }
  return prices;
}

export async function images(rest: Rest, project: string): Promise<Image[]> {
  const current = async (owner: string): Promise<z.output<typeof imageSchema>[]> =>
    // Without the filter, each list has years of deprecated builds.
    (
      await list(rest, `/projects/${owner}/global/images`, imageSchema, {
        filter: 'deprecated.state != DEPRECATED',
      })
    ).filter(isCurrent);
  const published = Object.values(PUBLISHERS).map(async (owner) =>
    // An organisation may allow only some publishers.
    (await current(owner).catch(ifCloudFails([]))).flatMap((image) =>
      image.family ? toImage(image, image.family, imagePath(`${owner}/${image.family}`)) : [],
    ),
  );
  const own = current(project).then((all) =>
    all.map((image) => toImage(image, image.name, `projects/${project}/global/images/${image.name}`)),
  );
  const all = (await Promise.all([...published, own])).flat();
  return [...new Map(all.map((image) => [image.id, image])).values()];
}

export async function findImage(rest: Rest, id: string): Promise<Image | null> {
  const path = imagePath(id);
  const image = /^projects\/[\w.:/-]+$/.test(path) ? await rest.find(`/${path}`, imageSchema) : null;
  return image && toImage(image, id, path);
}

function toImage(
  { name, family = name, architecture, licenses }: z.output<typeof imageSchema>,
  id: string,
  ref: string,
): Image {
  const publisher = ref.split('/')[1];
  const hasCloudInit = publisher === PUBLISHERS.ubuntu || publisher === PUBLISHERS.cos;
  return {
    id,
    ref,
    label: ref.includes('/family/') ? family : name,
    architecture: architecture === 'ARM64' ? 'arm64' : 'x64',
    hasCloudInit: Object.values(PUBLISHERS).includes(publisher ?? '') ? hasCloudInit : null,
    // cloud-init installs a key only for the image's default user. Elsewhere, Google's agent makes any user.
    // An image that was made from a disk has any name, and keeps the licences of the one that it began as.
    user: [family, ...licenses].some((text) => text.includes('ubuntu')) ? 'ubuntu' : 'firstboot',
  };
}
