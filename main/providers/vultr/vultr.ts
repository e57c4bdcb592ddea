import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { configFolder, fromVariable, readSettings } from '../../cloud/cli-files.ts';
import type { Cloud, FoundAccount } from '../../cloud/cloud.ts';
import { cannotCombine } from '../../cloud/errors.ts';
import { fromBase64 } from '../../cloud/resources.ts';
import { connect, instanceRequest } from './api.ts';

export const cloud: Cloud = {
  form: {
    id: 'vultr',
    fields: [{ name: 'token', label: 'API key', isSecret: true }],
    lookedIn: 'VULTR_API_KEY and vultr-cli.yaml',
    defaultRegion: 'fra',
    defaultUser: 'root',
    extras: { subnet: 'VPC id', securityGroups: 'Firewall group id', isPrivate: 'No public address' },
    enforcesTtl: false,
    isOpenByDefault: true,
    hasConsole: false,
  },
  findAccounts,
  check: ({ securityGroups, sshFrom, openPorts, isPrivate, subnet }) => {
    if (securityGroups.length + Number(sshFrom.length + openPorts.length > 0) > 1)
      throw cannotCombine(
        'A Vultr instance has one firewall group: name one of yours, or give addresses and ports.',
      );
    if (isPrivate && !subnet)
      throw cannotCombine('On Vultr, an instance without a public address needs a VPC.');
  },
  describeCreate: (order) =>
    instanceRequest(
      order,
      '<the launch key>',
      order.rules.length > 0 ? "<the launch's firewall group>" : undefined,
    ),
  carriedBy: (body) => ({
    'user-data': fromBase64(z.object({ user_data: z.string() }).parse(body).user_data),
  }),
  connect: async ({ token = '' }) => connect(token),
};

async function findAccounts(): Promise<FoundAccount[]> {
  const accounts = fromVariable('VULTR_API_KEY', 'token');
  for (const path of [join(configFolder(), 'vultr-cli.yaml'), join(homedir(), '.vultr-cli.yaml')]) {
    const token = (await readSettings(path, z.object({ 'api-key': z.string().nullish() })))?.['api-key'];
    if (token) return [...accounts, { name: 'vultr-cli', origin: path, credentials: { token } }];
  }
  return accounts;
}
