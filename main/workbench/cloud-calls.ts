// Ties the calls about accounts, presets and clouds to their services.
import { requireSendable } from '../../app/delivery/encode.ts';
import { addAccount, chooseAccount, listAccounts, testCredentials } from '../cloud/accounts.ts';
import { catalogFor } from '../cloud/catalog.ts';
import { removeAccount } from '../cloud/typed-accounts.ts';
import { findProvider, loadCloud } from '../providers/registry.ts';
import { checkAndSavePreset } from '../runs/presets.ts';
import { destroyStray, findStrays } from '../runs/sweep.ts';
import { listPresets, removePreset } from '../store/presets.ts';
import { api } from './calls.ts';

export const accounts = {
  list: api.accounts.list.handler(({ context }) => listAccounts(context.home)),
  add: api.accounts.add.handler(async ({ input, context }) =>
    addAccount(context.home, await loadCloud(input.provider), input.name, input.values),
  ),
  test: api.accounts.test.handler(async ({ input, context }) => {
    const cloud = await loadCloud(input.provider);
    const account = await chooseAccount(context.home, cloud, input.name);
    return (await testCredentials(cloud, await account.credentials())).label;
  }),
  remove: api.accounts.remove.handler(({ input, context }) =>
    removeAccount(context.home, input.provider, input.name),
  ),
};

export const presets = {
  list: api.presets.list.handler(({ context }) => listPresets(context.home)),
  save: api.presets.save.handler(({ input, context }) => checkAndSavePreset(context.home, input)),
  remove: api.presets.remove.handler(({ input, context }) => removePreset(context.home, input.name)),
};

export const clouds = {
  catalog: api.clouds.catalog.handler(async ({ input, context }) =>
    catalogFor(context.home, await loadCloud(input.provider), input, input.isRefresh),
  ),
  request: api.clouds.request.handler(async ({ input: { userData, options }, context }) => {
    const provider = await findProvider(options.provider);
    provider.check(options);
    const encoded = await context.previews.run(
      'encode',
      { userData, provider: provider.id, options },
      context.signal,
    );
    requireSendable(encoded);
    return provider.describeCreate(context.home, options, encoded);
  }),
  strays: api.clouds.strays.handler(({ context }) => findStrays(context.home, { includesUnexpired: true })),
  destroyStray: api.clouds.destroyStray.handler(({ input, context }) => destroyStray(context.home, input)),
};
