import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { configFolder, fromVariable, readSettings } from '../../cloud/cli-files.ts';
import type { Cloud, FoundAccount } from '../../cloud/cloud.ts';
import { cannotCombine } from '../../cloud/errors.ts';
import { connect } from './api.ts';
import { readEnterpriseSize, serverRequest, userDataOf } from './server.ts';

const text = z.string().optional();
const profilesSchema = z.object({
  currentProfile: text,
  profiles: z
    .array(
      z.object({ name: z.string(), credentials: z.object({ token: text, username: text, password: text }) }),
    )
    .default([]),
});
const olderSchema = z.object({ 'userdata.token': text, 'userdata.name': text, 'userdata.password': text });

export const cloud: Cloud = {
  form: {
    id: 'ionos',
    fields: [{ name: 'token', label: 'API token', isSecret: true }],
    lookedIn: "IONOS_TOKEN, IONOS_USERNAME with IONOS_PASSWORD, and ionosctl's profiles",
    defaultRegion: 'de/txl',
    defaultUser: 'root',
    extras: { diskGb: 'Disk in GB (Enterprise only)' },
    enforcesTtl: false,
    isOpenByDefault: true,
    hasConsole: false,
  },
  findAccounts,
  check: ({ diskGb, size }) => {
    if (diskGb && !readEnterpriseSize(size ?? ''))
      throw cannotCombine("A Cube's disk is fixed by its size. Choose an Enterprise size, such as 2c-4g.");
  },
  describeCreate: (order) => serverRequest(order, '{datacenterId}', 1),
  carriedBy: userDataOf,
  connect: async (credentials) => connect(credentials),
};

async function findAccounts(): Promise<FoundAccount[]> {
  const { IONOS_USERNAME: username, IONOS_CONFIG_FILE: chosenFile } = process.env;
  const variables = [
    ...fromVariable('IONOS_TOKEN', 'token'),
    ...(username ? fromVariable('IONOS_PASSWORD', 'password', { username }) : []),
  ];
  const folder = join(configFolder(), 'ionosctl');
  const files = [chosenFile || join(folder, 'config.yaml'), join(homedir(), '.ionos', 'config')];
  const found = [
    ...(await Promise.all(files.map(readProfiles))),
    await readOlderFile(join(folder, 'config.json')),
  ];
  return [...variables.slice(0, 1), ...(found.find((accounts) => accounts.length > 0) ?? [])];
}

async function readProfiles(path: string): Promise<FoundAccount[]> {
  const { profiles = [], currentProfile } = (await readSettings(path, profilesSchema)) ?? {};
  const current = process.env['IONOS_CURRENT_PROFILE'] || currentProfile;
  return profiles
    .filter(({ credentials }) => credentials.token || credentials.password)
    .toSorted((left, right) => Number(right.name === current) - Number(left.name === current))
    .map(({ name, credentials }) => ({ name: `ionosctl:${name}`, origin: path, credentials }));
}

async function readOlderFile(path: string): Promise<FoundAccount[]> {
  const file = await readSettings(path, olderSchema);
  const [token, username, password] = [
    file?.['userdata.token'],
    file?.['userdata.name'],
    file?.['userdata.password'],
  ];
  return token || password
    ? [{ name: 'ionosctl', origin: path, credentials: { token, username, password } }]
    : [];
}
