import { CLOUD_IDS } from '../../app/contract/launch-terms.ts';
import type { CloudId } from '../../app/contract/launch-terms.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Cloud } from '../cloud/cloud.ts';
import type { Provider } from './provider.ts';
import { sandbox } from './sandbox/sandbox.ts';

const CLOUDS: Record<CloudId, () => Promise<{ cloud: Cloud }>> = {
  aws: () => import('./aws/aws.ts'),
  digitalocean: () => import('./digitalocean/digitalocean.ts'),
  vultr: () => import('./vultr/vultr.ts'),
  ionos: () => import('./ionos/ionos.ts'),
  google: () => import('./google/google.ts'),
};

export async function loadCloud(id: CloudId): Promise<Cloud> {
  return (await CLOUDS[id]()).cloud;
}

export async function findProvider(id: string): Promise<Provider> {
  if (id === sandbox.id) return sandbox;
  const cloudId = CLOUD_IDS.find((candidate) => candidate === id);
  if (cloudId) return (await import('../cloud/provider.ts')).cloudProvider(await loadCloud(cloudId));
  throw new FirstbootError(
    'usage',
    'cannot-launch-there',
    `Firstboot cannot launch on "${id}". It launches on: ${[sandbox.id, ...CLOUD_IDS].join(', ')}.`,
  );
}
