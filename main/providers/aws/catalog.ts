import {
  DescribeImagesCommand,
  DescribeInstanceTypesCommand,
  DescribeRegionsCommand,
} from '@aws-sdk/client-ec2';
import type { Image as Ami, DescribeImagesRequest } from '@aws-sdk/client-ec2';
import { GetProductsCommand, PricingClient } from '@aws-sdk/client-pricing';
import { z } from 'zod';
import type { Image, Region, Size } from '../../../app/contract/clouds.ts';
import { ifCloudFails, nullIfGone } from '../../cloud/errors.ts';
import { chosenEndpoint } from './request.ts';
import type { Sdk } from './sdk.ts';

// Each release gets a name that outlives the builds behind it, such as ubuntu-24.04.
const PUBLISHERS = [
  {
    owner: '099720109477',
    names: ['ubuntu/images/hvm-ssd*/ubuntu-*-2?.04-*-server-*'],
    release: /-(\d\d\.04)-/,
    label: 'Ubuntu',
  },
  {
    owner: '136693071363',
    names: ['debian-1?-amd64-*', 'debian-1?-arm64-*'],
    release: /^debian-(\d+)-/,
    label: 'Debian',
  },
  { owner: 'amazon', names: ['al2023-ami-2023.*-kernel-*'], release: /^al(2023)-/, label: 'Amazon Linux' },
];

const USERS: readonly (readonly [name: RegExp, user: string])[] = [
  [/ubuntu/i, 'ubuntu'],
  [/debian/i, 'admin'],
  [/rocky/i, 'rocky'],
  [/fedora/i, 'fedora'],
];

const PLAIN_LINUX = {
  operatingSystem: 'Linux',
  tenancy: 'Shared',
  preInstalledSw: 'NA',
  capacitystatus: 'Used',
  marketoption: 'OnDemand',
};
const dimensionsSchema = z.record(
  z.string(),
  z.object({ pricePerUnit: z.object({ USD: z.coerce.number() }) }),
);
const productSchema = z.object({
  product: z.object({ attributes: z.object({ instanceType: z.string() }) }),
  terms: z.object({ OnDemand: z.record(z.string(), z.object({ priceDimensions: dimensionsSchema })) }),
});

/** Only those that the account has turned on. */
export async function regions(sdk: Sdk): Promise<Region[]> {
  const { Regions = [] } = await sdk.ask(() => sdk.ec2(null).send(new DescribeRegionsCommand({})));
  return Regions.flatMap(({ RegionName: id }) => (id ? { id, label: id } : []));
}

export async function sizes(sdk: Sdk, region: string): Promise<Size[]> {
  const Filters = [{ Name: 'current-generation', Values: ['true'] }];
  const [pages, priceOf] = await Promise.all([
    sdk.list((NextToken) => sdk.ec2(region).send(new DescribeInstanceTypesCommand({ Filters, NextToken }))),
    // Prices come from another API, for which the credentials need not have the permission.
    prices(sdk, region).catch(ifCloudFails(null)),
  ]);
  return pages
    .flatMap(({ InstanceTypes = [] }) => InstanceTypes)
    .flatMap(({ InstanceType: id, VCpuInfo, MemoryInfo, ProcessorInfo }) => {
      const runs = ProcessorInfo?.SupportedArchitectures ?? [];
      const architecture = runs.includes('x86_64') ? 'x64' : runs.includes('arm64') ? 'arm64' : null;
      if (!id || !architecture) return [];
      const [cpus, memoryMb] = [VCpuInfo?.DefaultVCpus ?? 0, MemoryInfo?.SizeInMiB ?? 0];
      return { id, cpus, memoryMb, architecture, hourlyPrice: priceOf?.get(id) ?? null };
    });
}

async function prices(sdk: Sdk, region: string): Promise<Map<string, number> | null> {
  // Whoever points EC2 elsewhere does not mean their credentials to go to the public price list.
  if (chosenEndpoint('EC2') && !chosenEndpoint('PRICING')) return null;
  const client = new PricingClient(sdk.config('PRICING', 'us-east-1'));
  const Filters = Object.entries({ ...PLAIN_LINUX, regionCode: region }).map(([Field, Value]) => ({
    Type: 'TERM_MATCH' as const,
    Field,
    Value,
  }));
  const pages = await sdk.list((NextToken) =>
    client.send(new GetProductsCommand({ ServiceCode: 'AmazonEC2', Filters, NextToken })),
  );
  const found = new Map<string, number>();
  for (const text of pages.flatMap(({ PriceList = [] }) => PriceList)) {
    const { product, terms } = productSchema.safeParse(JSON.parse(String(text))).data ?? {};
    const [offer] = Object.values(terms?.OnDemand ?? {});
    const price = Object.values(offer?.priceDimensions ?? {})[0]?.pricePerUnit.USD;
    if (product && price) found.set(product.attributes.instanceType, price);
  }
  return found;
}

/** The newest build of each release, and the account's own. */
export async function images(sdk: Sdk, region: string): Promise<Image[]> {
  const published = PUBLISHERS.map(async ({ owner, names, release, label }) => {
    const builds = await describe(sdk, region, {
      Owners: [owner],
      Filters: [{ Name: 'name', Values: names }],
    });
    return builds
      .toSorted((left, right) => (left.CreationDate ?? '').localeCompare(right.CreationDate ?? ''))
      .flatMap((ami) => {
        const version = release.exec(ami.Name ?? '')?.[1];
        const name = `${label} ${version}${ami.Architecture === 'arm64' ? ' arm64' : ''}`;
        const id = name.toLowerCase().replaceAll(' ', '-');
        return version ? { ...toImage(ami), id, ref: ami.ImageId, label: name, hasCloudInit: true } : [];
      });
  });
  const own = describe(sdk, region, { Owners: ['self'] }).then((all) => all.map(toImage));
  const all = (await Promise.all([...published, own])).flat();
  return [...new Map(all.map((image) => [image.id, image])).values()];
}

export async function findImage(sdk: Sdk, region: string, id: string): Promise<Image | null> {
  if (!/^ami-[\da-f]+$/.test(id)) return null;
  const [ami] = (await describe(sdk, region, { ImageIds: [id] }).catch(nullIfGone)) ?? [];
  return ami ? toImage(ami) : null;
}

async function describe(sdk: Sdk, region: string, request: DescribeImagesRequest): Promise<Ami[]> {
  const pages = await sdk.list((NextToken) =>
    sdk.ec2(region).send(new DescribeImagesCommand({ ...request, NextToken })),
  );
  return pages.flatMap(({ Images = [] }) => Images).filter(({ State }) => State === 'available');
}

function toImage({
  ImageId = '',
  Name = ImageId,
  Architecture,
  Platform,
  RootDeviceName,
  BlockDeviceMappings = [],
}: Ami): Image {
  const volumes = BlockDeviceMappings.flatMap(({ DeviceName, Ebs }) => (DeviceName && Ebs ? DeviceName : []));
  return {
    id: ImageId,
    label: Name,
    architecture: Architecture === 'arm64' ? 'arm64' : 'x64',
    hasCloudInit: /windows/i.test(Platform ?? '') ? false : null,
    user: USERS.find(([name]) => name.test(Name))?.[1] ?? 'ec2-user',
    devices: volumes.toSorted(
      (left, right) => Number(right === RootDeviceName) - Number(left === RootDeviceName),
    ),
  };
}
