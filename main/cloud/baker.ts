import { FirstbootError, messageOf } from '../../app/errors.ts';
import type { Baker } from '../providers/provider.ts';
import type { Cloud, CloudApi, Order } from './cloud.ts';
import { cannotCombine } from './errors.ts';
import { groupsOf } from './group-access.ts';
import { holdingsOf } from './instance.ts';

/** The image and its template get one name, which is seen to be free before anything bills. */
export async function bakerFor(cloud: Cloud, api: CloudApi, order: Order, name: string): Promise<Baker> {
  const groups = groupsOf(cloud, api);
  const makeImage = api.makeImage?.bind(api);
  if (!makeImage) throw cannotCombine(`Firstboot does not bake on ${cloud.form.id}.`);
  const [images, template] = await Promise.all([
    api.images(order.region),
    groups.readTemplate(order.region, name),
  ]);
  if (template || images.some(({ id }) => id === name))
    throw new FirstbootError('usage', 'name-taken', `There is an image or a template "${name}" already.`);

  return async (ledger, onProgress, signal) => {
    const holdings = holdingsOf(api, ledger);
    onProgress('Stopping the builder, and making an image of its disk.');
    const ref = await makeImage(holdings.place, holdings.idOf('instance') ?? '', name, signal);
    onProgress('Making a template from the image.');
    // What the user-data did is in the image, and must not be done again.
    const bare = {
      ...order,
      image: { ...order.image, id: name, ref },
      wire: null,
      extraFields: {},
      startupScript: null,
    };
    const made = await groups.createTemplate(name, bare, signal).catch((error: unknown) => {
      throw new FirstbootError(
        'provider',
        'bake-failed',
        `The image ${name} was made, and bills for its storage, but its template was not: ${messageOf(error)}`,
      );
    });
    return { image: name, template: made };
  };
}
