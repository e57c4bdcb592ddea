// Makes a provider of any cloud's adapter.
import { familyOf } from '../../app/cloud/choose.ts';
import { firewallRules } from '../../app/cloud/firewall.ts';
import { makeMark } from '../../app/cloud/mark.ts';
import type { Mark } from '../../app/cloud/mark.ts';
import { termsOf } from '../../app/cloud/terms.ts';
import type { Extra, Placement } from '../../app/contract/clouds.ts';
import { MY_ADDRESS } from '../../app/contract/launch-terms.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { EXAMPLE_RUN_ID } from '../providers/provider.ts';
import type { Plan, Provider } from '../providers/provider.ts';
import type { Route } from '../ssh/route.ts';
import type { Home } from '../store/home.ts';
import { chooseAccount, openSession, sessionFor } from './accounts.ts';
import { makeChoices, sketchChoices } from './choices.ts';
import type { Choices } from './choices.ts';
import type { Cloud, Order } from './cloud.ts';
import { cannotCombine } from './errors.ts';
import { cloudOf, holdingsOf, openInstance } from './instance.ts';
import { makerFor } from './maker.ts';
import { withMyAddress } from './my-address.ts';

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
      const unchecked =
        'The size and the image were taken as they are, without asking the API. A launch puts ids in the place of short names.';
      return {
        request: cloud.describeCreate(order, account?.settings ?? {}),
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
      return api.create(order, makerFor(cloud, holdings, request));
    },
  };
}

function orderOf(
  { form }: Cloud,
  placement: Placement,
  choices: Choices,
  { mark, encoded, publicKey }: { mark: Mark; encoded: Encoded; publicKey: string },
): Order {
  const { wire, extraFields, startupScript, hasUserData } = encoded;
  return {
    ...choices,
    mark,
    placement,
    user: placement.user ?? choices.image.user,
    publicKey,
    rules: firewallRules(placement, form),
    wire: hasUserData ? asBuffer(wire).toString() : null,
    extraFields,
    startupScript: startupScript && asBuffer(startupScript).toString(),
  };
}

async function routeTo(
  { jump, sshPort: port }: Pick<Placement, 'jump' | 'sshPort'>,
  host: string,
  user: string,
): Promise<Route> {
  if (!jump) return { kind: 'tcp', host, port };
  const { jumpRoute } = await import('../ssh/user-target.ts');
  const askPassphrase = async (): Promise<string | undefined> => process.env['FIRSTBOOT_KEY_PASSPHRASE'];
  return jumpRoute({ destination: jump, askPassphrase, onPinned: () => {} }, { host, port, user });
}
