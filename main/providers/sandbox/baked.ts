// Images that the user baked in the sandbox. Podman keeps them, and a label says what each was made from.
import { z } from 'zod';
import { FirstbootError } from '../../../app/errors.ts';
import { findImage } from './images.ts';
import type { SandboxImage } from './images.ts';
import { podman } from './podman.ts';

const PREFIX = 'baked:';
const REPOSITORY = 'localhost/firstboot/baked';
const BASE_LABEL = 'firstboot.base';

const listSchema = z.array(
  z.object({ Names: z.array(z.string()).nullish(), Labels: z.record(z.string(), z.string()) }),
);

export function isBaked(id: string | undefined): id is string {
  return id?.startsWith(PREFIX) ?? false;
}

export async function bakedImages(): Promise<SandboxImage[]> {
  const listed = listSchema.parse(
    JSON.parse(await podman(['images', `--filter=label=${BASE_LABEL}`, '--format=json'])),
  );
  return listed.flatMap(({ Names, Labels }) =>
    (Names ?? [])
      .filter((tag) => tag.startsWith(`${REPOSITORY}:`))
      .map((tag) => {
        const base = findImage(Labels[BASE_LABEL]);
        const name = tag.slice(REPOSITORY.length + 1);
        return {
          ...base,
          id: PREFIX + name,
          label: `${name}, baked from ${base.label}`,
          baked: { tag, base: base.id },
        };
      }),
  );
}

export async function resolveImage(id: string | undefined): Promise<SandboxImage> {
  if (!isBaked(id)) return findImage(id);
  const all = await bakedImages();
  const image = all.find((candidate) => candidate.id === id);
  if (image) return image;
  const known =
    all.length > 0 ? `It has: ${all.map((other) => other.id).join(', ')}.` : '"firstboot bake" makes one.';
  throw new FirstbootError('usage', 'unknown-image', `The sandbox has no image "${id}". ${known}`);
}

export async function requireFreeName(name: string): Promise<void> {
  if (!(await bakedImages()).some(({ id }) => id === PREFIX + name)) return;
  throw new FirstbootError(
    'usage',
    'name-taken',
    `There is an image "${name}" already. To remove it: podman rmi ${REPOSITORY}:${name}`,
  );
}

/** Gives the id that `--image` takes. */
export async function commitImage(container: string, from: SandboxImage, name: string): Promise<string> {
  await podman([
    'commit',
    '--quiet',
    `--change=LABEL=${BASE_LABEL}=${from.baked?.base ?? from.id}`,
    container,
    `${REPOSITORY}:${name}`,
  ]);
  return PREFIX + name;
}
