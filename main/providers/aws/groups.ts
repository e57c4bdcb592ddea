// EC2 Auto Scaling groups.
import {
  CreateAutoScalingGroupCommand,
  DescribeAutoScalingGroupsCommand,
  DescribeScalingActivitiesCommand,
  UpdateAutoScalingGroupCommand,
} from '@aws-sdk/client-auto-scaling';
import type {
  AutoScalingGroup,
  AutoScalingGroupNamesType,
  Instance as Listed,
} from '@aws-sdk/client-auto-scaling';
import {
  CreateLaunchTemplateCommand,
  DescribeInstanceTypeOfferingsCommand,
  DescribeSubnetsCommand,
} from '@aws-sdk/client-ec2';
import type { Instance } from '@aws-sdk/client-ec2';
import type { Maker, Order } from '../../cloud/cloud.ts';
import { CloudError, cannotCombine, ifCloudFails } from '../../cloud/errors.ts';
import type { GroupView, GroupsApi, Member, TemplateChanges } from '../../cloud/groups.ts';
import { makeGroundwork, onceCaughtUp } from './groundwork.ts';
import { instances, viewOf } from './instances.ts';
import { MARK_TAG, templateRequest } from './request.ts';
import type { Sdk } from './sdk.ts';
import { addVersion, requireVersion, templatesApi, withChanges } from './templates.ts';

const NUMBER = /^\d+$/;
const RECENT_ACTIVITIES = 20;

export function groupsApi(sdk: Sdk): GroupsApi {
  return {
    ...templatesApi(sdk),
    listGroups: async (region) =>
      (await describeGroups(sdk, region, { IncludeInstances: false })).map(
        ({ AutoScalingGroupName: name = '', DesiredCapacity: size = 0 }) => ({ name, size }),
      ),
    inspect: (region, name) => inspect(sdk, region, name),
    create: (order, size, maker) => create(sdk, order, size, maker),
    update: ({ mark, region }, _revision, changes, { signal }) =>
      update(sdk, region, mark.text, changes, signal),
    resize: async (region, name, size) => {
      const command = new UpdateAutoScalingGroupCommand({
        AutoScalingGroupName: name,
        MaxSize: size,
        DesiredCapacity: size,
      });
      await sdk.ask(() => sdk.autoScaling(region).send(command));
    },
  };
}

export async function describeGroups(
  sdk: Sdk,
  region: string,
  request: AutoScalingGroupNamesType,
): Promise<AutoScalingGroup[]> {
  const pages = await sdk.list((NextToken) =>
    sdk.autoScaling(region).send(new DescribeAutoScalingGroupsCommand({ ...request, NextToken })),
  );
  return pages.flatMap(({ AutoScalingGroups = [] }) => AutoScalingGroups);
}

async function create(sdk: Sdk, order: Order, size: number, maker: Maker): Promise<void> {
  const { mark, region, placement } = order;
  const scaling = sdk.autoScaling(region);
  const subnets = placement.subnet ? [placement.subnet] : await defaultSubnets(sdk, order);
  const { body } = templateRequest(order, await makeGroundwork(sdk, order, maker));
  const LaunchTemplateId = await maker.make('template', async () => {
    const { LaunchTemplate } = await sdk.create(() =>
      sdk.ec2(region).send(new CreateLaunchTemplateCommand(body)),
    );
    return LaunchTemplate?.LaunchTemplateId ?? '';
  });
  await maker.make('group', async () => {
    const command = new CreateAutoScalingGroupCommand({
      AutoScalingGroupName: mark.text,
      // Without a number, whoever adds a version or moves the default would change what members boot.
      LaunchTemplate: { LaunchTemplateId, Version: '1' },
      MinSize: 0,
      MaxSize: size,
      DesiredCapacity: size,
      VPCZoneIdentifier: subnets.join(','),
      // Members have the mark from the template, which unlike the group can also tag their disks.
      Tags: [{ Key: MARK_TAG, Value: mark.text, PropagateAtLaunch: false }],
    });
    await onceCaughtUp(sdk, () => scaling.send(command));
    return mark.text;
  });
}

/** RunInstances picks a zone that has the size. A group tries each zone that it is given. */
async function defaultSubnets(sdk: Sdk, { region, size }: Order): Promise<string[]> {
  const ec2 = sdk.ec2(region);
  const [subnetPages, offerPages] = await Promise.all([
    sdk.list((NextToken) =>
      ec2.send(
        new DescribeSubnetsCommand({ Filters: [{ Name: 'default-for-az', Values: ['true'] }], NextToken }),
      ),
    ),
    sdk.list((NextToken) =>
      ec2.send(
        new DescribeInstanceTypeOfferingsCommand({
          LocationType: 'availability-zone',
          Filters: [{ Name: 'instance-type', Values: [size.id] }],
          NextToken,
        }),
      ),
    ),
  ]);
  const subnets = subnetPages.flatMap(({ Subnets = [] }) => Subnets);
  if (subnets.length === 0)
    throw new CloudError('cloud-refused', `${region} has no default subnet.`, { advice: 'Name a subnet.' });
  const zones = new Set(
    offerPages
      .flatMap(({ InstanceTypeOfferings = [] }) => InstanceTypeOfferings)
      .map(({ Location }) => Location),
  );
  const usable = subnets.flatMap(({ SubnetId, AvailabilityZone }) =>
    SubnetId && zones.has(AvailabilityZone) ? SubnetId : [],
  );
  if (usable.length === 0)
    throw new CloudError('no-capacity', `No zone of ${region} with a default subnet offers ${size.id}.`);
  return usable;
}

