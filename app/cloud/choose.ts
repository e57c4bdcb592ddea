import { closest } from 'fastest-levenshtein';
import type { Image, Size } from '../contract/clouds.ts';
import { FirstbootError } from '../errors.ts';
import type { TargetId } from '../lint/targets.ts';

// With less, a package upgrade is often killed for lack of memory.
const LEAST_MEMORY_MB = 1024;

const FAMILIES: readonly (readonly [name: RegExp, family: TargetId])[] = [
  [/ubuntu/i, 'ubuntu'],
  [/debian/i, 'debian'],
  [/amazon|al2023|amzn/i, 'amazon'],
  [/rhel|red ?hat|rocky|alma|centos|fedora/i, 'rhel'],
];

const LISTED_BY = {
  region: 'catalog',
  size: 'catalog',
  image: 'catalog',
  group: 'group list',
  template: 'template list',
};

export function familyOf({ label }: Image): TargetId | undefined {
  return FAMILIES.find(([name]) => name.test(label))?.[1];
}

/** Sizes without a price come last, smallest first. */
export function cheapestFirst(sizes: readonly Size[]): Size[] {
  const price = ({ hourlyPrice }: Size): number => hourlyPrice ?? Number.MAX_VALUE;
  return sizes.toSorted(
    (left, right) => price(left) - price(right) || left.memoryMb - right.memoryMb || left.cpus - right.cpus,
  );
}

export function defaultSize(sizes: readonly Size[], architecture: Size['architecture']): Size | undefined {
  return cheapestFirst(sizes).find(
    (size) => size.memoryMb >= LEAST_MEMORY_MB && size.architecture === architecture,
  );
}

/** The latest Ubuntu LTS, which has cloud-init on every cloud, and else any image that has it. */
export function defaultImage(
  images: readonly Image[],
  architecture: Size['architecture'],
): Image | undefined {
  const ltsYear = ({ label }: Image): number => Number(/ubuntu\D*(\d[02468])\.?04/i.exec(label)?.[1] ?? 0);
  return images
    .filter((image) => image.hasCloudInit && image.architecture === architecture)
    .toSorted((left, right) => ltsYear(right) - ltsYear(left) || left.label.length - right.label.length)[0];
}

export function findChoice<Choice extends { id: string; ref?: string | undefined }>(
  choices: readonly Choice[],
  wanted: string,
): Choice | undefined {
  const plain = (text = ''): string => text.toLowerCase().replaceAll(' ', '-');
  return choices.find(({ id, ref }) => plain(id) === plain(wanted) || plain(ref) === plain(wanted));
}

export function unknownChoice(
  kind: keyof typeof LISTED_BY,
  wanted: string,
  choices: readonly { id: string }[],
  where: string,
): FirstbootError {
  const ids = choices.map(({ id }) => id);
  const guess = ids.length > 0 ? ` Did you mean "${closest(wanted, ids)}"?` : '';
  return new FirstbootError(
    'usage',
    `unknown-${kind}`,
    `${where} offers no ${kind} "${wanted}".${guess} "firstboot ${LISTED_BY[kind]}" lists what there is.`,
  );
}
