// From what the user chose, or left open, to a region, a size and an image that exist.
import { defaultImage, defaultSize, findChoice, unknownChoice } from '../../app/cloud/choose.ts';
import type { Catalog, Image, Placement, Size } from '../../app/contract/clouds.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import type { Home } from '../store/home.ts';
import { accountsOf, chooseAccount, openSession } from './accounts.ts';
import { cachedCatalog, loadCatalog, regionFor } from './catalog.ts';
import type { Cloud } from './cloud.ts';
import { cannotCombine } from './errors.ts';
import type { Account } from './typed-accounts.ts';

export interface Choices {
  region: string;
  size: Size;
  image: Image;
}

export async function makeChoices(
  home: Home,
  cloud: Cloud,
  account: Account,
  placement: Placement,
): Promise<Choices> {
  const region = regionFor(cloud, account, placement.region);
  const where = `${CARRIERS[cloud.form.id].label} in ${region}`;
  const isListed = ({ sizes, images }: Catalog): boolean =>
    (!placement.size || Boolean(findChoice(sizes, placement.size))) &&
    (!placement.image || Boolean(findChoice(images, placement.image)));
  const cached = await loadCatalog(home, cloud, account, region, false);
  const { sizes, images } = isListed(cached) ? cached : await loadCatalog(home, cloud, account, region, true);

  const { api } = await openSession(cloud, account);
  const chosenSize = placement.size
    ? (findChoice(sizes, placement.size) ?? fail(unknownChoice('size', placement.size, sizes, where)))
    : null;
  const image = placement.image
    ? (findChoice(images, placement.image) ??
      (await api.findImage?.(region, placement.image)) ??
      fail(unknownChoice('image', placement.image, images, where)))
    : (defaultImage(images, chosenSize?.architecture ?? 'x64') ??
      fail(cannotCombine(`${where} lists no image with cloud-init for this size. Name one.`)));
  const size =
    chosenSize ??
    defaultSize(sizes, image.architecture) ??
    fail(cannotCombine(`${where} lists no size for this image. Name one.`));
  if (size.architecture !== image.architecture)
    throw cannotCombine(
      `The size ${size.id} is ${size.architecture}, and the image ${image.id} is ${image.architecture}.`,
    );
  return { region, size, image };
}

/** For a dry run. With all three given it needs no account and no network, and takes unknown names as they are. */
export async function sketchChoices(
  home: Home,
  cloud: Cloud,
  placement: Placement,
): Promise<Choices & { account: Account | null; isChecked: boolean }> {
  const { region, size: sizeId, image: imageId } = placement;
  if (!region || !sizeId || !imageId) {
    const account = await chooseAccount(home, cloud, placement.account);
    return { ...(await makeChoices(home, cloud, account, placement)), account, isChecked: true };
  }
  const { accounts } = await accountsOf(home, cloud);
  const account = accounts.find(({ name }) => name === (placement.account ?? name)) ?? null;
  const { sizes = [], images = [] } = (account && (await cachedCatalog(home, account, region))) ?? {};
  const [size, image] = [findChoice(sizes, sizeId), findChoice(images, imageId)];
  return {
    account,
    region,
    size: size ?? { id: sizeId, cpus: 0, memoryMb: 0, architecture: 'x64', hourlyPrice: null },
    image: image ?? {
      id: imageId,
      label: imageId,
      architecture: 'x64',
      hasCloudInit: null,
      user: cloud.form.defaultUser,
    },
    isChecked: Boolean(size && image),
  };
}

function fail(error: Error): never {
  throw error;
}