async function update(
  sdk: Sdk,
  region: string,
  name: string,
  changes: TemplateChanges,
  signal: AbortSignal,
): Promise<void> {
  const [group] = await describeGroups(sdk, region, { AutoScalingGroupNames: [name] });
  if (!group?.Tags?.some(({ Key, Value }) => Key === MARK_TAG && Value === name))
    throw new CloudError('cloud-refused', `There is no group ${name} of Firstboot's in ${region}.`);
  const current = await requireVersion(sdk, region, await templateOf(sdk, region, group));
  if (current.name !== name)
    throw new CloudError(
      'cloud-refused',
      `The group now uses the template ${current.name}, which is not Firstboot's to change.`,
    );
  const data = await withChanges(sdk, region, current.data, changes);
  signal.throwIfAborted();
  const Version = await addVersion(sdk, region, name, data);
  const command = new UpdateAutoScalingGroupCommand({
    AutoScalingGroupName: name,
    LaunchTemplate: { LaunchTemplateName: name, Version },
  });
  await onceCaughtUp(sdk, () => sdk.autoScaling(region).send(command));
}

async function inspect(sdk: Sdk, region: string, name: string): Promise<GroupView | null> {
  const [group] = await describeGroups(sdk, region, { AutoScalingGroupNames: [name] });
  if (!group) return null;
  const {
    DesiredCapacity: size = 0,
    DesiredCapacityType = 'units',
    MixedInstancesPolicy,
    Instances = [],
  } = group;
  const isWeighted = MixedInstancesPolicy?.LaunchTemplate?.Overrides?.some(
    ({ WeightedCapacity = '1' }) => WeightedCapacity !== '1',
  );
  if (isWeighted || DesiredCapacityType !== 'units')
    throw cannotCombine(
      `The group ${name} measures its size in weighted capacity, so Firstboot cannot tell how many members to wait for. Watch them by their addresses.`,
    );
  const templateId = await templateOf(sdk, region, group);
  // By tag, because a list of ids fails whole if EC2 does not know one of them yet.
  const existing = await instances(sdk, region, [{ Name: 'tag:aws:autoscaling:groupName', Values: [name] }]);
  const byId = new Map(existing.map((instance) => [instance.InstanceId, instance]));
  const members = Instances.flatMap((listed) => {
    const instance = byId.get(listed.InstanceId);
    return instance ? toMember(listed, instance) : [];
  });
  const isShort = members.filter(({ isLeaving }) => !isLeaving).length < size;
  const complaint = isShort ? await complaintOf(sdk, region, name).catch(ifCloudFails(null)) : null;
  return { size, templateId, members, complaint };
}

async function templateOf(sdk: Sdk, region: string, group: AutoScalingGroup): Promise<string> {
  const used =
    group.LaunchTemplate ?? group.MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
  if (!used)
    throw cannotCombine(
      `The group ${group.AutoScalingGroupName} uses the launch configuration ${group.LaunchConfigurationName}, and Firstboot reads only launch templates.`,
    );
  const { LaunchTemplateName: name, LaunchTemplateId: id, Version = '$Default' } = used;
  if (name && NUMBER.test(Version)) return `${name}:${Version}`;
  const version = await requireVersion(sdk, region, `${name ?? id}:${Version}`);
  return `${version.name}:${version.number}`;
}

function toMember({ LaunchTemplate, LifecycleState = 'Pending' }: Listed, instance: Instance): Member {
  const view = viewOf(instance);
  // What `$Latest` stood for when the instance was made is known only to its tag.
  const tagged = instance.Tags?.find(({ Key }) => Key === 'aws:ec2launchtemplate:version')?.Value;
  const version = [LaunchTemplate?.Version, tagged].find((text) => NUMBER.test(text ?? ''));
  return {
    ...view,
    incarnation: view.id,
    name: view.id,
    templateId:
      LaunchTemplate?.LaunchTemplateName && version
        ? `${LaunchTemplate.LaunchTemplateName}:${version}`
        : null,
    isLeaving: /^(?:Terminat|Detach)/.test(LifecycleState) || view.state === 'shutting-down',
  };
}

/** Activities come newest first. A failure that a success has followed is over. */
async function complaintOf(sdk: Sdk, region: string, name: string): Promise<string | null> {
  const command = new DescribeScalingActivitiesCommand({
    AutoScalingGroupName: name,
    MaxRecords: RECENT_ACTIVITIES,
  });
  const { Activities = [] } = await sdk.ask(() => sdk.autoScaling(region).send(command));
  const last = Activities.find(({ StatusCode = '' }) => /^(?:Successful|Failed|Cancelled)$/.test(StatusCode));
  return last?.StatusCode === 'Successful' ? null : (last?.StatusMessage ?? null);
}
