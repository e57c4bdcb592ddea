import { z } from 'zod';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { ApiRequest, Image, Size } from '../../../app/contract/clouds.ts';
import type { CloudApi, InstanceView, Maker, Order, Place, Resource } from '../../cloud/cloud.ts';
import { endpointOf } from '../../cloud/network.ts';
import { fromBase64, ifMarked } from '../../cloud/resources.ts';
import { MASKED_BEARER, Rest } from '../../cloud/rest.ts';
import type { Complaint, Query } from '../../cloud/rest.ts';

const PATHS: Record<string, string> = { instance: '/instances', firewall: '/firewalls', key: '/ssh-keys' };
// Vultr bills a month as this many hours.
const HOURS_IN_A_MONTH = 672;
const WITH_CLOUD_INIT = /^(?:ubuntu|debian|fedora|centos|almalinux|rockylinux|opensuse)$/;
const WITHOUT_CLOUD_INIT = /windows|bsd|coreos|flatcar|talos/;
const NOT_A_SYSTEM = /^(?:iso|backup|snapshot|application|marketplace_app)$/;

const withId = z.object({ id: z.string() });
// The root password, which Vultr sends along, is left behind here.
const instanceSchema = withId.extend({
  status: z.string(),
  server_status: z.string(),
  main_ip: z.string(),
  internal_ip: z.string().default(''),
  tags: z.array(z.string()).default([]),
});
const metaSchema = z.object({ links: z.object({ next: z.string() }) }).optional();

function endpoint(): string {
  return endpointOf('https://api.vultr.com/v2', process.env['VULTR_API_ENDPOINT']);
}

function explain({ error }: { error: string }): Complaint {
  const advice = "The key does not allow this machine's address. Add it under Account, API, Access Control.";
  return { message: error, ...(/unauthorized ip/i.test(error) && { advice }) };
}

