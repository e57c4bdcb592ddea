import { fail, passes } from './aws-protocol.ts';
import type { Form } from './aws-protocol.ts';
import { pageAt } from './world.ts';
import type { Call } from './world.ts';

export const ACCOUNT = '123456789012';
export const REGIONS = ['eu-central-1', 'us-east-1', 'us-west-2'];

export const TYPES = [
  { name: 'm5.large', cpus: 2, memory: 8192, price: '0.096', architecture: 'x86_64' },
  { name: 't1.micro', cpus: 1, memory: 627, price: '0.02', architecture: 'x86_64', isOld: true },
  { name: 't4g.micro', cpus: 2, memory: 1024, price: '0.0084', architecture: 'arm64' },
  { name: 't3.nano', cpus: 2, memory: 512, price: '0.0052', architecture: 'x86_64' },
  { name: 't3.micro', cpus: 2, memory: 1024, price: '0.0104', architecture: 'x86_64' },
];

const CANONICAL = '099720109477';
const NOBLE = 'ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04';

export const IMAGES = [
  {
    owner: CANONICAL,
    user: 'ubuntu',
    name: 'ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20260101',
  },
  { owner: CANONICAL, user: 'ubuntu', name: `${NOBLE}-arm64-server-20260101` },
  { owner: CANONICAL, user: 'ubuntu', name: `${NOBLE}-amd64-server-20260101` },
  { owner: CANONICAL, user: 'ubuntu', name: `${NOBLE}-amd64-server-20250101` },
  { owner: '136693071363', user: 'admin', name: 'debian-13-amd64-20260101-2000' },
  { owner: 'amazon', user: 'ec2-user', name: 'al2023-ami-2023.9.20260101.0-kernel-6.1-x86_64' },
  // Anyone can publish an image under any name.
  { owner: '999999999999', user: 'ubuntu', name: `${NOBLE}-amd64-server-20270101` },
  { owner: ACCOUNT, user: 'ec2-user', name: 'golden-20260101', moreDevices: ['/dev/sdf'] },
].map(({ moreDevices = [], ...image }, index) => ({
  ...image,
  id: `ami-${String(index + 1).padStart(17, '0')}`,
  architecture: image.name.includes('arm64') ? 'arm64' : 'x86_64',
  devices: [image.user === 'ubuntu' ? '/dev/sda1' : '/dev/xvda', ...moreDevices],
}));

export function imageOf(id: string) {
  return (
    IMAGES.find((image) => image.id === id) ??
    fail('InvalidAMIID.NotFound', `The image id '[${id}]' does not exist`)
  );
}

/** One in each zone. */
export function defaultSubnets(region: string) {
  return ['a', 'b', 'e'].map((letter) => ({
    id: `subnet-${`d${REGIONS.indexOf(region)}${letter}`.padStart(17, '0')}`,
    zone: region + letter,
  }));
}

/** An old zone lacks the newer types. */
export function isOffered(type: string | undefined, zone: string) {
  return !zone.endsWith('e') || type === 't1.micro';
}

export function paged<Item>(form: Form, name: string, all: Item[]) {
  const { items, next } = pageAt(all, form.get('NextToken'), () =>
    fail('InvalidPaginationToken', 'The token is not valid.'),
  );
  return { [name]: items, nextToken: next };
}

export const CATALOG: Record<string, (form: Form, region: string) => object> = {
  DescribeInstanceTypeOfferings: (form, region) => {
    const isByZone = form.get('LocationType') === 'availability-zone';
    const offers = (isByZone ? defaultSubnets(region).map(({ zone }) => zone) : [region]).flatMap(
      (location) =>
        TYPES.filter(({ name }) => isOffered(name, location) && passes(form, { 'instance-type': name })).map(
          ({ name }) => ({ instanceType: name, location }),
        ),
    );
    return paged(form, 'instanceTypeOfferingSet', offers);
  },
  DescribeRegions: () => ({ regionInfo: REGIONS.map((regionName) => ({ regionName })) }),
  DescribeInstanceTypes: (form) =>
    paged(
      form,
      'instanceTypeSet',
      TYPES.filter(({ isOld }) => passes(form, { 'current-generation': String(!isOld) })).map((type) => ({
        instanceType: type.name,
        vCpuInfo: { defaultVCpus: type.cpus },
        memoryInfo: { sizeInMiB: type.memory },
        processorInfo: { supportedArchitectures: [type.architecture] },
      })),
    ),
  DescribeImages: (form) => {
    const owners = form.values('Owner').map((owner) => (owner === 'self' ? ACCOUNT : owner));
    const named = form.values('ImageId').map(imageOf);
    const images = (named.length > 0 ? named : IMAGES)
      .filter(({ owner, name }) => (owners.length === 0 || owners.includes(owner)) && passes(form, { name }))
      .map(({ id, name, architecture, devices }) => ({
        imageId: id,
        name,
        architecture,
        imageState: 'available',
        rootDeviceName: devices[0],
        creationDate: `${/(\d{4})0101/.exec(name)?.[1]}-01-01T00:00:00.000Z`,
        blockDeviceMapping: devices
          .map((deviceName, index) => ({
            deviceName,
            ebs: { volumeSize: 8, deleteOnTermination: index === 0 },
          }))
          .toReversed(),
      }));
    return paged(form, 'imagesSet', images);
  },
};

/** Each product is a JSON document in a string. Without the filters, other systems' prices come too. */
export function getProducts({ body }: Call) {
  const { Filters = [], NextToken } = body as {
    Filters?: { Field: string; Value: string }[];
    NextToken?: string;
  };
  const products = TYPES.flatMap(({ name, price }) =>
    Object.entries({ Linux: price, Windows: '9.99' }).map(([operatingSystem, USD]) => ({
      product: { attributes: { instanceType: name, operatingSystem } },
      terms: {
        OnDemand: {
          'SKU.TERM': { priceDimensions: { 'SKU.TERM.RATE': { unit: 'Hrs', pricePerUnit: { USD } } } },
        },
      },
    })),
  ).filter(({ product }) =>
    Filters.every(({ Field, Value }) => (Reflect.get(product.attributes, Field) ?? Value) === Value),
  );
  const { items, next } = pageAt(products, NextToken, () =>
    fail('InvalidNextTokenException', 'The token is not valid.'),
  );
  return Response.json({
    FormatVersion: 'aws_v1',
    PriceList: items.map((item) => JSON.stringify(item)),
    NextToken: next,
  });
}
