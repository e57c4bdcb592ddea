import { expect, test } from 'vitest';
import { defaultImage, defaultSize } from '../../../app/cloud/choose.ts';
import type { FakeId } from '../fakes.ts';
import { rig } from '../rig.ts';

// The fakes give two items a page, so none of these lists can be had from a first page alone.
const OFFERED = {
  aws: {
    scope: /^123456789012$/,
    regions: ['eu-central-1', 'us-east-1', 'us-west-2'],
    sizes: ['m5.large', 't4g.micro', 't3.nano', 't3.micro'],
    images: [
      'ubuntu-22.04',
      'ubuntu-24.04',
      'ubuntu-24.04-arm64',
      'debian-13',
      'amazon-linux-2023',
      'ami-00000000000000008',
    ],
    size: { id: 't3.micro', hourlyPrice: 0.0104 },
    // Neither the older build, nor the newer one that a stranger has published under the same name.
    image: { id: 'ubuntu-24.04', ref: 'ami-00000000000000003', user: 'ubuntu' },
    withoutCloudInit: [],
  },
  digitalocean: {
    scope: /^[\da-f-]{36}$/,
    regions: ['nyc3', 'ams3', 'fra1'],
    sizes: ['s-2vcpu-4gb', 's-1vcpu-512mb-10gb', 's-1vcpu-2gb', 's-1vcpu-1gb'],
    images: ['debian-13-x64', 'ubuntu-22-04-x64', 'ubuntu-25-10-x64', 'ubuntu-24-04-x64', '900'],
    size: { id: 's-1vcpu-1gb', hourlyPrice: 0.00893 },
    image: { id: 'ubuntu-24-04-x64', user: 'root' },
    withoutCloudInit: [],
  },
  vultr: {
    scope: /^owner@example\.com$/,
    regions: ['ewr', 'ams', 'fra'],
    sizes: ['vc2-2c-4gb', 'vc2-1c-2gb', 'vc2-1c-1gb'],
    images: ['501', '2625', '1743', '2284'],
    size: { id: 'vc2-1c-1gb', hourlyPrice: 0.007 },
    image: { id: '2284', user: 'root' },
    withoutCloudInit: ['501'],
  },
  ionos: {
    scope: /^31700001$/,
    regions: ['us/las', 'de/fra', 'de/txl'],
    sizes: null,
    images: ['windows:2022', 'debian:13', 'ubuntu:24.04'],
    size: { id: 'cubes-xs', hourlyPrice: null },
    image: { id: 'ubuntu:24.04', user: 'root' },
    withoutCloudInit: ['windows:2022'],
  },
  google: {
    scope: /^demo-project$/,
    regions: ['europe-west3-a', 'us-central1-b', 'us-central1-a'],
    sizes: ['e2-standard-2', 't2a-standard-1', 'e2-small', 'e2-micro'],
    images: [
      'ubuntu-2204-lts',
      'ubuntu-2404-lts-arm64',
      'ubuntu-2404-lts-amd64',
      'debian-12',
      'debian-13',
      'golden',
    ],
    // A quarter of a core and one gigabyte.
    size: { id: 'e2-micro', hourlyPrice: expect.closeTo(0.008376, 6) },
    image: { id: 'ubuntu-2404-lts-amd64', user: 'ubuntu' },
    withoutCloudInit: ['debian-12', 'debian-13'],
  },
};

const OWN_IMAGES: Partial<Record<FakeId, [known: string, unknown: string]>> = {
  aws: ['ami-00000000000000004', 'ami-0000000000000dead'],
  google: ['debian-cloud/debian-12', 'debian-cloud/debian-7'],
};

const idsOf = (choices: { id: string }[]) => choices.map(({ id }) => id).toSorted();

export function catalogTests(id: FakeId) {
  const offered = OFFERED[id];

  test('says whose account it is', async () => {
    const { api } = await rig(id);
    expect((await api.identify()).scope).toMatch(offered.scope);
  });

  test('lists what is on offer from every page, with cheap defaults that have cloud-init', async () => {
    const { api, cloud, fake } = await rig(id);
    const region = cloud.form.defaultRegion;
    const [regions, sizes, images] = await Promise.all([
      api.regions(),
      api.sizes(region),
      api.images(region),
    ]);

    expect(idsOf(regions)).toEqual(offered.regions.toSorted());
    // IONOS has no list of Enterprise sizes, so the adapter adds its own to the Cubes.
    expect(idsOf(sizes)).toEqual(
      offered.sizes?.toSorted() ?? expect.arrayContaining(['basic-cube-s', '2c-4g']),
    );
    expect(idsOf(images)).toEqual(offered.images.toSorted());
    expect(idsOf(images.filter(({ hasCloudInit }) => hasCloudInit === false))).toEqual(
      offered.withoutCloudInit,
    );
    expect(defaultSize(sizes, 'x64')).toMatchObject({ ...offered.size, memoryMb: 1024 });
    expect(defaultImage(images, 'x64')).toMatchObject(offered.image);
    expect(fake.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  const [known, unknown] = OWN_IMAGES[id] ?? [];
  if (!known || !unknown) return;

  test('looks up an image that is not listed', async () => {
    const { api, cloud } = await rig(id);
    expect(await api.findImage?.(cloud.form.defaultRegion, known)).toMatchObject({ id: known });
    expect(await api.findImage?.(cloud.form.defaultRegion, unknown)).toBeNull();
  });

  test('lists sizes without prices if the price list is closed to it', async () => {
    const { api, cloud, fake } = await rig(id);
    fake.intercept = async (call, proceed) =>
      /GetProducts|skus$/.test(call.action) ? fake.refuse('bad-credentials', call) : proceed();
    const sizes = await api.sizes(cloud.form.defaultRegion);
    expect(sizes.map(({ hourlyPrice }) => hourlyPrice)).toEqual([null, null, null, null]);
  });
}