export function connect(token: string): CloudApi {
  const rest = new Rest({
    label: 'Vultr',
    endpoint: endpoint(),
    rate: () => 'vultr',
    headers: () => ({ Authorization: `Bearer ${token}` }),
    complaint: z.object({ error: z.string() }).transform(explain),
  });
  return {
    pace: rest.pace,
    identify: async () => {
      const { account } = await rest.get('/account', z.object({ account: z.object({ email: z.string() }) }));
      return { scope: account.email, label: account.email };
    },
    regions: async () =>
      (await list(rest, '/regions', 'regions', withId.extend({ city: z.string(), country: z.string() }))).map(
        ({ id, city, country }) => ({ id, label: `${city}, ${country}` }),
      ),
    sizes: (region) => sizes(rest, region),
    images: () => images(rest),
    create: (order, maker) => create(rest, order, maker),
    find: (place) => find(rest, place),
    remove: ({ kind, id }) => rest.delete(`${PATHS[kind]}/${id}`),
    inspect: (place) => inspect(rest, place),
    exists: (_place, id) => rest.has(`/instances/${id}`),
    readBack: async (_place, id) => {
      const schema = z.object({ user_data: z.object({ data: z.string() }) });
      return {
        'user-data': fromBase64((await rest.get(`/instances/${id}/user-data`, schema)).user_data.data),
      };
    },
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
    .object({ meta: metaSchema })
    .and(z.object({ [key]: z.array(item) }))
    .transform((reply) => ({
      items: reply[key] ?? [],
      next: reply.meta?.links.next ? { cursor: reply.meta.links.next } : null,
    }));
  return rest.list(path, page, { per_page: 500, ...query });
}

async function sizes(rest: Rest, region: string): Promise<Size[]> {
  const cost = z.object({ monthly_cost: z.number(), hourly_cost: z.number().optional() });
  const schema = cost.extend({
    id: z.string(),
    vcpu_count: z.number(),
    ram: z.number(),
    locations: z.array(z.string()),
    location_cost: z.record(z.string(), cost).catch({}),
  });
  return (
    (await list(rest, '/plans', 'plans', schema))
      // These have no IPv4 address.
      .filter(({ id, locations }) => locations.includes(region) && !id.endsWith('-v6'))
      .map((plan) => {
        const { hourly_cost: hourly, monthly_cost: monthly } = plan.location_cost[region] ?? plan;
        const hourlyPrice = hourly ?? monthly / HOURS_IN_A_MONTH;
        return { id: plan.id, cpus: plan.vcpu_count, memoryMb: plan.ram, architecture: 'x64', hourlyPrice };
      })
  );
}

async function images(rest: Rest): Promise<Image[]> {
  return (await list(rest, '/os', 'os', z.object({ id: z.number(), name: z.string(), family: z.string() })))
    .filter(({ family }) => !NOT_A_SYSTEM.test(family))
    .map(({ id, name, family }) => ({
      id: String(id),
      label: name,
      architecture: 'x64',
      hasCloudInit: WITH_CLOUD_INIT.test(family) ? true : WITHOUT_CLOUD_INIT.test(family) ? false : null,
      user: 'root',
    }));
}

export function instanceRequest(order: Order, key: string, firewall: string | undefined): ApiRequest {
  const { mark, region, size, image, wire, placement } = order;
  const group = firewall ?? placement.securityGroups[0];
  const body = {
    region,
    plan: size.id,
    ...(/^\d+$/.test(image.id) ? { os_id: Number(image.id) } : { snapshot_id: image.id }),
    label: instanceName(mark.runId),
    hostname: instanceName(mark.runId),
    tags: [mark.text],
    sshkey_id: [key],
    user_data: wire,
    // They cost extra.
    backups: 'disabled',
    ...(order.user === 'linuxuser' && { user_scheme: 'limited' }),
    ...(group && { firewall_group_id: group }),
    ...(placement.subnet && { attach_vpc: [placement.subnet] }),
    ...(placement.isPrivate && { vpc_only: true }),
  };
  return { method: 'POST', url: `${endpoint()}/instances`, headers: MASKED_BEARER, body };
}

async function create(rest: Rest, order: Order, maker: Maker): Promise<void> {
  const key = await maker.make('key', async () => {
    const body = { name: order.mark.text, ssh_key: order.publicKey };
    return (await rest.post('/ssh-keys', body, z.object({ ssh_key: withId }))).ssh_key.id;
  });
  const request = instanceRequest(
    order,
    key,
    order.rules.length > 0 ? await makeFirewall(rest, order, maker) : undefined,
  );
  await maker.makeInstance(
    request,
    async () => (await rest.perform(request, z.object({ instance: withId }))).value.instance.id,
  );
}

async function makeFirewall(rest: Rest, { mark, rules }: Order, maker: Maker): Promise<string> {
  const group = await maker.make('firewall', async () => {
    const schema = z.object({ firewall_group: withId });
    return (await rest.post('/firewalls', { description: mark.text }, schema)).firewall_group.id;
  });
  for (const { port, sources } of rules) {
    for (const [subnet, bits] of sources.map((range) => range.split('/'))) {
      const rule = { ip_type: 'v4', protocol: 'tcp', port: String(port), subnet, subnet_size: Number(bits) };
      await rest.post(`/firewalls/${group}/rules`, rule, z.unknown());
    }
  }
  return group;
}

function instances(rest: Rest, place: Place | null): Promise<z.output<typeof instanceSchema>[]> {
  return list(rest, '/instances', 'instances', instanceSchema, { tag: place?.mark.text });
}

async function find(rest: Rest, place: Place | null): Promise<Resource[]> {
  const [servers, groups, keys] = await Promise.all([
    instances(rest, place),
    list(rest, '/firewalls', 'firewall_groups', withId.extend({ description: z.string() })),
    list(rest, '/ssh-keys', 'ssh_keys', withId.extend({ name: z.string() })),
  ]);
  return [
    ...servers.flatMap(({ id, tags }) => ifMarked('instance', id, tags)),
    ...groups.flatMap(({ id, description }) => ifMarked('firewall', id, [description])),
    ...keys.flatMap(({ id, name }) => ifMarked('key', id, [name])),
  ];
}

async function inspect(rest: Rest, place: Place): Promise<InstanceView | null> {
  const instance = (await instances(rest, place)).find(({ tags }) => tags.includes(place.mark.text));
  if (!instance) return null;
  // Until it has an address, Vultr says 0.0.0.0, and a connection to that would reach this very machine.
  const real = (address: string): string | null => (address === '' || address === '0.0.0.0' ? null : address);
  return {
    id: instance.id,
    state: `${instance.status}, ${instance.server_status}`,
    publicAddress: real(instance.main_ip),
    privateAddress: real(instance.internal_ip),
  };
}
