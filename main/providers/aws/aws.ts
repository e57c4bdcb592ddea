import { z } from 'zod';
import { fromVariable } from '../../cloud/cli-files.ts';
import type { Cloud, FoundAccount, Order } from '../../cloud/cloud.ts';
import { fromBase64 } from '../../cloud/resources.ts';
import { readProfiles } from './profiles.ts';
import { runRequest, templateRequest } from './request.ts';

const WAYS_TO_SIGN_IN = [
  'aws_access_key_id',
  'sso_account_id',
  'role_arn',
  'credential_process',
  'login_session',
];

const carrierSchema = z.object({ UserData: z.string().optional() });
const bodySchema = carrierSchema.extend({ LaunchTemplateData: carrierSchema.optional() });

export const cloud: Cloud = {
  form: {
    id: 'aws',
    fields: [
      { name: 'accessKeyId', label: 'Access key id', isSecret: false },
      { name: 'secretAccessKey', label: 'Secret access key', isSecret: true },
      { name: 'sessionToken', label: 'Session token', isSecret: true, isOptional: true },
    ],
    lookedIn: 'AWS_ACCESS_KEY_ID and the profiles in ~/.aws',
    defaultRegion: 'us-east-1',
    defaultUser: 'ec2-user',
    extras: {
      subnet: 'Subnet id',
      securityGroups: 'Security group ids',
      role: 'Instance profile',
      diskGb: 'Disk in GB',
      isPrivate: 'No public address',
    },
    enforcesTtl: false,
    isOpenByDefault: false,
    hasConsole: true,
  },
  findAccounts,
  describeCreate: (order) => runRequest(order, firewallStandIn(order)),
  describeTemplate: (order) => templateRequest(order, firewallStandIn(order)),
  carriedBy: (body) => {
    const request = bodySchema.parse(body);
    return { 'user-data': fromBase64((request.LaunchTemplateData ?? request).UserData) };
  },
  connect: async (credentials) => (await import('./api.ts')).connect(credentials),
};

function firewallStandIn({ rules }: Order): string | null {
  return rules.length > 0 ? "<the launch's security group>" : null;
}

async function findAccounts(): Promise<FoundAccount[]> {
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SESSION_TOKEN: sessionToken,
    AWS_PROFILE: chosen,
  } = process.env;
  const region = process.env['AWS_REGION'] || process.env['AWS_DEFAULT_REGION'];
  const all = await readProfiles();
  const current = chosen || 'default';
  const profiles = Object.entries(all)
    .filter(
      ([name, settings]) =>
        !/^(?:sso-session|services)\./.test(name) && WAYS_TO_SIGN_IN.some((way) => settings[way]),
    )
    .toSorted(([left], [right]) => Number(right === current) - Number(left === current))
    .map(([profile, settings]) => ({
      name: `profile:${profile}`,
      origin: 'the AWS CLI',
      credentials: { profile, region: region || settings['region'] },
    }));
  const more = {
    accessKeyId,
    sessionToken: sessionToken || undefined,
    region: region || all[current]?.['region'],
  };
  const variables = accessKeyId ? fromVariable('AWS_SECRET_ACCESS_KEY', 'secretAccessKey', more) : [];
  // In the order of the SDK, which prefers a profile that is asked for by name.
  return chosen ? [...profiles, ...variables] : [...variables, ...profiles];
}
