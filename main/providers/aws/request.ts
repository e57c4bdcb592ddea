// The request that makes an instance. It imports only the SDK's types, so a dry run does not load it.
import type { ResourceType, RunInstancesRequest, TagSpecification, _InstanceType } from '@aws-sdk/client-ec2';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { Mark } from '../../../app/cloud/mark.ts';
import type { ApiRequest } from '../../../app/contract/clouds.ts';
import type { Order } from '../../cloud/cloud.ts';
import { requireSafe } from '../../cloud/network.ts';

export const MARK_TAG = 'firstboot';

export function chosenEndpoint(service: 'EC2' | 'STS' | 'PRICING'): string | undefined {
  const chosen = process.env[`AWS_ENDPOINT_URL_${service}`] || process.env['AWS_ENDPOINT_URL'];
  return chosen ? requireSafe(chosen) : undefined;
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

export function runRequest(
  order: Order,
  ownGroup: string | null,
): ApiRequest & { body: RunInstancesRequest } {
  const { mark, image, placement } = order;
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
  const body: RunInstancesRequest = {
    ImageId: image.ref ?? image.id,
    InstanceType: order.size.id as _InstanceType,
    MinCount: 1,
    MaxCount: 1,
    ClientToken: mark.text,
    KeyName: mark.text,
    // The SDK sends this as it is, so it is encoded here and nowhere else.
    UserData: order.wire ?? '',
    ...(subnet || isPrivate
      ? { NetworkInterfaces: [{ ...nic, ...(subnet && { SubnetId: subnet }) }] }
      : { SecurityGroupIds: groups }),
    ...(role && { IamInstanceProfile: role.startsWith('arn:') ? { Arn: role } : { Name: role } }),
    ...(disks.length > 0 && { BlockDeviceMappings: disks }),
    TagSpecifications: tagsFor(mark, 'instance', 'volume', 'network-interface'),
  };
  return {
    method: 'POST',
    url: `${ec2Endpoint(order.region).replace(/\/$/, '')}/?Action=RunInstances`,
    body,
  };
}
