import { expect, test } from 'vitest';
import type { Image, Size } from '../contract/clouds.ts';
import { cheapestFirst, defaultImage, defaultSize, familyOf, findChoice, unknownChoice } from './choose.ts';

function size(id: string, memoryMb: number, hourlyPrice: number | null, more: Partial<Size> = {}): Size {
  return { id, cpus: 1, memoryMb, hourlyPrice, architecture: 'x64', ...more };
}

function image(label: string, more: Partial<Image> = {}): Image {
  return { id: label, label, architecture: 'x64', hasCloudInit: true, user: 'root', ...more };
}

const SIZES = [
  size('unpriced-large', 4096, null),
  size('unpriced', 1024, null),
  size('dear', 1024, 0.5),
  size('cheap', 2048, 0.01),
  size('arm', 1024, 0.005, { architecture: 'arm64' }),
  size('tiny', 512, 0.001),
];

test('sizes without a price come last, smallest first', () => {
  expect(cheapestFirst(SIZES).map(({ id }) => id)).toEqual([
    'tiny',
    'arm',
    'cheap',
    'dear',
    'unpriced',
    'unpriced-large',
  ]);
});

test('the default size is the cheapest of its architecture that has 1 GB', () => {
  expect([defaultSize(SIZES, 'x64')?.id, defaultSize(SIZES, 'arm64')?.id]).toEqual(['cheap', 'arm']);
  expect(defaultSize([size('tiny', 512, 0)], 'x64')).toBeUndefined();
});

test('the default image is the plainest of the latest Ubuntu LTS', () => {
  const labels = [
    'Debian 13',
    'Ubuntu 22.04',
    'Ubuntu 25.04',
    'ubuntu-minimal-2404-lts',
    'ubuntu-2404-lts',
    'Ubuntu 24.10',
  ];
  const images = [...labels.map((label) => image(label)), image('Ubuntu 26.04', { architecture: 'arm64' })];
  expect(defaultImage(images, 'x64')?.id).toBe('ubuntu-2404-lts');
});

test('an image that may lack cloud-init is never the default', () => {
  const doubtful = [image('Ubuntu 24.04', { hasCloudInit: null }), image('Talos', { hasCloudInit: false })];
  expect(defaultImage(doubtful, 'x64')).toBeUndefined();
  expect(defaultImage([...doubtful, image('Debian 13')], 'x64')?.id).toBe('Debian 13');
});

test('a family is told from the label', () => {
  const labels = ['Ubuntu 24.04', 'al2023-ami', 'Rocky Linux 9', 'FreeBSD'];
  expect(labels.map((label) => familyOf(image(label)))).toEqual(['ubuntu', 'amazon', 'rhel', undefined]);
});

test("a choice is found by its name in any case or by the API's id, and not by a part", () => {
  const cube = { id: 'basic-cube-s', ref: 'AB12' };
  const found = ['Basic Cube S', 'ab12', 'basic-cube'].map((wanted) =>
    findChoice([{ id: 'other' }, cube], wanted),
  );
  expect(found).toEqual([cube, cube, undefined]);
});

test('an unknown choice names the closest, if there is any', () => {
  const error = unknownChoice('size', 'chaep', SIZES, 'Vultr');
  expect([error.kind, error.code]).toEqual(['usage', 'unknown-size']);
  expect(error.message).toContain('Did you mean "cheap"?');
  expect(unknownChoice('image', 'any', [], 'Vultr').message).not.toContain('Did you mean');
});
