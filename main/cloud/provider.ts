// Makes a provider of any cloud's adapter.
import { familyOf } from '../../app/cloud/choose.ts';
import { makeMark } from '../../app/cloud/mark.ts';
import { termsOf } from '../../app/cloud/terms.ts';
import type { Extra } from '../../app/contract/clouds.ts';
import { MY_ADDRESS } from '../../app/contract/launch-terms.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { EXAMPLE_RUN_ID } from '../providers/provider.ts';
import type { Plan, Provider } from '../providers/provider.ts';
import type { Home } from '../store/home.ts';
import { chooseAccount, openSession, sessionFor } from './accounts.ts';
import { bakerFor } from './baker.ts';
import { makeChoices, sketchChoices } from './choices.ts';
import type { Cloud } from './cloud.ts';
import { cannotCombine } from './errors.ts';
import { groupsOf } from './group-access.ts';
import { cloudOf, holdingsOf, openInstance } from './instance.ts';
import { makerFor } from './maker.ts';
import { withMyAddress } from './my-address.ts';
import { orderOf } from './order.ts';
import { routeTo } from './route.ts';

const EXTRAS: Record<Extra, string> = {
  subnet: 'a subnet',
  securityGroups: 'security groups',
  role: 'an instance profile or service account',
  diskGb: 'a disk size',
  isPrivate: 'a launch without a public address',
};

export function cloudProvider(cloud: Cloud): Provider {
  return {
    id: cloud.form.id,
    isPaid: true,
    check: (options) => check(cloud, options),
    plan: (home, options) => plan(home, cloud, options),
    describeCreate: async (home, options, encoded) => {
      const { account, isChecked, ...choices } = await sketchChoices(home, cloud, options);
      const sshFrom = options.sshFrom.map((range) =>
        range === MY_ADDRESS ? "<this machine's address>" : range,
      );
      const mark = makeMark(EXAMPLE_RUN_ID, options.ttlSeconds, Date.now());
      const order = orderOf(cloud, { ...options, sshFrom }, choices, {
        mark,
        encoded,
        publicKey: '<the launch key>',
      });
      const settings = account?.settings ?? {};
      const unchecked =
        'The size and the image were taken as they are, without asking the API. A launch puts ids in the place of short names.';
      return {
        request:
          (options.asGroup && cloud.describeTemplate?.(order, settings)) ||
          cloud.describeCreate(order, settings),
        warnings: isChecked ? [] : [unchecked],
      };
    },
    open: async (ledger) =>
      openInstance(
        (await sessionFor(ledger.home, cloud, cloudOf(ledger).account, ledger.entry.scope)).api,
        ledger,
      ),
    routeTo: (entry) => routeTo(cloudOf({ entry }), entry.host, entry.user ?? ''),
  };
}

function check(cloud: Cloud, options: LaunchOptions): void {
  const { form } = cloud;
  if (options.offline || options.fault)
    throw cannotCombine('Only the sandbox can be offline or simulate a fault.');
  for (const [extra, what] of Object.entries(EXTRAS) as [Extra, string][]) {
    const value = options[extra];
    if ((Array.isArray(value) ? value.length > 0 : value) && !form.extras[extra])
      throw cannotCombine(`Firstboot does not offer ${what} on ${CARRIERS[form.id].label}.`);
  }
  cloud.check?.(options);
}

async function plan(home: Home, cloud: Cloud, options: LaunchOptions): Promise<Plan> {
  const { sshPort, isPrivate, jump, publicKey: ownKey, ttlSeconds } = options;
  // A jump host that cannot be used is better found out before anything bills.
  await routeTo(options, '', '');
  const account = await chooseAccount(home, cloud, options.account);
  const { api, scope } = await openSession(cloud, account);
  const choices = await makeChoices(home, cloud, account, options);
  const placement = { ...options, sshFrom: await withMyAddress(options.sshFrom) };
  const { region, size, image } = choices;
  return {
    image: { id: image.id, family: familyOf(image), hasCloudInit: image.hasCloudInit },
    warnings:
      isPrivate && !jump
        ? [
            'It gets no public address and no jump host is named, so this machine must reach its private network.',
          ]
        : [],
    terms: termsOf({
      form: cloud.form,
      placement: options,
      account: { name: account.name, scope },
      region,
      size,
      imageLabel: image.label,
    }),
    intent: (runId) => {
      const { text: mark, expiresAt } = makeMark(runId, ttlSeconds, Date.now());
      const order = {
        account: account.name,
        region,
        size: size.id,
        hourlyPrice: size.hourlyPrice,
        mark,
        expiresAt,
      };
      return {
        scope,
        user: options.user ?? image.user,
        cloud: { ...order, resources: [], sshPort, isPrivate, jump, publicKey: ownKey },
      };
    },
    create: (request) => {
      const holdings = holdingsOf(api, request.ledger);
      const order = orderOf(cloud, placement, choices, { ...request, mark: holdings.place.mark });
      const maker = makerFor(cloud, holdings, request);
      return options.asGroup
        ? groupsOf(cloud, api).create(order, options.count ?? 1, maker)
        : api.create(order, maker);
    },
    prepareBake: (name, encoded) => {
      const unused = { mark: makeMark(EXAMPLE_RUN_ID, null, 0), encoded, publicKey: '' };
      return bakerFor(cloud, api, orderOf(cloud, placement, choices, unused), name);
    },
  };
}
