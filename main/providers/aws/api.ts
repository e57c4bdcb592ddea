import {
  AuthorizeSecurityGroupIngressCommand,
  CreateSecurityGroupCommand,
  DeleteKeyPairCommand,
  DeleteSecurityGroupCommand,
  DeleteVolumeCommand,
  DescribeInstanceAttributeCommand,
  DescribeInstancesCommand,
  DescribeKeyPairsCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVolumesCommand,
  GetConsoleOutputCommand,
  ImportKeyPairCommand,
  RunInstancesCommand,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';
import type { EC2Client, Filter, Instance, Tag } from '@aws-sdk/client-ec2';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  CloudApi,
  Credentials,
  InstanceView,
  Maker,
  Order,
  Place,
  Resource,
} from '../../cloud/cloud.ts';
import { CloudError, nullIfGone } from '../../cloud/errors.ts';
import { fromBase64, ifMarked } from '../../cloud/resources.ts';
import { findImage, images, regions, sizes } from './catalog.ts';
import { MARK_TAG, runRequest, tagsFor } from './request.ts';
import { Sdk } from './sdk.ts';

const CATCH_UP_ATTEMPTS = 5;

const REMOVALS: Record<string, (ec2: EC2Client, id: string) => Promise<unknown>> = {
  instance: (ec2, id) => ec2.send(new TerminateInstancesCommand({ InstanceIds: [id] })),
  volume: (ec2, id) => ec2.send(new DeleteVolumeCommand({ VolumeId: id })),
  firewall: (ec2, id) => ec2.send(new DeleteSecurityGroupCommand({ GroupId: id })),
  key: (ec2, id) => ec2.send(new DeleteKeyPairCommand({ KeyPairId: id })),
};

export function connect(credentials: Credentials): CloudApi {
  const sdk = new Sdk(credentials);
  return {
    pace: sdk.pace,
    identify: async () => {
      const sts = new STSClient(sdk.config('STS', sdk.homeRegion));
      const { Account = '', Arn } = await sdk.ask(() => sts.send(new GetCallerIdentityCommand({})));
      return { scope: Account, label: Arn ?? Account };
    },
    regions: () => regions(sdk),
    sizes: (region) => sizes(sdk, region),
    images: (region) => images(sdk, region),
    findImage: (region, id) => findImage(sdk, region, id),
    create: (order, maker) => create(sdk, order, maker),
    find: (place) => (place?.region ? findIn(sdk, place.region, place) : findEverywhere(sdk, place)),
    remove: async ({ kind, id, region }) => {
      await sdk.ask(async () => REMOVALS[kind]?.(sdk.ec2(region), id)).catch(nullIfGone);
    },
    inspect: (place) => inspect(sdk, place),
    readBack: async ({ region }, id) => {
      const command = new DescribeInstanceAttributeCommand({ InstanceId: id, Attribute: 'userData' });
      return {
        'user-data': fromBase64((await sdk.ask(() => sdk.ec2(region).send(command))).UserData?.Value),
      };
    },
    readConsole: (place, id) => readConsole(sdk, place, id),
  };
}

async function create(sdk: Sdk, order: Order, maker: Maker): Promise<void> {
  const { mark, region, publicKey } = order;
  const ec2 = sdk.ec2(region);
  await maker.make('key', async () => {
    const command = new ImportKeyPairCommand({
      KeyName: mark.text,
      PublicKeyMaterial: Buffer.from(publicKey),
      TagSpecifications: tagsFor(mark, 'key-pair'),
    });
    return (await sdk.create(() => ec2.send(command))).KeyPairId ?? '';
  });
  const request = runRequest(order, order.rules.length > 0 ? await makeGroup(sdk, order, maker) : null);
  await maker.makeInstance(request, async () => {
    const { Instances } = await onceCaughtUp(sdk, () => ec2.send(new RunInstancesCommand(request.body)));
    return Instances?.[0]?.InstanceId ?? '';
  });
}

async function makeGroup(sdk: Sdk, { mark, region, rules, placement }: Order, maker: Maker): Promise<string> {
  const ec2 = sdk.ec2(region);
  const { subnet } = placement;
  const found = subnet
    ? await sdk.ask(() => ec2.send(new DescribeSubnetsCommand({ SubnetIds: [subnet] })))
    : null;
  const GroupId = await maker.make('firewall', async () => {
    const command = new CreateSecurityGroupCommand({
      GroupName: mark.text,
      Description: 'Made by Firstboot for one launch, and removed with it',
      VpcId: found?.Subnets?.[0]?.VpcId,
      TagSpecifications: tagsFor(mark, 'security-group'),
    });
    return (await sdk.create(() => ec2.send(command))).GroupId ?? '';
  });
  const IpPermissions = rules.map(({ port, sources }) => ({
    IpProtocol: 'tcp',
    FromPort: port,
    ToPort: port,
    IpRanges: sources.map((CidrIp) => ({ CidrIp })),
  }));
  await onceCaughtUp(sdk, () =>
    ec2.send(new AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions })),
  );
  return GroupId;
}

