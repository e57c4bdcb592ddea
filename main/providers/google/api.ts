import { z } from 'zod';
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
import { googleApi, list, listEverywhere, noneIfForbidden, operate } from './compute.ts';
import { makeGroundwork } from './groundwork.ts';
import { findGroups, groupsApi } from './groups.ts';
import { instanceSchema, makeImage, viewOf, zonalSchema } from './instances.ts';
import { MARK_LABEL, carriedBy, endpoint, instanceRequest } from './request.ts';
import { signIn } from './sign-in.ts';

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
    exists: (_place, id) => rest.has(`${root}/${id}`),
    readBack: async (_place, id) => carriedBy(await rest.get(`${root}/${id}`, z.unknown())),
    readConsole: async (_place, id) =>
      Buffer.from(
        (await rest.get(`${root}/${id}/serialPort`, z.object({ contents: z.string().default('') }))).contents,
      ),
    groups: groupsApi(rest, project),
    makeImage: (_place, id, name, signal) => makeImage(rest, project, id, name, signal),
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
  await makeGroundwork(rest, project, order, maker);
  const request = instanceRequest(order, project);
  await maker.makeInstance(request, () =>
    operate(rest, request, maker.signal).then(() => instancePath(order)),
  );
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
  // These have no labels. The description is the mark, and the name adds the kind to it.
  const global = async (folder: string): Promise<Resource[]> => {
    const schema = z.object({ name: z.string(), description: z.string().default('') });
    const fields = 'items(name,description),nextPageToken';
    return (await list(rest, `/projects/${project}/global/${folder}`, schema, { fields }))
      .filter(({ name, description }) => name.startsWith(`${description}-`))
      .flatMap(({ name, description }) =>
        ifMarked(name.slice(description.length + 1), `global/${folder}/${name}`, [description]),
      );
  };
  const found = await Promise.all([
    findGroups(rest, project, place?.region ?? null).catch(noneIfForbidden),
    zonal('instance', 'instances'),
    zonal('volume', 'disks'),
    global('instanceTemplates').catch(noneIfForbidden),
    global('firewalls'),
  ]);
  return found.flat();
}

async function inspect(rest: Rest, root: string, place: Place): Promise<InstanceView | null> {
  const id = instancePath(place);
  const instance = await rest.find(`${root}/${id}`, instanceSchema);
  return instance?.labels[MARK_LABEL] === place.mark.text ? viewOf(id, instance) : null;
}
