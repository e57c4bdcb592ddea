// Launch templates. Outside this file, one is known as `name:version`.
import {
  CreateLaunchTemplateCommand,
  CreateLaunchTemplateVersionCommand,
  DescribeLaunchTemplateVersionsCommand,
  DescribeLaunchTemplatesCommand,
  DescribeSecurityGroupsCommand,
} from '@aws-sdk/client-ec2';
import type {
  Filter,
  LaunchTemplate,
  LaunchTemplateBlockDeviceMappingRequest,
  RequestLaunchTemplateData,
  _InstanceType,
} from '@aws-sdk/client-ec2';
import { instanceName, readMark } from '../../../app/cloud/mark.ts';
import type { Mark } from '../../../app/cloud/mark.ts';
import type { Image } from '../../../app/contract/clouds.ts';
import { FirstbootError } from '../../../app/errors.ts';
import { CloudError, nullIfGone } from '../../cloud/errors.ts';
import type { GroupsApi, TemplateChanges } from '../../cloud/groups.ts';
import { fromBase64 } from '../../cloud/resources.ts';
import { findImage } from './catalog.ts';
import { MARK_TAG, machineOf, markFilter } from './request.ts';
import type { Sdk } from './sdk.ts';

const NAME = /^[\w()./-]{3,128}$/;

type Data = RequestLaunchTemplateData;

export interface Version {
  name: string;
  number: string;
  data: Data;
}

export function templatesApi(
  sdk: Sdk,
): Pick<GroupsApi, 'listTemplates' | 'readTemplate' | 'createTemplate' | 'deriveTemplate'> {
  return {
    listTemplates: async (region) =>
      (await describeTemplates(sdk, region)).map(
        ({ LaunchTemplateName: name, LatestVersionNumber: latest }) => ({
          id: `${name}:${latest}`,
          label: `${name}, version ${latest}`,
        }),
      ),
    readTemplate: async (region, id) => {
      const version = await findVersion(sdk, region, id);
      return (
        version && {
          id: `${version.name}:${version.number}`,
          carried: { 'user-data': fromBase64(version.data.UserData) },
        }
      );
    },
    createTemplate: (name, order, signal) =>
      createNamed(sdk, order.region, name, machineOf(order, null), signal),
    deriveTemplate: async (name, { region, id }, changes, signal) => {
      const source = await requireVersion(sdk, region, id);
      const mark = markOf(source.data);
      if (mark && name === source.name)
        throw new FirstbootError(
          'usage',
          'bad-name',
          `The template ${name} is destroyed with its group. Give the new one another name.`,
        );
      const own = mark ? await withoutLaunch(sdk, region, source.data, mark) : source.data;
      const data = await withChanges(sdk, region, own, changes);
      signal.throwIfAborted();
      return name === source.name
        ? `${name}:${await addVersion(sdk, region, name, data)}`
        : createNamed(sdk, region, name, data, signal);
    },
  };
}

export async function describeTemplates(
  sdk: Sdk,
  region: string,
  Filters?: Filter[],
): Promise<LaunchTemplate[]> {
  const pages = await sdk.list((NextToken) =>
    sdk.ec2(region).send(new DescribeLaunchTemplatesCommand({ Filters, NextToken })),
  );
  return pages.flatMap(({ LaunchTemplates = [] }) => LaunchTemplates);
}

async function findVersion(sdk: Sdk, region: string, id: string): Promise<Version | null> {
  const [, name = '', wanted = '$Latest'] = /^([^:]+)(?::([1-9]\d*|\$Latest|\$Default))?$/.exec(id) ?? [];
  if (!NAME.test(name)) return null;
  const which = /^lt-[\da-f]{17}$/.test(name) ? { LaunchTemplateId: name } : { LaunchTemplateName: name };
  const command = new DescribeLaunchTemplateVersionsCommand({ ...which, Versions: [wanted] });
  const reply = await sdk.ask(() => sdk.ec2(region).send(command)).catch(nullIfGone);
  const [found] = reply?.LaunchTemplateVersions ?? [];
  if (!found) return null;
  // Who manages a template is for EC2 to say. All else can be sent back as it came.
  const { Operator: _operator, ...data } = found.LaunchTemplateData ?? {};
  return { name: found.LaunchTemplateName ?? name, number: String(found.VersionNumber), data: data as Data };
}

