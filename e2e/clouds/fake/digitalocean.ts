import { randomInt, randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Host } from './hosts.ts';
import { CREATED_AT, FOREIGN_KEY, FOREIGN_NAMES, PUBLIC_KEY, Refusal } from './world.ts';
import { bearerOf, checked, inPorts, inRange, pageNumbered, router } from './world.ts';
import type { Call, Dialect, RefusalKind, World } from './world.ts';
import { IMAGES, REGIONS, SIZES } from './digitalocean-catalog.ts';

const tagName = z.string().regex(/^[\w:-]{1,255}$/);
const rule = z.object({ protocol: z.enum(['tcp', 'udp', 'icmp']), ports: z.string() });
const peers = z.object({ addresses: z.array(z.string()) });
const firewallSchema = z.strictObject({
  name: z.string().regex(/^[a-z\d][a-z\d.-]+$/i),
  tags: z.array(tagName).default([]),
  inbound_rules: z.array(rule.extend({ sources: peers })).default([]),
  outbound_rules: z.array(rule.extend({ destinations: peers })).default([]),
});
const dropletSchema = z.strictObject({
  name: z.hostname(),
  region: z.string(),
  size: z.string(),
  image: z.union([z.string(), z.int()]),
  ssh_keys: z.array(z.union([z.string(), z.int()])).default([]),
  tags: z.array(tagName).default([]),
  user_data: z.string().optional(),
  vpc_uuid: z.string().optional(),
  with_droplet_agent: z.boolean().optional(),
  public_networking: z.boolean().default(true),
});

interface Droplet {
  asked: z.output<typeof dropletSchema>;
  status: 'new' | 'active';
  locked: boolean;
  host?: Host;
}

function error(status: number, id: string, message: string, headers = {}) {
  return Response.json({ id, message, request_id: randomUUID() }, { status, headers });
}

function invalid(message: string): never {
  throw new Refusal(error(422, 'unprocessable_entity', message));
}

function missing(): never {
  throw new Refusal(error(404, 'not_found', 'The resource you requested could not be found.'));
}

function refusal(kind: RefusalKind, token: string) {
  return {
    'bad-credentials': error(401, 'unauthorized', `Unable to authenticate you with ${token}.`),
    quota: error(
      422,
      'unprocessable_entity',
      'creating this/these droplet(s) will exceed your droplet limit',
    ),
    'no-capacity': error(422, 'unprocessable_entity', 'Size is not available in this region.'),
    'rate-limited': error(429, 'too_many_requests', 'API rate limit exceeded.', { 'retry-after': '1' }),
    'server-error': error(500, 'server_error', 'Unexpected server-side error'),
  }[kind];
}

function showDroplet({ id, asked, status, locked, host }: Droplet & { id: string }) {
  const size = SIZES.find(({ slug }) => slug === asked.size);
  const addresses = asked.public_networking
    ? { private: host?.innerAddress, public: host?.address }
    : { private: host?.address };
  const v4 = Object.entries(addresses).map(([type, ip_address]) => ({
    type,
    ip_address,
    netmask: '255.0.0.0',
  }));
  return {
    id: Number(id),
    name: asked.name,
    status,
    locked,
    tags: asked.tags,
    vpc_uuid: asked.vpc_uuid,
    size,
    size_slug: asked.size,
    memory: size?.memory,
    vcpus: size?.vcpus,
    disk: size?.disk,
    features: [],
    backup_ids: [],
    snapshot_ids: [],
    volume_ids: [],
    next_backup_window: null,
    created_at: CREATED_AT,
    image: IMAGES.find((image) => [image.id, image.slug].includes(asked.image)),
    region: REGIONS.find(({ slug }) => slug === asked.region),
    networks: { v4: host && status === 'active' ? v4 : [], v6: [] },
  };
}

