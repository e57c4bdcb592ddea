import { FirstbootError } from '../../../app/errors.ts';
import { sha256, toBytes } from '../../../app/userdata/bytes.ts';
import definition from '../../../assets/sandbox/images.json' with { type: 'json' };
import prepareScript from '../../../assets/sandbox/prepare.sh?raw';

export type SandboxImage = (typeof definition.images)[number] & { baked?: { tag: string; base: string } };

export const IMAGES: readonly SandboxImage[] = definition.images;
export const GUEST_PACKAGES: readonly string[] = definition.packages;
export const PREPARE_SCRIPT: string = prepareScript;

/** The first image is the default. */
export function findImage(id: string | undefined): SandboxImage {
  const image = IMAGES.find((candidate) => id === undefined || candidate.id === id);
  if (image) return image;
  const known = IMAGES.map((candidate) => candidate.id).join(', ');
  throw new FirstbootError('usage', 'unknown-image', `The sandbox has no image "${id}". It has: ${known}.`);
}

/** The tag follows the recipe, so a release that changes the recipe never boots an older image. */
export function imageTag(image: SandboxImage): string {
  if (image.baked) return image.baked.tag;
  const recipe = sha256(toBytes([image.suite, ...GUEST_PACKAGES, PREPARE_SCRIPT].join('\n')));
  return `localhost/firstboot/${image.id}:${recipe.slice(0, 12)}`;
}