export async function requireVersion(sdk: Sdk, region: string, id: string): Promise<Version> {
  const version = await findVersion(sdk, region, id);
  if (version) return version;
  throw new CloudError('cloud-refused', `There is no launch template ${id} in ${region}.`, {
    isMissing: true,
  });
}

async function createNamed(
  sdk: Sdk,
  region: string,
  name: string,
  data: Data,
  signal: AbortSignal,
): Promise<string> {
  if (!NAME.test(name))
    throw new FirstbootError(
      'usage',
      'bad-name',
      `"${name}" cannot name a launch template. Use 3 to 128 letters, digits and ( ) . / _ -`,
    );
  signal.throwIfAborted();
  const command = new CreateLaunchTemplateCommand({ LaunchTemplateName: name, LaunchTemplateData: data });
  const { LaunchTemplate: made } = await sdk.create(() => sdk.ec2(region).send(command));
  return `${name}:${made?.LatestVersionNumber}`;
}

/** It is sent whole, because a version that inherits from another cannot leave anything out. Gives its number. */
export async function addVersion(sdk: Sdk, region: string, name: string, data: Data): Promise<string> {
  const command = new CreateLaunchTemplateVersionCommand({
    LaunchTemplateName: name,
    LaunchTemplateData: data,
  });
  return String((await sdk.create(() => sdk.ec2(region).send(command))).LaunchTemplateVersion?.VersionNumber);
}

export async function withChanges(
  sdk: Sdk,
  region: string,
  data: Data,
  { wire, image, size }: TemplateChanges,
): Promise<Data> {
  return {
    ...data,
    UserData: wire || undefined,
    // A template names a size or describes one, and not both.
    ...(size && { InstanceType: size.id as _InstanceType, InstanceRequirements: undefined }),
    ...(image && {
      ImageId: image.ref ?? image.id,
      BlockDeviceMappings: await disksFor(sdk, region, data, image),
    }),
  };
}

/** Images differ in what they call their root device, and under the old name it would be a second disk. */
async function disksFor(
  sdk: Sdk,
  region: string,
  { ImageId = '', BlockDeviceMappings = [] }: Data,
  { devices = [] }: Image,
): Promise<LaunchTemplateBlockDeviceMappingRequest[]> {
  const [oldRoot, ...oldOthers] = (await findImage(sdk, region, ImageId))?.devices ?? [];
  return BlockDeviceMappings.flatMap((disk) => {
    const { DeviceName: name = '', Ebs } = disk;
    if (name === oldRoot)
      return { ...disk, DeviceName: devices[0] ?? name, Ebs: { ...Ebs, SnapshotId: undefined } };
    const wasOnlyInOldImage =
      oldOthers.includes(name) && !devices.includes(name) && !Ebs?.VolumeSize && !Ebs?.SnapshotId;
    return wasOnlyInOldImage ? [] : disk;
  });
}

function markOf({ TagSpecifications = [] }: Data): Mark | null {
  return readMark(
    TagSpecifications.flatMap(({ Tags = [] }) => Tags).find(({ Key }) => Key === MARK_TAG)?.Value,
  );
}

/** The key and the security group go when their launch does, and a sweep would take whatever has its mark. */
async function withoutLaunch(sdk: Sdk, region: string, data: Data, mark: Mark): Promise<Data> {
  const Filters = markFilter({ mark, region });
  const pages = await sdk.list((NextToken) =>
    sdk.ec2(region).send(new DescribeSecurityGroupsCommand({ Filters, NextToken })),
  );
  const firewalls = new Set(
    pages.flatMap(({ SecurityGroups = [] }) => SecurityGroups).map(({ GroupId }) => GroupId),
  );
  const others = (ids: string[] = []): string[] => ids.filter((id) => !firewalls.has(id));
  return {
    ...data,
    KeyName: data.KeyName === mark.text ? undefined : data.KeyName,
    SecurityGroupIds: others(data.SecurityGroupIds),
    NetworkInterfaces: data.NetworkInterfaces?.map((nic) => ({ ...nic, Groups: others(nic.Groups) })),
    TagSpecifications: data.TagSpecifications?.flatMap(({ ResourceType, Tags = [] }) => {
      const kept = Tags.filter(({ Value }) => Value !== mark.text && Value !== instanceName(mark.runId));
      return kept.length > 0 ? { ResourceType, Tags: kept } : [];
    }),
  };
}
