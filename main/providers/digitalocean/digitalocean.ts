import { join } from 'node:path';
import { z } from 'zod';
import { configFolder, fromVariable, readSettings } from '../../cloud/cli-files.ts';
import type { Cloud, FoundAccount } from '../../cloud/cloud.ts';
import { connect, dropletRequest } from './api.ts';

const doctlSchema = z.object({
  context: z.string().nullish(),
  'access-token': z.string().nullish(),
  'auth-contexts': z.record(z.string(), z.unknown()).nullish(),
});

export const cloud: Cloud = {
  form: {
    id: 'digitalocean',
    fields: [{ name: 'token', label: 'API token', isSecret: true }],
    lookedIn: "DIGITALOCEAN_ACCESS_TOKEN, DIGITALOCEAN_TOKEN and doctl's contexts",
    defaultRegion: 'fra1',
    defaultUser: 'root',
    extras: { subnet: 'VPC id', securityGroups: 'Tags of your firewalls', isPrivate: 'No public address' },
    enforcesTtl: false,
    isOpenByDefault: true,
    hasConsole: false,
  },
  findAccounts,
  describeCreate: (order) => dropletRequest(order, '<the launch key>'),
  carriedBy: (body) => ({
    'user-data': Buffer.from(z.object({ user_data: z.string() }).parse(body).user_data),
  }),
  connect: async ({ token = '' }) => connect(token),
};

async function findAccounts(): Promise<FoundAccount[]> {
  const path = process.env['DIGITALOCEAN_CONFIG'] || join(configFolder(), 'doctl', 'config.yaml');
  const doctl = await readSettings(path, doctlSchema);
  const current = process.env['DIGITALOCEAN_CONTEXT'] || doctl?.context || 'default';
  const contexts = Object.entries({ ...doctl?.['auth-contexts'], default: doctl?.['access-token'] })
    .toSorted(([left], [right]) => Number(right === current) - Number(left === current))
    .flatMap(([name, token]) =>
      typeof token === 'string' && token
        ? { name: `doctl:${name}`, origin: path, credentials: { token } }
        : [],
    );
  const variables = ['DIGITALOCEAN_ACCESS_TOKEN', 'DIGITALOCEAN_TOKEN'].flatMap((name) =>
    fromVariable(name, 'token'),
  );
  return [...variables.slice(0, 1), ...contexts];
}
