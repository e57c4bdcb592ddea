export const PROJECT = 'demo-project';

export const BASE = '/compute/v1/projects';
export const LINK = `https://www.googleapis.com${BASE}/${PROJECT}`;

/** The path below the project. */
export function below(link: string) {
  return link.replace(new RegExp(`^.*projects/${PROJECT}/`), '');
}

export const ZONES = [
  { name: 'asia-east1-a', status: 'DOWN' },
  { name: 'europe-west3-a', status: 'UP' },
  { name: 'us-central1-b', status: 'UP' },
  { name: 'us-central1-a', status: 'UP' },
];

export const MACHINE_TYPES = [
  { name: 'e2-standard-2', guestCpus: 2, memoryMb: 8192 },
  { name: 't2a-standard-1', guestCpus: 1, memoryMb: 4096 },
  { name: 'e2-small', guestCpus: 2, memoryMb: 2048 },
  { name: 'e2-micro', guestCpus: 2, memoryMb: 1024 },
];

export interface FakeImage {
  name: string;
  family?: string;
  architecture: string;
  licenses?: string[];
  deprecated?: { state: string };
}

function build(family: string, date: string, more = {}): FakeImage {
  return {
    name: `${family}-v${date}`,
    family,
    architecture: family.endsWith('arm64') ? 'ARM64' : 'X86_64',
    ...more,
  };
}

/** By the project that holds them. */
export const IMAGES: Record<string, FakeImage[]> = {
  'ubuntu-os-cloud': [
    build('ubuntu-2004-lts', '20240101', { deprecated: { state: 'DEPRECATED' } }),
    build('ubuntu-2204-lts', '20260101'),
    build('ubuntu-2404-lts-arm64', '20260101'),
    build('ubuntu-2404-lts-amd64', '20260101'),
  ],
  'debian-cloud': [build('debian-12', '20260101'), build('debian-13', '20260101')],
  'rocky-linux-cloud': [],
  'cos-cloud': [],
  [PROJECT]: [{ name: 'golden', architecture: 'X86_64' }],
};

/** `path` is projects/P/global/images/NAME or projects/P/global/images/family/FAMILY. */
export function imageAt(path: string) {
  const [, owner = '', byFamily, wanted] =
    /projects\/([^/]+)\/global\/images\/(family\/)?([^/]+)$/.exec(path) ?? [];
  const image = IMAGES[owner]?.find(({ name, family, deprecated }) =>
    byFamily ? family === wanted && !deprecated : name === wanted,
  );
  return image && { image, owner };
}

function sku(description: string, nanos: number, usageType = 'OnDemand', region = 'us-central1') {
  const tieredRates = [{ unitPrice: { currencyCode: 'USD', units: '0', nanos } }];
  return {
    description,
    category: { usageType },
    serviceRegions: [region],
    pricingInfo: [{ pricingExpression: { tieredRates } }],
  };
}

export const SKUS = [
  sku('E2 Instance Core running in Americas', 21_811_590),
  sku('E2 Instance Core running in Frankfurt', 28_102_800, 'OnDemand', 'europe-west3'),
  sku('E2 Instance Ram running in Americas', 2_923_530),
  sku('Spot Preemptible E2 Instance Core running in Americas', 6_543_480, 'Preemptible'),
];
