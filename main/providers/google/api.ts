import { z } from 'zod';
import { ANYWHERE } from '../../../app/cloud/firewall.ts';
import { instanceName } from '../../../app/cloud/mark.ts';
import type {
  CloudApi,
  Credentials,
  InstanceView,
  Maker,
  Order,
  Place,
  Resource,
} from '../../cloud/cloud.ts';
import { CloudError } from '../../cloud/errors.ts';
import { endpointOf } from '../../cloud/network.ts';
import { ifMarked } from '../../cloud/resources.ts';
import type { Rest } from '../../cloud/rest.ts';
import { findImage, images, sizes, zones } from './catalog.ts';
import { googleApi, list, listEverywhere, operate } from './compute.ts';
import { MARK_LABEL, carriedBy, endpoint, instanceRequest, subnetPath } from './request.ts';
import { signIn } from './sign-in.ts';

// Ahead of the default network's rule that opens SSH to all, and of rules made with the default priority.
const ALLOW_PRIORITY = 900;

const zonalSchema = z.object({
  name: z.string(),
  zone: z.string(),
  labels: z.record(z.string(), z.string()).default({}),
});
const instanceSchema = zonalSchema.extend({
  status: z.string(),
  networkInterfaces: z
    .array(
      z.object({
        networkIP: z.string().optional(),
        accessConfigs: z.array(z.object({ natIP: z.string().optional() })).default([]),
      }),
    )
    .default([]),
});

/** A resource's id is its path below the project. */
export async function connect({ file = '', project }: Credentials): Promise<CloudApi> {
  if (!project || !/^[a-z\d][a-z\d.:-]*$/.test(project)) {
    throw new CloudError('bad-credentials', 'This Google account names no project id.', {
      advice: 'Set GOOGLE_CLOUD_PROJECT, or run "gcloud config set project".',
    });
  }
  const headers = await signIn(file, project);
  const rest = googleApi(endpoint(), headers);
  const root = `/projects/${project}`;
  const billing = billingEndpoint();
  return {
    pace: rest.pace,
    identify: async () => {
      const { name } = await rest.get(root, z.object({ name: z.string() }), { fields: 'name' });
      return { scope: name, label: `project ${name}` };
    },
    regions: () => zones(rest, project),
    sizes: (zone) => sizes(rest, billing ? googleApi(billing, headers) : null, project, zone),
    images: () => images(rest, project),
    findImage: (_zone, id) => findImage(rest, id),
    create: (order, maker) => create(rest, project, order, maker),
    find: (place) => find(rest, project, place),
    remove: ({ id }) => rest.delete(`${root}/${id}`),
    inspect: (place) => inspect(rest, root, place),
    readBack: async (_place, id) => carriedBy(await rest.get(`${root}/${id}`, z.unknown())),
    readConsole: async (_place, id) =>
      Buffer.from(
        (await rest.get(`${root}/${id}/serialPort`, z.object({ contents: z.string().default('') }))).contents,
      ),
  };
}

/** Whoever points Compute elsewhere does not mean their token to go to the public billing API. */
function billingEndpoint(): string | null {
  const {
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDBILLING: chosen,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: compute,
  } = process.env;
  return compute && !chosen ? null : endpointOf('https://cloudbilling.googleapis.com/v1', chosen);
}

function instancePath({ mark, region }: Place): string {
  return `zones/${region}/instances/${instanceName(mark.runId)}`;
}

async function create(rest: Rest, project: string, order: Order, maker: Maker): Promise<void> {
  const { mark, region, placement } = order;
  const firewalls = firewallsFor(order);
  const subnet = firewalls.length > 0 && placement.subnet && subnetPath(placement.subnet, project, region);
  const { network } = subnet
    ? await rest.get(`/${subnet}`, z.object({ network: z.string() }))
    : { network: 'global/networks/default' };
  for (const { kind, ...rule } of firewalls) {
    const name = `${mark.text}-${kind}`;
    // A firewall rule has no labels.
    const body = {
      name,
      description: mark.text,
      network,
      direction: 'INGRESS',
      targetTags: [mark.text],
      ...rule,
    };
    await maker.make(kind, async () => {
      await operate(
        rest,
        { method: 'POST', url: rest.url(`/projects/${project}/global/firewalls`), body },
        maker.signal,
      );
      return `global/firewalls/${name}`;
    });
  }
  const request = instanceRequest(order, project);
  await maker.makeInstance(request, () =>
    operate(rest, request, maker.signal).then(() => instancePath(order)),
  );
}

function firewallsFor({ rules, placement }: Order): ({ kind: string } & Record<string, unknown>)[] {
  const tcp = (ports: number[]): object[] => [{ IPProtocol: 'tcp', ports: ports.map(String) }];
  const narrowed = rules.find(({ sources }) => !sources.includes(ANYWHERE));
  const open = rules.filter((rule) => rule !== narrowed).map(({ port }) => port);
  const toAll = { kind: 'firewall', priority: ALLOW_PRIORITY, sourceRanges: [ANYWHERE], allowed: tcp(open) };
  const ssh = tcp([placement.sshPort]);
  const toSome = [
    { kind: 'ssh-allow', priority: ALLOW_PRIORITY, sourceRanges: narrowed?.sources, allowed: ssh },
    { kind: 'ssh-deny', priority: ALLOW_PRIORITY + 1, sourceRanges: [ANYWHERE], denied: ssh },
  ];
  return [...(open.length > 0 ? [toAll] : []), ...(narrowed ? toSome : [])];
}

async function find(rest: Rest, project: string, place: Place | null): Promise<Resource[]> {
  const filter = place ? `labels.${MARK_LABEL} = "${place.mark.text}"` : `labels.${MARK_LABEL}:*`;
  const zonal = async (kind: string, folder: string): Promise<Resource[]> => {
    const found = place?.region
      ? await list(rest, `/projects/${project}/zones/${place.region}/${folder}`, zonalSchema, { filter })
      : await listEverywhere(rest, project, folder, zonalSchema, { filter });
    return found.flatMap(({ name, zone: link, labels }) => {
      const zone = link.replace(/^.*\//, '');
      return ifMarked(kind, `zones/${zone}/${folder}/${name}`, [labels[MARK_LABEL]], zone);
    });
  };
  const [servers, disks, firewalls] = await Promise.all([
    zonal('instance', 'instances'),
    zonal('volume', 'disks'),
    list(
      rest,
      `/projects/${project}/global/firewalls`,
      z.object({ name: z.string(), description: z.string().default('') }),
    ),
  ]);
  const rules = firewalls
    .filter(({ name, description }) => name.startsWith(`${description}-`))
    .flatMap(({ name, description }) =>
      ifMarked(name.slice(description.length + 1), `global/firewalls/${name}`, [description]),
    );
  return [...servers, ...disks, ...rules];
}

async function inspect(rest: Rest, root: string, place: Place): Promise<InstanceView | null> {
  const id = instancePath(place);
  const instance = await rest.find(`${root}/${id}`, instanceSchema);
  if (instance?.labels[MARK_LABEL] !== place.mark.text) return null;
  const [nic] = instance.networkInterfaces;
  return {
    id,
    state: instance.status,
    publicAddress: nic?.accessConfigs[0]?.natIP ?? null,
    privateAddress: nic?.networkIP ?? null,
  };
}
