import { z } from 'zod';
import { ANYWHERE } from '../../../app/cloud/firewall.ts';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { ApiRequest, Image, Size } from '../../../app/contract/clouds.ts';
import type { CloudApi, InstanceView, Maker, Order, Place, Resource } from '../../cloud/cloud.ts';
import { endpointOf } from '../../cloud/network.ts';
import { ifMarked } from '../../cloud/resources.ts';
import { MASKED_BEARER, Rest } from '../../cloud/rest.ts';
import type { Query } from '../../cloud/rest.ts';

const PATHS: Record<string, string> = {
  instance: '/droplets',
  firewall: '/firewalls',
  key: '/account/keys',
  tag: '/tags',
};

const named = z.object({ id: z.union([z.string(), z.number()]), name: z.string() });
const dropletSchema = named.extend({
  status: z.string(),
  tags: z.array(z.string()),
  networks: z.object({ v4: z.array(z.object({ ip_address: z.string(), type: z.string() })).default([]) }),
});
const linksSchema = z.object({ pages: z.object({ next: z.string().optional() }).optional() }).optional();

function endpoint(): string {
  return endpointOf('https://api.digitalocean.com/v2', process.env['DIGITALOCEAN_API_URL']);
}

export function connect(token: string): CloudApi {
  const rest = new Rest({
    label: 'DigitalOcean',
    endpoint: endpoint(),
    rate: () => 'digitalocean',
    headers: () => ({ Authorization: `Bearer ${token}` }),
    complaint: z.object({ message: z.string() }),
  });
  return {
    pace: rest.pace,
    identify: async () => {
      const team = z.object({ uuid: z.string(), name: z.string() }).optional();
      const schema = z.object({ account: z.object({ uuid: z.string(), email: z.string(), team }) });
      const { account } = await rest.get('/account', schema);
      return { scope: (account.team ?? account).uuid, label: account.team?.name ?? account.email };
    },
    regions: async () =>
      (
        await list(
          rest,
          '/regions',
          'regions',
          z.object({ slug: z.string(), name: z.string(), available: z.boolean() }),
        )
      )
        .filter(({ available }) => available)
        .map(({ slug, name }) => ({ id: slug, label: name })),
    sizes: (region) => sizes(rest, region),
    images: (region) => images(rest, region),
    create: (order, maker) => create(rest, order, maker),
    find: (place) => find(rest, place),
    remove: ({ kind, id }) => rest.delete(`${PATHS[kind]}/${encodeURIComponent(id)}`),
    inspect: (place) => inspect(rest, place),
    exists: (_place, id) => rest.has(`/droplets/${id}`),
  };
}

function list<Item>(
  rest: Rest,
  path: string,
  key: string,
  item: z.ZodType<Item>,
  query: Query = {},
): Promise<Item[]> {
  const page = z
    .object({ links: linksSchema })
    .and(z.object({ [key]: z.array(item).nullable() }))
    .transform((reply) => {
      const next = /[?&]page=(\d+)/.exec(reply.links?.pages?.next ?? '')?.[1];
      return { items: reply[key] ?? [], next: next ? { page: next } : null };
    });
  return rest.list(path, page, { per_page: 200, ...query });
}

async function sizes(rest: Rest, region: string): Promise<Size[]> {
  const schema = z.object({
    slug: z.string(),
    vcpus: z.number(),
    memory: z.number(),
    price_hourly: z.number(),
    available: z.boolean(),
    regions: z.array(z.string()),
  });
  return (await list(rest, '/sizes', 'sizes', schema))
    .filter(({ available, regions }) => available && regions.includes(region))
    .map((size) => ({
      id: size.slug,
      cpus: size.vcpus,
      memoryMb: size.memory,
      architecture: 'x64',
      hourlyPrice: size.price_hourly,
    }));
}

