// The request that makes an instance. It needs no credentials, so a dry run loads no library for them.
import { z } from 'zod';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { ApiRequest } from '../../../app/contract/clouds.ts';
import type { CarriedBytes, Order } from '../../cloud/cloud.ts';
import { endpointOf } from '../../cloud/network.ts';
import { MASKED_BEARER } from '../../cloud/rest.ts';

export const MARK_LABEL = 'firstboot';
export const CLOUD_SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

export function endpoint(): string {
  return endpointOf(
    'https://compute.googleapis.com/compute/v1',
    process.env['CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE'],
  );
}

export function regionOf(zone: string): string {
  return zone.replace(/-[a-z\d]+$/, '');
}

/** A subnet is named on its own, or by its path if another project shares it. */
export function subnetPath(subnet: string, project: string, zone: string): string {
  return subnet.includes('/')
    ? subnet.replace(/^.*?projects\//, 'projects/')
    : `projects/${project}/regions/${regionOf(zone)}/subnetworks/${subnet}`;
}

/** `ubuntu-os-cloud/ubuntu-2404-lts-amd64`, or that name alone, stands for the newest image of a family. */
export function imagePath(id: string): string {
  if (id.includes('global/images/')) return id.replace(/^.*?projects\//, 'projects/');
  const [project, family] = id.includes('/') ? id.split('/') : [publisherOf(id), id];
  return project ? `projects/${project}/global/images/family/${family}` : `global/images/${id}`;
}

/** The projects that hold the public images, by how their families' names start. */
export const PUBLISHERS = {
  ubuntu: 'ubuntu-os-cloud',
  debian: 'debian-cloud',
  'rocky-linux': 'rocky-linux-cloud',
  cos: 'cos-cloud',
};

function publisherOf(family: string): string | undefined {
  return Object.entries(PUBLISHERS).find(([start]) => family.startsWith(`${start}-`))?.[1];
}

export function instanceRequest(order: Order, project: string): ApiRequest {
  const { mark, region: zone, size, image, user, placement } = order;
  const { subnet, securityGroups, role, diskGb, isPrivate, ttlSeconds } = placement;
  const labels = { [MARK_LABEL]: mark.text };
  const metadata = {
    ...(order.wire !== null && { 'user-data': order.wire, ...order.extraFields }),
    ...(order.startupScript !== null && { 'startup-script': order.startupScript }),
    'ssh-keys': `${user}:${order.publicKey}`,
    // OS Login would ignore that key.
    'enable-oslogin': 'FALSE',
  };
  const body = {
    name: instanceName(mark.runId),
    machineType: `zones/${zone}/machineTypes/${size.id}`,
    labels,
    tags: { items: [mark.text, ...securityGroups] },
    metadata: { items: Object.entries(metadata).map(([key, value]) => ({ key, value })) },
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: {
          sourceImage: image.ref ?? imagePath(image.id),
          labels,
          ...(diskGb && { diskSizeGb: String(diskGb) }),
        },
      },
    ],
    networkInterfaces: [
      {
        ...(subnet
          ? { subnetwork: subnetPath(subnet, project, zone) }
          : { network: 'global/networks/default' }),
        ...(!isPrivate && { accessConfigs: [{ type: 'ONE_TO_ONE_NAT', name: 'External NAT' }] }),
      },
    ],
    ...(role && { serviceAccounts: [{ email: role, scopes: [CLOUD_SCOPE] }] }),
    ...(ttlSeconds !== null && {
      scheduling: { maxRunDuration: { seconds: String(ttlSeconds) }, instanceTerminationAction: 'DELETE' },
    }),
  };
  const url = `${endpoint()}/projects/${project}/zones/${zone}/instances`;
  return { method: 'POST', url, headers: MASKED_BEARER, body };
}

/** A request and the API's own copy of an instance have the same shape. */
export function carriedBy(instance: unknown): CarriedBytes {
  const items = z.array(z.object({ key: z.string(), value: z.string().default('') })).default([]);
  const { metadata } = z.object({ metadata: z.object({ items }) }).safeParse(instance).data ?? {};
  const valueOf = (wanted: string): string => metadata?.items.find(({ key }) => key === wanted)?.value ?? '';
  return {
    'user-data': Buffer.from(
      valueOf('user-data'),
      valueOf('user-data-encoding') === 'base64' ? 'base64' : 'utf8',
    ),
    'startup-script': Buffer.from(valueOf('startup-script')),
  };
}
