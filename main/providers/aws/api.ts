import { DeleteAutoScalingGroupCommand } from '@aws-sdk/client-auto-scaling';
import {
  DeleteKeyPairCommand,
  DeleteLaunchTemplateCommand,
  DeleteSecurityGroupCommand,
  DeleteVolumeCommand,
  DescribeInstanceAttributeCommand,
  DescribeKeyPairsCommand,
  DescribeSecurityGroupsCommand,
  DescribeVolumesCommand,
  GetConsoleOutputCommand,
  RunInstancesCommand,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';
import type { Tag } from '@aws-sdk/client-ec2';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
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
import { makeGroundwork, onceCaughtUp } from './groundwork.ts';
import { describeGroups, groupsApi } from './groups.ts';
import { instances, viewOf } from './instances.ts';
import { MARK_TAG, canReachAutoScaling, markFilter, runRequest } from './request.ts';
import { Sdk } from './sdk.ts';
import { describeTemplates } from './templates.ts';

const REMOVALS: Record<string, (sdk: Sdk, resource: Resource) => Promise<unknown>> = {
  group: (sdk, { id, region }) =>
    sdk
      .autoScaling(region)
      .send(new DeleteAutoScalingGroupCommand({ AutoScalingGroupName: id, ForceDelete: true })),
  instance: (sdk, { id, region }) =>
    sdk.ec2(region).send(new TerminateInstancesCommand({ InstanceIds: [id] })),
  volume: (sdk, { id, region }) => sdk.ec2(region).send(new DeleteVolumeCommand({ VolumeId: id })),
  template: (sdk, { id, region }) =>
    sdk.ec2(region).send(new DeleteLaunchTemplateCommand({ LaunchTemplateId: id })),
  firewall: (sdk, { id, region }) => sdk.ec2(region).send(new DeleteSecurityGroupCommand({ GroupId: id })),
  key: (sdk, { id, region }) => sdk.ec2(region).send(new DeleteKeyPairCommand({ KeyPairId: id })),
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
    remove: async (resource) => {
      await sdk.ask(async () => REMOVALS[resource.kind]?.(sdk, resource)).catch(nullIfGone);
    },
    inspect: (place) => inspect(sdk, place),
    exists: async ({ region }, id) =>
      (await instances(sdk, region, [{ Name: 'instance-id', Values: [id] }])).length > 0,
    readBack: async ({ region }, id) => {
      const command = new DescribeInstanceAttributeCommand({ InstanceId: id, Attribute: 'userData' });
      return {
        'user-data': fromBase64((await sdk.ask(() => sdk.ec2(region).send(command))).UserData?.Value),
      };
    },
    readConsole: (place, id) => readConsole(sdk, place, id),
    groups: groupsApi(sdk),
  };
}

async function create(sdk: Sdk, order: Order, maker: Maker): Promise<void> {
  const ec2 = sdk.ec2(order.region);
  const request = runRequest(order, await makeGroundwork(sdk, order, maker));
  await maker.makeInstance(request, async () => {
    const { Instances } = await onceCaughtUp(sdk, () => ec2.send(new RunInstancesCommand(request.body)));
    return Instances?.[0]?.InstanceId ?? '';
  });
}

async function findIn(sdk: Sdk, region: string, place: Place | null): Promise<Resource[]> {
  const [ec2, Filters] = [sdk.ec2(region), markFilter(place)];
  const [groups, templates, servers, volumes, firewalls, { KeyPairs = [] }] = await Promise.all([
    canReachAutoScaling()
      ? describeGroups(sdk, region, { Filters, IncludeInstances: false }).catch(noneIfForbidden)
      : [],
    describeTemplates(sdk, region, Filters).catch(noneIfForbidden),
    instances(sdk, region, Filters),
    sdk.list((NextToken) => ec2.send(new DescribeVolumesCommand({ Filters, NextToken }))),
    sdk.list((NextToken) => ec2.send(new DescribeSecurityGroupsCommand({ Filters, NextToken }))),
    sdk.ask(() => ec2.send(new DescribeKeyPairsCommand({ Filters }))),
  ]);
  const marked = (kind: string, id: string | undefined, tags: Tag[] = []): Resource[] =>
    ifMarked(kind, id, [tags.find(({ Key }) => Key === MARK_TAG)?.Value], region);
  return [
    ...groups.flatMap(({ AutoScalingGroupName, Tags }) => marked('group', AutoScalingGroupName, Tags)),
    ...servers.flatMap(({ InstanceId, Tags }) => marked('instance', InstanceId, Tags)),
    ...volumes
      .flatMap(({ Volumes = [] }) => Volumes)
      .flatMap(({ VolumeId, State, Tags }) => (State === 'deleted' ? [] : marked('volume', VolumeId, Tags))),
    ...templates.flatMap(({ LaunchTemplateId, Tags }) => marked('template', LaunchTemplateId, Tags)),
    ...firewalls
      .flatMap(({ SecurityGroups = [] }) => SecurityGroups)
      .flatMap(({ GroupId, Tags }) => marked('firewall', GroupId, Tags)),
    ...KeyPairs.flatMap(({ KeyPairId, Tags }) => marked('key', KeyPairId, Tags)),
  ];
}

/** Credentials that are only for single launches must still be able to destroy those. */
function noneIfForbidden(error: unknown): never[] {
  if (error instanceof CloudError && error.code === 'forbidden') return [];
  throw error;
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
  return instance?.InstanceId ? viewOf(instance) : null;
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
