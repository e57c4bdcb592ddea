import { z } from 'zod';
import type { Image, Region, Size } from '../../../app/contract/clouds.ts';
import type { Rest } from '../../cloud/rest.ts';
import { itemsOf } from './server.ts';

const ENTERPRISE_CORES = [1, 2, 4, 8, 16, 32];
const GIGABYTES_A_CORE = [2, 4, 8];

function all<Shape extends z.ZodRawShape>(
  rest: Rest,
  path: string,
  shape: Shape,
): Promise<{ id: string; properties: z.output<z.ZodObject<Shape>> }[]> {
  const item = z.object({ id: z.string(), properties: z.object(shape) });
  return rest.get(path, itemsOf(item), { depth: 1 }) as ReturnType<typeof all<Shape>>;
}

export async function regions(rest: Rest): Promise<Region[]> {
  return (await all(rest, '/locations', { name: z.string() })).map(({ id, properties }) => ({
    id,
    label: properties.name,
  }));
}

/** The API has no prices. */
export async function sizes(rest: Rest): Promise<Size[]> {
  const common = { architecture: 'x64', hourlyPrice: null } as const;
  const cubes = (await all(rest, '/templates', { name: z.string(), cores: z.number(), ram: z.number() }))
    .filter(({ properties }) => /cube/i.test(properties.name))
    .map(({ id, properties: { name, cores, ram } }) => ({
      id: name.toLowerCase().replace(/\W+/g, '-'),
      ref: id,
      cpus: cores,
      memoryMb: ram,
      ...common,
    }));
  const enterprise = ENTERPRISE_CORES.flatMap((cpus) =>
    GIGABYTES_A_CORE.map((each) => ({
      id: `${cpus}c-${cpus * each}g`,
      cpus,
      memoryMb: cpus * each * 1024,
      ...common,
    })),
  );
  return [...cubes, ...enterprise];
}

export async function images(rest: Rest, region: string): Promise<Image[]> {
  const found = await all(rest, '/images', {
    name: z.string(),
    location: z.string(),
    imageType: z.string(),
    imageAliases: z.array(z.string()).nullish(),
    cloudInit: z.string().nullish(),
  });
  return (
    found
      // A location such as de/fra/2 has the images of de/fra.
      .filter(
        ({ properties: { location, imageType } }) =>
          imageType === 'HDD' && `${region}/`.startsWith(`${location}/`),
      )
      .map(({ id, properties: { name, imageAliases, cloudInit } }) => ({
        // An alias outlives the image behind it, which is replaced every month.
        id: imageAliases?.find((alias) => !alias.endsWith(':latest')) ?? imageAliases?.[0] ?? id,
        ref: id,
        label: name,
        architecture: 'x64',
        hasCloudInit: cloudInit === 'V1',
        user: 'root',
      }))
  );
}