export function digitalocean(world: World): Dialect {
  const token = world.plant('dop_v1_');
  const droplets = world.table<Droplet>('instance', missing);
  const keys = world.table<{ name: string; public_key: string }>('key', missing);
  const tags = world.table<object>('tag', missing);
  const firewalls = world.table<z.output<typeof firewallSchema>>('firewall', missing);
  const vpc = world.table<object>('subnet', missing).add(randomUUID(), {}, true).id;
  const newId = () => String(randomInt(1e8, 1e9));
  const team = { uuid: randomUUID(), name: 'My Team' };

  for (const name of FOREIGN_NAMES) {
    const choices = { name, region: 'fra1', size: 's-1vcpu-1gb', image: 'debian-13-x64', tags: [name] };
    droplets.add(newId(), { asked: dropletSchema.parse(choices), status: 'active', locked: false }, true);
    keys.add(newId(), { name, public_key: `${FOREIGN_KEY} ${name}` }, true);
    tags.add(name, {}, true);
    const ssh = {
      protocol: 'tcp',
      ports: String(world.hosts.sshPort),
      sources: { addresses: ['0.0.0.0/0'] },
    };
    firewalls.add(randomUUID(), firewallSchema.parse({ name, tags: [name], inbound_rules: [ssh] }), true);
  }

  function list(call: Call, name: string, all: unknown[]) {
    const number = Number(call.query['page'] ?? 1);
    if (Number(call.query['per_page']) > 200) invalid('per_page must be at most 200');
    const { items, next } = pageNumbered(all, number);
    const query = new URLSearchParams({ ...call.query, page: String(number + 1) }).toString();
    const links = next === null ? {} : { pages: { next: `${world.origin}${call.path}?${query}` } };
    return Response.json({ [name]: items, links, meta: { total: all.length } });
  }

  function admits(own: string[], port: number, source: string) {
    const attached = firewalls.all().filter((firewall) => firewall.tags.some((tag) => own.includes(tag)));
    const lets = ({ protocol, ports, sources }: (typeof attached)[0]['inbound_rules'][0]) =>
      protocol === 'tcp' &&
      (ports === '0' || inPorts(port, ports)) &&
      sources.addresses.some((range) => inRange(source, range));
    return attached.length === 0 || attached.some((firewall) => firewall.inbound_rules.some(lets));
  }

  function createDroplet(body: unknown) {
    const asked = checked(dropletSchema, body, invalid);
    const size = SIZES.find(({ slug }) => slug === asked.size) ?? invalid('You specified an invalid size.');
    if (!size.regions.includes(asked.region)) invalid('Size is not available in this region.');
    if (!IMAGES.some(({ id, slug }) => asked.image === id || asked.image === slug))
      invalid('You specified an invalid image for Droplet creation.');
    if (asked.vpc_uuid && asked.vpc_uuid !== vpc) missing();
    if (Buffer.byteLength(asked.user_data ?? '') > 65_536) invalid('User data is larger than 64 KiB.');
    const publicKeys = asked.ssh_keys.map((id) =>
      keys.has(String(id)) ? keys.get(String(id)).public_key : invalid(`${id} are invalid key identifiers.`),
    );
    for (const tag of asked.tags) if (!tags.has(tag)) tags.add(tag, {});
    const host = world.hosts.start({
      // Plain text, whatever it looks like.
      userData: Buffer.from(world.stored(asked.user_data) ?? ''),
      user: 'root',
      publicKeys,
      admits: (port, source) => admits(asked.tags, port, source),
    });
    const droplet = droplets.add(newId(), { asked, status: 'new', locked: true, host });
    world.afterAddressPolls(() => (droplet.status = 'active'));
    world.after(1, () => (droplet.locked = false));
    const actions = [{ id: 1, rel: 'create', href: `${world.origin}/v2/actions/1` }];
    return Response.json({ droplet: showDroplet(droplet), links: { actions } }, { status: 202 });
  }

  const showKey = ({ id, name, public_key }: ReturnType<typeof keys.get>) => ({
    id: Number(id),
    name,
    public_key,
  });
  const showFirewall = ({
    kind: _kind,
    isForeign: _isForeign,
    ...firewall
  }: ReturnType<typeof firewalls.get>) => ({
    ...firewall,
    status: 'succeeded',
  });

  const app = router(missing).basePath('/v2');
  app.get('/account', (c) => {
    const owner = { uuid: 'b6fr89dbf6d9156c', email: 'owner@example.com', email_verified: true, team };
    return c.json({
      account: { ...owner, status: 'active', status_message: '', droplet_limit: 25, floating_ip_limit: 5 },
    });
  });
  app.get('/regions', ({ env }) => list(env, 'regions', REGIONS));
  app.get('/sizes', ({ env }) => list(env, 'sizes', SIZES));
  app.get('/images', ({ env }) => {
    const wanted = ({ type }: { type: string }) =>
      env.query['private'] === 'true'
        ? type !== 'base'
        : env.query['type'] !== 'distribution' || type === 'base';
    return list(env, 'images', IMAGES.filter(wanted));
  });
  app.get('/account/keys', ({ env }) => list(env, 'ssh_keys', keys.all().map(showKey)));
  app.post('/account/keys', (c) => {
    const key = checked(
      z.strictObject({ name: z.string(), public_key: z.string().regex(PUBLIC_KEY) }),
      c.env.body,
      invalid,
    );
    if (keys.all().some(({ public_key }) => public_key === key.public_key))
      invalid('SSH Key is already in use on your account');
    return c.json({ ssh_key: showKey(keys.add(newId(), key)) }, 201);
  });
  app.get('/tags', ({ env }) =>
    list(
      env,
      'tags',
      tags.all().map(({ id }) => ({ name: id })),
    ),
  );
  app.post('/tags', (c) => {
    const { name } = checked(z.strictObject({ name: tagName }), c.env.body, invalid);
    if (!tags.has(name)) tags.add(name, {});
    return c.json({ tag: { name } }, 201);
  });
  app.delete('/tags/:name', (c) => {
    const { id } = tags.get(c.req.param('name'));
    // Deleting a tag takes it off its droplets, which then cannot be found by it.
    for (const { asked } of droplets.all()) asked.tags = asked.tags.filter((tag) => tag !== id);
    tags.delete(id);
    return c.body(null, 204);
  });
  app.get('/firewalls', ({ env }) => list(env, 'firewalls', firewalls.all().map(showFirewall)));
  app.post('/firewalls', (c) => {
    const firewall = checked(firewallSchema, c.env.body, invalid);
    for (const tag of firewall.tags) if (!tags.has(tag)) invalid(`tag ${tag} does not exist`);
    return c.json({ firewall: showFirewall(firewalls.add(randomUUID(), firewall)) }, 202);
  });
  for (const [path, table] of [
    ['/account/keys', keys],
    ['/firewalls', firewalls],
  ] as const) {
    app.delete(`${path}/:id`, (c) => {
      table.delete(table.get(c.req.param('id')).id);
      return c.body(null, 204);
    });
  }
  app.get('/droplets', ({ env }) => {
    const { tag_name: tag, type, page } = env.query;
    if (type === 'gpus') return list(env, 'droplets', []);
    if (!page) world.look();
    return list(
      env,
      'droplets',
      droplets
        .all()
        .filter(({ asked }) => !tag || asked.tags.includes(tag))
        .map(showDroplet),
    );
  });
  app.post('/droplets', ({ env }) => createDroplet(env.body));
  app.get('/droplets/:id', (c) => {
    world.look();
    return c.json({ droplet: showDroplet(droplets.get(c.req.param('id'))) });
  });
  app.delete('/droplets/:id', (c) => {
    const droplet = droplets.get(c.req.param('id'));
    if (droplet.locked) invalid('Droplet already has a pending event.');
    droplet.locked = true;
    droplet.host?.stop();
    world.after(1, () => droplets.delete(droplet.id));
    return c.body(null, 204);
  });

  return {
    env: { DIGITALOCEAN_ACCESS_TOKEN: token, DIGITALOCEAN_API_URL: world.origin },
    existing: { subnet: vpc, securityGroup: 'firstboot-notours' },
    refuse: (kind) => refusal(kind, token),
    answer: (request, call) =>
      bearerOf(request) === token ? app.fetch(request, call) : refusal('bad-credentials', bearerOf(request)),
  };
}
