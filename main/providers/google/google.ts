import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'ini';
import { z } from 'zod';
import { readSettings } from '../../cloud/cli-files.ts';
import type { Cloud, FoundAccount } from '../../cloud/cloud.ts';
import { cannotCombine } from '../../cloud/errors.ts';
import { ifMissing } from '../../store/json-file.ts';
import { carriedBy, instanceRequest, templateRequest } from './request.ts';

const SHORTEST_TTL_SECONDS = 30;

const text = z.string().optional();
const gcloudSchema = z.object({
  core: z.object({ project: text }).optional(),
  compute: z.object({ zone: text }).optional(),
});

export const cloud: Cloud = {
  form: {
    id: 'google',
    fields: [
      { name: 'file', label: 'Path of a credentials file', isSecret: false },
      { name: 'project', label: 'Project id', isSecret: false },
    ],
    lookedIn: "GOOGLE_APPLICATION_CREDENTIALS and gcloud's application default credentials",
    defaultRegion: 'us-central1-a',
    defaultUser: 'ubuntu',
    extras: {
      subnet: 'Subnet',
      securityGroups: 'Network tags',
      role: 'Service account',
      diskGb: 'Disk in GB',
      isPrivate: 'No public address',
    },
    enforcesTtl: true,
    isOpenByDefault: false,
    hasConsole: true,
  },
  findAccounts,
  check: ({ ttlSeconds }) => {
    if (ttlSeconds !== null && ttlSeconds < SHORTEST_TTL_SECONDS)
      throw cannotCombine(`Google's shortest time to live is ${SHORTEST_TTL_SECONDS} seconds.`);
  },
  describeCreate: (order, { project }) => instanceRequest(order, project ?? '{project}'),
  describeTemplate: (order, { project }) => templateRequest(order, project ?? '{project}'),
  carriedBy,
  connect: async (credentials) => (await import('./api.ts')).connect(credentials),
};

async function findAccounts(): Promise<FoundAccount[]> {
  const { env } = process;
  const folder =
    env['CLOUDSDK_CONFIG'] ||
    join(process.platform === 'win32' ? (env['APPDATA'] ?? '') : join(homedir(), '.config'), 'gcloud');
  const { core, compute } = await readGcloudSettings(folder);
  const files = {
    env: env['GOOGLE_APPLICATION_CREDENTIALS'] ?? '',
    gcloud: join(folder, 'application_default_credentials.json'),
  };
  const accounts: FoundAccount[] = [];
  for (const [name, file] of Object.entries(files).filter(([, path]) => existsSync(path))) {
    const own = await readSettings(file, z.object({ project_id: text, quota_project_id: text }));
    const project =
      env['CLOUDSDK_CORE_PROJECT'] ||
      env['GOOGLE_CLOUD_PROJECT'] ||
      own?.project_id ||
      core?.project ||
      own?.quota_project_id;
    accounts.push({
      name,
      origin: file,
      credentials: { file, project, region: env['CLOUDSDK_COMPUTE_ZONE'] || compute?.zone },
    });
  }
  return accounts;
}

async function readGcloudSettings(folder: string): Promise<z.output<typeof gcloudSchema>> {
  const read = (...names: string[]): Promise<string> =>
    readFile(join(folder, ...names), 'utf8').catch(ifMissing(''));
  const active =
    process.env['CLOUDSDK_ACTIVE_CONFIG_NAME'] || (await read('active_config')).trim() || 'default';
  return gcloudSchema.safeParse(parse(await read('configurations', `config_${active}`))).data ?? {};
}
