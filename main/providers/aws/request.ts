// The requests that make an instance and a template. It imports only the SDK's types, so a dry run does not load it.
import type {
  CreateLaunchTemplateRequest,
  Filter,
  RequestLaunchTemplateData,
  ResourceType,
  RunInstancesRequest,
  TagSpecification,
  _InstanceType,
} from '@aws-sdk/client-ec2';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { Mark } from '../../../app/cloud/mark.ts';
import type { ApiRequest } from '../../../app/contract/clouds.ts';
import type { Order, Place } from '../../cloud/cloud.ts';
import { requireSafe } from '../../cloud/network.ts';

export const MARK_TAG = 'firstboot';

export function chosenEndpoint(service: 'EC2' | 'AUTO_SCALING' | 'STS' | 'PRICING'): string | undefined {
  const chosen = process.env[`AWS_ENDPOINT_URL_${service}`] || process.env['AWS_ENDPOINT_URL'];
  return chosen ? requireSafe(chosen) : undefined;
}

/** Whoever points EC2 elsewhere does not mean their credentials to go to the public Auto Scaling API. */
export function canReachAutoScaling(): boolean {
  return !chosenEndpoint('EC2') || chosenEndpoint('AUTO_SCALING') !== undefined;
}

export function ec2Endpoint(region: string): string {
  return (
    chosenEndpoint('EC2') ?? `https://ec2.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`
  );
}

export function tagsFor(mark: Mark, ...types: ResourceType[]): TagSpecification[] {
  const tags = [
    { Key: 'Name', Value: instanceName(mark.runId) },
    { Key: MARK_TAG, Value: mark.text },
  ];
  return types.map((type) => ({ ResourceType: type, Tags: tags }));
}

export function markFilter(place: Place | null): Filter[] {
  return [
    place ? { Name: `tag:${MARK_TAG}`, Values: [place.mark.text] } : { Name: 'tag-key', Values: [MARK_TAG] },
  ];
}

type Machine = Omit<RunInstancesRequest, 'MinCount' | 'MaxCount'> & RequestLaunchTemplateData;

/** What an instance and a template have in common, with nothing that ties it to a launch but `ownGroup`. */
export function machineOf(order: Order, ownGroup: string | null): Machine {
  const { image, placement } = order;
  const { subnet, role, diskGb, isPrivate } = placement;
  const groups = [...(ownGroup ? [ownGroup] : []), ...placement.securityGroups];
  // Only the root volume goes with the instance unless told to.
  const disks = (image.devices ?? (diskGb ? ["<the image's root device>"] : [])).map((device, index) => ({
    DeviceName: device,
    Ebs: { DeleteOnTermination: true, ...(index === 0 && diskGb && { VolumeSize: diskGb }) },
  }));
  // A subnet of the user's own may not hand out public addresses by itself.
  const nic = {
    DeviceIndex: 0,
    Groups: groups,
    AssociatePublicIpAddress: !isPrivate,
    DeleteOnTermination: true,
  };
  return {
    ImageId: image.ref ?? image.id,
    InstanceType: order.size.id as _InstanceType,
    // The SDK sends this as it is, so it is encoded here and nowhere else.
    ...(order.wire && { UserData: order.wire }),
    ...(subnet || isPrivate
      ? { NetworkInterfaces: [{ ...nic, ...(subnet && { SubnetId: subnet }) }] }
      : { SecurityGroupIds: groups }),
    ...(role && { IamInstanceProfile: role.startsWith('arn:') ? { Arn: role } : { Name: role } }),
    ...(disks.length > 0 && { BlockDeviceMappings: disks }),
  };
}

function launchOf(order: Order, ownGroup: string | null): Machine {
  return {
    ...machineOf(order, ownGroup),
    KeyName: order.mark.text,
    TagSpecifications: tagsFor(order.mark, 'instance', 'volume', 'network-interface'),
  };
}

function urlOf(region: string, action: string): string {
  return `${ec2Endpoint(region).replace(/\/$/, '')}/?Action=${action}`;
}

export function runRequest(
  order: Order,
  ownGroup: string | null,
): ApiRequest & { body: RunInstancesRequest } {
  const body = { ...launchOf(order, ownGroup), MinCount: 1, MaxCount: 1, ClientToken: order.mark.text };
  return { method: 'POST', url: urlOf(order.region, 'RunInstances'), body };
}

export function templateRequest(
  order: Order,
  ownGroup: string | null,
): ApiRequest & { body: CreateLaunchTemplateRequest } {
  const body = {
    LaunchTemplateName: order.mark.text,
    ClientToken: order.mark.text,
    LaunchTemplateData: launchOf(order, ownGroup),
    TagSpecifications: tagsFor(order.mark, 'launch-template'),
  };
  return { method: 'POST', url: urlOf(order.region, 'CreateLaunchTemplate'), body };
}