/** For a moment after it made something, EC2 may refuse a call because it knows of no such thing. */
async function onceCaughtUp<Output>(sdk: Sdk, send: () => Promise<Output>): Promise<Output> {
  for (let attempt = 1; attempt < CATCH_UP_ATTEMPTS; attempt += 1) {
    const output = await sdk.create(send).catch(nullIfGone);
    if (output) return output;
    await sleep(sdk.pace.backoffMs * attempt);
  }
  return sdk.create(send);
}

function markFilter(place: Place | null): Filter[] {
  return [
    place ? { Name: `tag:${MARK_TAG}`, Values: [place.mark.text] } : { Name: 'tag-key', Values: [MARK_TAG] },
  ];
}

/** A terminated instance stays in the list for an hour, and costs nothing. */
async function instances(sdk: Sdk, region: string | null, Filters: Filter[]): Promise<Instance[]> {
  return (
    await sdk.list((NextToken) => sdk.ec2(region).send(new DescribeInstancesCommand({ Filters, NextToken })))
  )
    .flatMap(({ Reservations = [] }) => Reservations)
    .flatMap(({ Instances = [] }) => Instances)
    .filter(({ State }) => State?.Name !== 'terminated');
}

async function findIn(sdk: Sdk, region: string, place: Place | null): Promise<Resource[]> {
  const [ec2, Filters] = [sdk.ec2(region), markFilter(place)];
  const [servers, volumes, groups, { KeyPairs = [] }] = await Promise.all([
    instances(sdk, region, Filters),
    sdk.list((NextToken) => ec2.send(new DescribeVolumesCommand({ Filters, NextToken }))),
    sdk.list((NextToken) => ec2.send(new DescribeSecurityGroupsCommand({ Filters, NextToken }))),
    sdk.ask(() => ec2.send(new DescribeKeyPairsCommand({ Filters }))),
  ]);
  const marked = (kind: string, id: string | undefined, tags: Tag[] = []): Resource[] =>
    ifMarked(kind, id, [tags.find(({ Key }) => Key === MARK_TAG)?.Value], region);
  return [
    ...servers.flatMap(({ InstanceId, Tags }) => marked('instance', InstanceId, Tags)),
    ...volumes
      .flatMap(({ Volumes = [] }) => Volumes)
      .flatMap(({ VolumeId, State, Tags }) => (State === 'deleted' ? [] : marked('volume', VolumeId, Tags))),
    ...groups
      .flatMap(({ SecurityGroups = [] }) => SecurityGroups)
      .flatMap(({ GroupId, Tags }) => marked('firewall', GroupId, Tags)),
    ...KeyPairs.flatMap(({ KeyPairId, Tags }) => marked('key', KeyPairId, Tags)),
  ];
}

/** An organisation's policy often closes most regions. Only if it closes all of them is that an error. */
async function findEverywhere(sdk: Sdk, place: Place | null): Promise<Resource[]> {
  const results = await Promise.allSettled((await regions(sdk)).map(({ id }) => findIn(sdk, id, place)));
  const isAnyOpen = results.some(({ status }) => status === 'fulfilled');
  return results.flatMap((result) => {
    if (result.status === 'fulfilled') return result.value;
    if (isAnyOpen && result.reason instanceof CloudError && result.reason.code === 'forbidden') return [];
    throw result.reason;
  });
}

async function inspect(sdk: Sdk, place: Place): Promise<InstanceView | null> {
  const [instance] = await instances(sdk, place.region, markFilter(place));
  if (!instance?.InstanceId) return null;
  return {
    id: instance.InstanceId,
    state: instance.State?.Name ?? 'unknown',
    publicAddress: instance.PublicIpAddress || null,
    privateAddress: instance.PrivateIpAddress || null,
  };
}

async function readConsole(sdk: Sdk, { region }: Place, InstanceId: string): Promise<Uint8Array> {
  const read = async (options: { Latest?: true }): Promise<Uint8Array> =>
    fromBase64(
      (await sdk.ask(() => sdk.ec2(region).send(new GetConsoleOutputCommand({ InstanceId, ...options }))))
        .Output,
    );
  // Only Nitro instances have the current output. The others refuse to be asked for it.
  return read({ Latest: true }).catch((error: unknown) => {
    if (error instanceof CloudError && error.code === 'cloud-refused') return read({});
    throw error;
  });
}
