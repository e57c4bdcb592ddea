import { randomUUID } from 'node:crypto';

export const LOCATIONS = Object.entries({
  'us/las': 'lasvegas',
  'de/fra': 'frankfurt',
  'de/txl': 'berlin',
}).map(([id, name]) => ({ id, type: 'location', properties: { name } }));

export const TEMPLATES = [
  { name: 'Basic Cube S', cores: 2, ram: 4096, storageSize: 120 },
  { name: 'Basic Cube XS', cores: 1, ram: 2048, storageSize: 60 },
  { name: 'CUBES XS', cores: 1, ram: 1024, storageSize: 30 },
].map((properties) => ({ id: randomUUID(), type: 'template', properties }));

/** Each location has its own copy of an image, with its own id. */
export const IMAGES = LOCATIONS.flatMap(({ id: location }) =>
  [
    {
      name: 'ubuntu-24.04-live-server-amd64.iso',
      imageAliases: ['ubuntu:24.04_iso'],
      imageType: 'CDROM',
      cloudInit: 'NONE',
    },
    {
      name: 'windows-2022-server',
      imageAliases: ['windows:2022'],
      licenceType: 'WINDOWS2022',
      cloudInit: 'NONE',
    },
    { name: 'debian-13-genericcloud-amd64', imageAliases: ['debian:latest', 'debian:13'] },
    { name: 'ubuntu-24.04-server-cloudimg-amd64', imageAliases: ['ubuntu:latest', 'ubuntu:24.04'] },
  ].map((own) => ({
    id: randomUUID(),
    type: 'image',
    properties: { location, imageType: 'HDD', licenceType: 'LINUX', cloudInit: 'V1', public: true, ...own },
  })),
);