async function images(rest: Rest, region: string): Promise<Image[]> {
  const schema = named.extend({
    slug: z.string().nullish(),
    distribution: z.string(),
    public: z.boolean(),
    regions: z.array(z.string()),
  });
  const lists = [{ type: 'distribution' }, { private: true }].map((query) =>
    list(rest, '/images', 'images', schema, query),
  );
  return (await Promise.all(lists))
    .flat()
    .filter(({ regions }) => regions.includes(region))
    .map((image) => ({
      id: image.slug ?? String(image.id),
      label: `${image.distribution} ${image.name}`,
      architecture: 'x64',
      hasCloudInit: image.public ? !/coreos|flatcar|rancher/i.test(image.distribution) : null,
      user: 'root',
    }));
}

export function dropletRequest(order: Order, key: string | number): ApiRequest {
  const { mark, region, size, image, wire, placement } = order;
  const body = {
    name: instanceName(mark.runId),
    region,
    size: size.id,
    image: /^\d+$/.test(image.id) ? Number(image.id) : image.id,
    ssh_keys: [key],
    tags: [mark.text, ...placement.securityGroups],
    user_data: wire,
    // Its installer competes with the user-data for the package manager's lock.
    with_droplet_agent: false,
    ...(placement.subnet && { vpc_uuid: placement.subnet }),
    ...(placement.isPrivate && { public_networking: false }),
  };
  return { method: 'POST', url: `${endpoint()}/droplets`, headers: MASKED_BEARER, body };
}

async function create(rest: Rest, order: Order, maker: Maker): Promise<void> {
  const name = order.mark.text;
  const key = await maker.make('key', async () => {
    const body = { name, public_key: order.publicKey };
    return String((await rest.post('/account/keys', body, z.object({ ssh_key: named }))).ssh_key.id);
  });
  // A firewall selects droplets by a tag that must exist, and so is in force from the droplet's start.
  await maker.make('tag', () => rest.post('/tags', { name }, z.unknown()).then(() => name));
  if (order.rules.length > 0) {
    const body = {
      name,
      tags: [name],
      inbound_rules: order.rules.map(({ port, sources }) => ({
        protocol: 'tcp',
        ports: String(port),
        sources: { addresses: sources },
      })),
      // Without these, nothing at all may leave the droplet.
      outbound_rules: ['tcp', 'udp', 'icmp'].map((protocol) => ({
        protocol,
        ports: '0',
        destinations: { addresses: [ANYWHERE, '::/0'] },
      })),
    };
    await maker.make('firewall', async () =>
      String((await rest.post('/firewalls', body, z.object({ firewall: named }))).firewall.id),
    );
  }
  const request = dropletRequest(order, Number(key));
  await maker.makeInstance(request, async () =>
    String((await rest.perform(request, z.object({ droplet: named }))).value.droplet.id),
  );
}

function droplets(rest: Rest, query: Query): Promise<z.output<typeof dropletSchema>[]> {
  return list(rest, '/droplets', 'droplets', dropletSchema, query);
}

async function find(rest: Rest, place: Place | null): Promise<Resource[]> {
  // An unfiltered list leaves out the droplets that have a GPU.
  const queries = place ? [{ tag_name: place.mark.text }] : [{}, { type: 'gpus' }];
  const [servers, firewalls, keys, tags] = await Promise.all([
    Promise.all(queries.map((query) => droplets(rest, query))),
    list(rest, '/firewalls', 'firewalls', named),
    list(rest, '/account/keys', 'ssh_keys', named),
    list(rest, '/tags', 'tags', z.object({ name: z.string() })),
  ]);
  return [
    ...servers.flat().flatMap((droplet) => ifMarked('instance', droplet.id, droplet.tags)),
    ...firewalls.flatMap(({ id, name }) => ifMarked('firewall', id, [name])),
    ...keys.flatMap(({ id, name }) => ifMarked('key', id, [name])),
    ...tags.flatMap(({ name }) => ifMarked('tag', name, [name])),
  ];
}

async function inspect(rest: Rest, { mark }: Place): Promise<InstanceView | null> {
  const droplet = (await droplets(rest, { tag_name: mark.text })).find(({ tags }) =>
    tags.includes(mark.text),
  );
  if (!droplet) return null;
  const address = (wanted: string): string | null =>
    droplet.networks.v4.find(({ type }) => type === wanted)?.ip_address ?? null;
  return {
    id: String(droplet.id),
    state: droplet.status,
    publicAddress: address('public'),
    privateAddress: address('private'),
  };
}
