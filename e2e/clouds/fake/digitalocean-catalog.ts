const OPEN = ['nyc3', 'ams3', 'fra1'];

function size(slug: string, vcpus: number, memory: number, price_hourly: number, regions = OPEN) {
  const price_monthly = Math.round(price_hourly * 672);
  const same = { disk: 25, transfer: 1, available: true, description: 'Basic' };
  return { slug, vcpus, memory, price_hourly, price_monthly, regions, ...same };
}

function image(id: number, slug: string | null, distribution: string, name: string) {
  return {
    id,
    slug,
    distribution,
    name,
    type: slug ? 'base' : 'snapshot',
    public: slug !== null,
    regions: OPEN,
  };
}

export const SIZES = [
  size('s-2vcpu-4gb', 2, 4096, 0.03571),
  size('c-4', 4, 8192, 0.125, ['nyc3']),
  size('s-1vcpu-512mb-10gb', 1, 512, 0.00595),
  size('s-1vcpu-2gb', 1, 2048, 0.01786),
  size('s-1vcpu-1gb', 1, 1024, 0.00893),
];

export const REGIONS = Object.entries({
  sfo1: 'San Francisco 1',
  nyc3: 'New York 3',
  ams3: 'Amsterdam 3',
  fra1: 'Frankfurt 1',
}).map(([slug, name]) => ({
  slug,
  name,
  available: OPEN.includes(slug),
  features: ['metadata'],
  sizes: SIZES.filter(({ regions }) => regions.includes(slug)).map((each) => each.slug),
}));

export const IMAGES = [
  image(101, 'debian-13-x64', 'Debian', '13 x64'),
  image(102, 'ubuntu-22-04-x64', 'Ubuntu', '22.04 (LTS) x64'),
  image(103, 'ubuntu-25-10-x64', 'Ubuntu', '25.10 x64'),
  image(104, 'ubuntu-24-04-x64', 'Ubuntu', '24.04 (LTS) x64'),
  image(900, null, 'Debian', 'golden'),
];
