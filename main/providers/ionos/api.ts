import { z } from 'zod';
import { readMark } from '../../../app/cloud/mark.ts';
import type { ApiRequest } from '../../../app/contract/clouds.ts';
import type {
  CloudApi,
  Credentials,
  InstanceView,
  Maker,
  Order,
  Place,
  Resource,
} from '../../cloud/cloud.ts';
import { CloudError, guessFault } from '../../cloud/errors.ts';
import { ifMarked } from '../../cloud/resources.ts';
import { Rest } from '../../cloud/rest.ts';
import { pollUntil } from '../../cloud/wait.ts';
import { images, regions, sizes } from './catalog.ts';
import { endpoint, itemsOf, serverRequest, userDataOf } from './server.ts';

const PAGE_SIZE = 1000;
const FOLDERS = { instance: 'servers', volume: 'volumes', lan: 'lans' };

const named = z.object({ id: z.string(), properties: z.object({ name: z.string().nullish() }).optional() });
const serverSchema = z.object({
  id: z.string(),
  metadata: z.object({ state: z.string() }),
  properties: z.object({ name: z.string().nullish(), vmState: z.string().nullish() }),
  entities: z
    .object({ nics: itemsOf(z.object({ properties: z.object({ ips: z.array(z.string()).nullish() }) })) })
    .optional(),
});

/** A resource's id is its path below /datacenters, which holds all that a launch makes. */
export function connect({ token, username, password }: Credentials): CloudApi {
  const basic = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const contract = process.env['IONOS_CONTRACT_NUMBER'];
  const rest = new Rest({
    label: 'IONOS',
    endpoint: endpoint(),
    rate: (method) => (method === 'GET' ? 'ionos-read' : 'ionos-write'),
    headers: () => ({
      Authorization: token ? `Bearer ${token}` : basic,
      ...(contract && { 'X-Contract-Number': contract }),
    }),
    complaint: z
      .object({ messages: z.array(z.object({ message: z.string() })) })
      .transform(({ messages }) => ({ message: messages.map(({ message }) => message).join(' ') })),
  });
  return {
    pace: rest.pace,
    identify: async () => {
      const schema = z.object({
        items: z.array(z.object({ properties: z.object({ contractNumber: z.number() }) })),
      });
      const { items } = await rest.get('/contracts', schema, { depth: 1 });
      const scope = contract ?? items.map(({ properties }) => properties.contractNumber).join(', ');
      return { scope, label: `contract ${scope}` };
    },
    regions: () => regions(rest),
    sizes: () => sizes(rest),
    images: (region) => images(rest, region),
    create: (order, maker) => create(rest, order, maker),
    find: async (place) =>
      (await Promise.all((await dataCentres(rest, place)).map((centre) => contentsOf(rest, centre)))).flat(),
    remove: ({ id }) => rest.delete(`/datacenters/${id}`),
    inspect: (place) => inspect(rest, place),
    exists: (_place, id) => rest.has(`/datacenters/${id}`),
    readBack: async (_place, id) =>
      userDataOf(await rest.get(`/datacenters/${id}`, z.unknown(), { depth: 3 })),
  };
}

async function create(rest: Rest, order: Order, maker: Maker): Promise<void> {
  const name = order.mark.text;
  const post = (path: string, properties: object): Promise<string> =>
    provision(rest, { method: 'POST', url: rest.url(path), body: { properties } }, maker.signal);
  const description = 'Made by Firstboot for one launch, and removed with it.';
  const centre = await maker.make('data-centre', () =>
    post('/datacenters', { name, description, location: order.region }),
  );
  const lan = await maker.make(
    'lan',
    async () => `${centre}/lans/${await post(`/datacenters/${centre}/lans`, { name, public: true })}`,
  );
  const request = serverRequest(order, centre, Number(lan.split('/').at(-1)));
  await maker.makeInstance(
    request,
    async () => `${centre}/servers/${await provision(rest, request, maker.signal)}`,
  );
}

/** IONOS accepts a request at once, and says only later whether it worked. */
async function provision(rest: Rest, request: ApiRequest, signal: AbortSignal): Promise<string> {
  const { value, location } = await rest.perform(request, z.object({ id: z.string() }));
  const path = /\/requests\/[^/]+\/status$/.exec(location ?? '')?.[0];
  if (!path) return value.id;
  const schema = z.object({ metadata: z.object({ status: z.string(), message: z.string().nullish() }) });
  return pollUntil('The request to IONOS', rest.pace, signal, async () => {
    const { status, message } = (await rest.get(path, schema)).metadata;
    if (status !== 'FAILED') return status === 'DONE' ? value.id : null;
    const fault = guessFault(422, message ?? '');
    const advice = 'A lack of capacity can look like this. Try another location or size.';
    throw new CloudError(fault, `IONOS accepted the request, and then failed it: ${message}`, {
      isRefusal: true,
      ...(fault === 'cloud-refused' && { advice }),
    });
  });
}

async function dataCentres(rest: Rest, place: Place | null): Promise<Resource[]> {
  const page = z
    .object({ items: z.array(named), _links: z.object({ next: z.string().optional() }).optional() })
    .transform(({ items, _links: links }) => {
      const offset = /[?&]offset=(\d+)/.exec(links?.next ?? '')?.[1];
      return { items, next: offset && items.length > 0 ? { offset } : null };
    });
  return (await rest.list('/datacenters', page, { depth: 1, limit: PAGE_SIZE }))
    .flatMap(({ id, properties }) => ifMarked('data-centre', id, [properties?.name]))
    .filter(({ mark }) => !place || mark.text === place.mark.text);
}

/** Deleting a data centre deletes all that is in it, so one that holds something of the user's is kept. */
async function contentsOf(rest: Rest, centre: Resource): Promise<Resource[]> {
  const schema = z.object({ entities: z.record(z.string(), itemsOf(named)).default({}) });
  const { entities = {} } = (await rest.find(`/datacenters/${centre.id}`, schema, { depth: 2 })) ?? {};
  const isOurs = ({ properties }: z.output<typeof named>): boolean =>
    readMark(properties?.name)?.text === centre.mark.text;
  const ours = Object.entries(FOLDERS).flatMap(([kind, folder]) =>
    (entities[folder] ?? [])
      .filter(isOurs)
      .map(({ id }) => ({ ...centre, kind, id: `${centre.id}/${folder}/${id}` })),
  );
  // A security group costs nothing, and IONOS may add a default one.
  const foreign = Object.entries(entities).flatMap(([folder, items]) =>
    folder === 'securitygroups' ? [] : items.filter((item) => !isOurs(item)),
  );
  if (foreign.length === 0) return [...ours, centre];
  const keptBecause = `it holds ${foreign.map(({ id, properties }) => `"${properties?.name ?? id}"`).join(', ')}, which Firstboot did not make`;
  return [...ours.filter(({ kind }) => kind !== 'lan'), { ...centre, keptBecause }];
}

async function inspect(rest: Rest, place: Place): Promise<InstanceView | null> {
  const [centre] = await dataCentres(rest, place);
  const servers =
    centre && (await rest.find(`/datacenters/${centre.id}/servers`, itemsOf(serverSchema), { depth: 3 }));
  const server = servers?.find(({ properties }) => properties.name === place.mark.text);
  if (!centre || !server) return null;
  return {
    id: `${centre.id}/servers/${server.id}`,
    state: [server.metadata.state, server.properties.vmState].filter(Boolean).join(', '),
    publicAddress: server.entities?.nics[0]?.properties.ips?.[0] ?? null,
    privateAddress: null,
  };
}
