import type { CloudForm, Placement, Size } from '../contract/clouds.ts';
import type { LaunchOptions } from '../contract/launch.ts';
import { describeLifetime, formatPrice } from '../contract/wording.ts';
import { CARRIERS } from '../delivery/carriers.ts';
import { MY_ADDRESS } from '../contract/launch-terms.ts';

/** What a user agrees to before a paid launch. */
export interface Terms {
  lines: string[];
  /** Agreement to the same key holds for later launches. A price may drift, so it is not part of it. */
  key: string;
}

interface Choices {
  form: CloudForm;
  placement: Placement & Pick<LaunchOptions, 'count' | 'asGroup' | 'bake'>;
  account: { name: string; scope: string };
  region: string;
  size: Size;
  imageLabel: string;
}

export function termsOf({ form, placement, account, region, size, imageLabel }: Choices): Terms {
  const { ttlSeconds, diskGb, sshFrom, securityGroups, openPorts, count = 1, asGroup, bake } = placement;
  const { image, isPrivate, subnet, role } = placement;
  const { label } = CARRIERS[form.id];
  const price =
    size.hourlyPrice === null
      ? `${label} gives no price for it, but it bills until it is destroyed.`
      : `It costs about ${formatPrice(size.hourlyPrice * count)} an hour until it is destroyed.`;
  const sources = sshFrom.map((range) => (range === MY_ADDRESS ? "this machine's address" : range));
  const reach =
    sources.join(', ') ||
    (securityGroups.length > 0 ? `what ${securityGroups.join(', ')} lets in` : 'anywhere');
  return {
    lines: [
      `This creates ${asGroup ? 'a managed group of ' : ''}${count === 1 ? 'one' : `${count} ×`} ${size.id} with ${imageLabel} in ${region} on ${label}, in the account "${account.name}".`,
      price,
      describeLifetime(ttlSeconds, label, form.enforcesTtl && !asGroup),
      `SSH is open to ${reach}.`,
      ...(bake ? [`The image ${bake} is yours to keep, and bills for its storage until you delete it.`] : []),
    ],
    key: JSON.stringify([
      [account.scope, region, size.id, image, diskGb, ttlSeconds, count, asGroup, bake],
      [reach, openPorts, isPrivate, subnet, role],
    ]),
  };
}
