import { DescribeInstancesCommand } from '@aws-sdk/client-ec2';
import type { Filter, Instance } from '@aws-sdk/client-ec2';
import type { InstanceView } from '../../cloud/cloud.ts';
import type { Sdk } from './sdk.ts';

/** A terminated instance stays in the list for an hour, and costs nothing. */
export async function instances(sdk: Sdk, region: string | null, Filters: Filter[]): Promise<Instance[]> {
  return (
    await sdk.list((NextToken) => sdk.ec2(region).send(new DescribeInstancesCommand({ Filters, NextToken })))
  )
    .flatMap(({ Reservations = [] }) => Reservations)
    .flatMap(({ Instances = [] }) => Instances)
    .filter(({ State }) => State?.Name !== 'terminated');
}

export function viewOf(instance: Instance): InstanceView {
  return {
    id: instance.InstanceId ?? '',
    state: instance.State?.Name ?? 'unknown',
    publicAddress: instance.PublicIpAddress || null,
    privateAddress: instance.PrivateIpAddress || null,
  };
}
