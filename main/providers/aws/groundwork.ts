// What an instance needs before it can be made, whether it is launched alone or by a group.
import {
  AuthorizeSecurityGroupIngressCommand,
  CreateSecurityGroupCommand,
  DescribeSubnetsCommand,
  ImportKeyPairCommand,
} from '@aws-sdk/client-ec2';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Maker, Order } from '../../cloud/cloud.ts';
import { nullIfGone } from '../../cloud/errors.ts';
import { tagsFor } from './request.ts';
import type { Sdk } from './sdk.ts';

const CATCH_UP_ATTEMPTS = 5;

/** Gives the id of the launch's own security group, if it has one. */
export async function makeGroundwork(sdk: Sdk, order: Order, maker: Maker): Promise<string | null> {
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
  return order.rules.length > 0 ? makeFirewall(sdk, order, maker) : null;
}

async function makeFirewall(
  sdk: Sdk,
  { mark, region, rules, placement }: Order,
  maker: Maker,
): Promise<string> {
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
export async function onceCaughtUp<Output>(sdk: Sdk, send: () => Promise<Output>): Promise<Output> {
  for (let attempt = 1; attempt < CATCH_UP_ATTEMPTS; attempt += 1) {
    const output = await sdk.create(send).catch(nullIfGone);
    if (output) return output;
    await sleep(sdk.pace.backoffMs * attempt);
  }
  return sdk.create(send);
}
