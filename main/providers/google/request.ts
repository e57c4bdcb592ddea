// The requests that make an instance and a template. They need no credentials, so a dry run loads no library for them.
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

type Sent = Pick<Order, 'wire' | 'extraFields' | 'startupScript'>;

export function payloadMetadata({ wire, extraFields, startupScript }: Sent): Record<string, string> {
  return {
    ...(wire !== null && { 'user-data': wire, ...extraFields }),
    ...(startupScript !== null && { 'startup-script': startupScript }),
  };
}

export function toItems(metadata: Record<string, string>): { key: string; value: string }[] {
  return Object.entries(metadata).map(([key, value]) => ({ key, value }));
}

/** What an instance and a template have in common. The second argument says whose it is. */
export function propertiesOf(
  order: Order,
  { mark, publicKey }: { mark?: Order['mark']; publicKey?: string | undefined },
  project: string,
): object {
  const { region: zone, size, image, user, placement } = order;
  const { subnet, securityGroups, role, diskGb, isPrivate } = placement;
  const labelled = mark && { labels: { [MARK_LABEL]: mark.text } };
  const metadata = {
    ...payloadMetadata(order),
    // OS Login would ignore the key.
    ...(publicKey && { 'ssh-keys': `${user}:${publicKey}`, 'enable-oslogin': 'FALSE' }),
  };
  return {
    machineType: size.id,
    ...labelled,
    tags: { items: [...(mark ? [mark.text] : []), ...securityGroups] },
    metadata: { items: toItems(metadata) },
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: {
          sourceImage: image.ref ?? imagePath(image.id),
          ...labelled,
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
  };
}

export function instanceRequest(order: Order, project: string): ApiRequest {
  const {
    mark,
    region: zone,
    size,
    placement: { ttlSeconds },
  } = order;
  const body = {
    name: instanceName(mark.runId),
    ...propertiesOf(order, order, project),
    machineType: `zones/${zone}/machineTypes/${size.id}`,
    ...(ttlSeconds !== null && {
      scheduling: { maxRunDuration: { seconds: String(ttlSeconds) }, instanceTerminationAction: 'DELETE' },
    }),
  };
  const url = `${endpoint()}/projects/${project}/zones/${zone}/instances`;
  return { method: 'POST', url, headers: MASKED_BEARER, body };
}

/** It has no time to live, because the group would only make the member again. */
export function templateRequest(order: Order, project: string): ApiRequest {
  const { text } = order.mark;
  return insertTemplate(project, {
    name: `${text}-template`,
    description: text,
    properties: propertiesOf(order, order, project),
  });
}

export function insertTemplate(
  project: string,
  body: { name: string; description?: string; properties: object },
): ApiRequest {
  const url = `${endpoint()}/projects/${project}/global/instanceTemplates`;
  return { method: 'POST', url, headers: MASKED_BEARER, body };
}

/** A request and the API's own copy have the same shape, for an instance and for a template. */
export function carriedBy(resource: unknown): CarriedBytes {
  const instance =
    z.object({ properties: z.looseObject({}) }).safeParse(resource).data?.properties ?? resource;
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
