import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Host } from './hosts.ts';
import { IMAGES, LOCATIONS, TEMPLATES } from './ionos-catalog.ts';
import { serverSchema } from './ionos-requests.ts';
import { FOREIGN_NAMES, Refusal, bearerOf, checked, decodeBase64, inRange, pageOf, router } from './world.ts';
import type { Call, Dialect, RefusalKind, Thing, World } from './world.ts';

const BASE = '/cloudapi/v6';
const TYPES = { datacenters: 'datacenter', servers: 'server', volumes: 'volume', lans: 'lan' };
type Folder = keyof typeof TYPES;

/** Its id in the tables is its path below /datacenters. */
interface Entity {
  properties: Record<string, unknown>;
  state: 'BUSY' | 'AVAILABLE';
  nic?: Record<string, unknown>;
  volume?: string;
  host?: Host;
}

interface Node {
  id: string;
  type: string;
  properties: object;
  metadata?: object;
  children?: Record<string, Node[]>;
}

function error(httpStatus: number, errorCode: string, message: string, headers = {}) {
  return Response.json({ httpStatus, messages: [{ errorCode, message }] }, { status: httpStatus, headers });
}

function invalid(message: string): never {
  throw new Refusal(error(422, '100', message));
}

function missing(): never {
  throw new Refusal(error(404, '309', 'Resource does not exist'));
}

function refusal(kind: RefusalKind, token: string) {
  return {
    'bad-credentials': error(401, '315', `Unauthorized: ${token}`),
    quota: error(422, '331', '[VDC-5-1051] The contract limit of 8 cores would be exceeded.'),
    'no-capacity': error(422, '200', 'There are not enough resources in this location for the server.'),
    'rate-limited': error(429, '429', 'Too many requests', {
      'retry-after': '1',
      'x-ratelimit-remaining': '0',
    }),
    'server-error': error(500, '300', 'An internal error occurred.'),
  }[kind];
}

/** Each step of `depth` opens one more level: a collection's items, or an item's collections. */
function showNode({ children, ...node }: Node, depth: number): object {
  const folders = Object.entries(children ?? {}).map(([name, nodes]) => [name, showNodes(nodes, depth - 1)]);
  return { ...node, ...(children && { entities: Object.fromEntries(folders) }) };
}

function showNodes(nodes: Node[], depth: number): object {
  const items = nodes.map((node) =>
    depth > 0 ? showNode(node, depth - 1) : { id: node.id, type: node.type },
  );
  return { type: 'collection', ...(depth >= 0 && { items }) };
}

export function ionos(world: World): Dialect {
  const token = world.plant('eyJ');
  const basic = `Basic ${btoa(`owner@example.com:${token}`)}`;
  const tables = {
    datacenters: world.table<Entity>('data-centre', missing),
    servers: world.table<Entity>('instance', missing),
    volumes: world.table<Entity>('volume', missing),
    lans: world.table<Entity>('lan', missing),
  };
  const requests = new Map<string, string>();
  const within = (centre: string, folder: Folder) =>
    tables[folder].all().filter(({ id }) => id.startsWith(`${centre}/`));
  const depthOf = ({ query }: Call) => Number(query['depth'] ?? 0);

  for (const name of FOREIGN_NAMES) {
    const add = (folder: Folder, id: string, more: object) =>
      tables[folder].add(id, { properties: { name, ...more }, state: 'AVAILABLE' }, true).id;
    const centre = add('datacenters', randomUUID(), { location: 'de/txl' });
    add('servers', `${centre}/servers/${randomUUID()}`, { cores: 1, ram: 1024, vmState: 'RUNNING' });
    add('volumes', `${centre}/volumes/${randomUUID()}`, { type: 'HDD', size: 10 });
    add('lans', `${centre}/lans/1`, { public: true });
  }

  function nodeOf(folder: Folder, { id, properties, state, nic, volume }: Entity & Thing): Node {
    const nodes = (inner: Folder, rows = within(id, inner)) => rows.map((row) => nodeOf(inner, row));
    const node = { id: id.split('/').at(-1) ?? id, type: TYPES[folder], metadata: { state }, properties };
    if (folder === 'datacenters')
      return {
        ...node,
        children: { servers: nodes('servers'), volumes: nodes('volumes'), lans: nodes('lans') },
      };
    if (folder !== 'servers') return node;
    const volumes = nodes(
      'volumes',
      tables.volumes.all().filter((row) => row.id === volume),
    );
    return {
      ...node,
      children: { volumes, nics: nic ? [{ id: node.id, type: 'nic', properties: nic }] : [] },
    };
  }

  /** Every write is only queued, and takes effect when its request is done. */
  function accept(body: object | null, finish: () => void) {
    const id = randomUUID();
    requests.set(id, 'RUNNING');
    world.after(1, () => {
      requests.set(id, 'DONE');
      finish();
    });
    const init = { status: 202, headers: { location: `${world.origin}${BASE}/requests/${id}/status` } };
    return body ? Response.json(body, init) : new Response(null, init);
  }

  function create(folder: Folder, id: string, entity: Omit<Entity, 'state'>, finish = () => {}) {
    const row = tables[folder].add(id, { ...entity, state: 'BUSY' });
    return accept(showNode(nodeOf(folder, row), 0), () => {
      row.state = 'AVAILABLE';
      finish();
    });
  }

  function remove(folder: Folder, id: string, more: (row: Entity) => [Folder, string][]) {
    const row = tables[folder].get(id);
    row.state = 'BUSY';
    return accept(null, () => {
      for (const [inner, path] of [[folder, id] as const, ...more(row)]) {
        if (tables[inner].has(path)) tables[inner].get(path).host?.stop();
        tables[inner].delete(path);
      }
    });
  }

  function createServer(centre: Entity & Thing, body: unknown) {
    const { properties, entities } = checked(serverSchema, body, invalid);
    const { sshKeys, imageAlias, ...disk } =
      entities.volumes[0]?.properties ?? invalid('A volume is needed.');
    const card = entities.nics[0] ?? invalid('A NIC is needed.');
    const template =
      properties.type === 'CUBE' &&
      (TEMPLATES.find(({ id }) => id === properties.templateUuid) ?? invalid('The template does not exist.'))
        .properties;
    const image =
      IMAGES.filter((each) => each.properties.location === centre.properties['location']).find(
        (each) => each.id === disk.image || each.properties.imageAliases.includes(imageAlias ?? ''),
      ) ?? invalid('The image does not exist in the location of the data center.');
    if (disk.userData && image.properties.cloudInit !== 'V1')
      invalid('The image does not support cloud-init.');
    const userData = world.stored(disk.userData);
    const lan = within(centre.id, 'lans').find(({ id }) => id.endsWith(`/${card.properties.lan}`));
    const rules = card.entities?.firewallrules.map((rule) => rule.properties) ?? [];
    const lets = (rule: (typeof rules)[0], port: number, source: string) =>
      rule.type === 'INGRESS' &&
      /TCP|ANY/.test(rule.protocol) &&
      rule.portRangeStart <= port &&
      port <= rule.portRangeEnd &&
      inRange(source, rule.sourceIp ?? '0.0.0.0/0');
    const host = world.hosts.start({
      userData: decodeBase64(userData ?? '', () => invalid('userData is not base64.')),
      user: 'root',
      publicKeys: sshKeys,
      // A LAN that is named and was never made comes into being as a private one.
      admits: (port, source) =>
        lan?.properties['public'] === true &&
        (!card.properties.firewallActive || rules.some((rule) => lets(rule, port, source))),
    });
    const volume = tables.volumes.add(`${centre.id}/volumes/${randomUUID()}`, {
      properties: { ...disk, ...(template && { size: template.storageSize }), image: image.id, userData },
      state: 'AVAILABLE',
    }).id;
    const nic = { ...card.properties, ips: [] as string[] };
    const shown = {
      ...properties,
      ...(template && { cores: template.cores, ram: template.ram }),
      vmState: 'NOSTATE',
    };
    return create(
      'servers',
      `${centre.id}/servers/${randomUUID()}`,
      { properties: shown, nic, volume, host },
      () => {
        shown.vmState = 'RUNNING';
        world.afterAddressPolls(() => nic.ips.push(host.address));
      },
    );
  }

  const app = router(missing).basePath(BASE);
  const centreOf = (id: string) => tables.datacenters.get(id);
  app.get('/contracts', (c) =>
    c.json({ type: 'collection', items: [{ type: 'contract', properties: { contractNumber: 31_700_001 } }] }),
  );
  for (const [path, nodes] of Object.entries({ locations: LOCATIONS, templates: TEMPLATES, images: IMAGES }))
    app.get(`/${path}`, (c) => c.json(showNodes(nodes, depthOf(c.env))));
  app.get('/requests/:id/status', (c) => {
    world.look();
    const status = requests.get(c.req.param('id')) ?? missing();
    return c.json({ type: 'request-status', metadata: { status, message: `Request is ${status}` } });
  });
  app.get('/datacenters', (c) => {
    const offset = Number(c.env.query['offset'] ?? 0);
    if (offset === 0) world.look();
    const { items, next } = pageOf(
      tables.datacenters.all().map((row) => nodeOf('datacenters', row)),
      offset,
    );
    const links = next === null ? {} : { next: `${world.origin}${c.env.path}?offset=${next}&limit=2` };
    return c.json({ ...showNodes(items, depthOf(c.env)), offset, limit: 2, _links: links });
  });
  app.post('/datacenters', ({ env }) => {
    const location = z.enum(LOCATIONS.map(({ id }) => id));
    const properties = z.strictObject({ name: z.string(), description: z.string().optional(), location });
    return create('datacenters', randomUUID(), checked(z.strictObject({ properties }), env.body, invalid));
  });
  app.get('/datacenters/:centre', (c) =>
    c.json(showNode(nodeOf('datacenters', centreOf(c.req.param('centre'))), depthOf(c.env))),
  );
  app.delete('/datacenters/:centre', (c) => {
    const centre = c.req.param('centre');
    const folders = ['servers', 'volumes', 'lans'] as const;
    return remove('datacenters', centre, () =>
      folders.flatMap((folder) => within(centre, folder).map(({ id }): [Folder, string] => [folder, id])),
    );
  });
  app.post('/datacenters/:centre/lans', (c) => {
    const { id } = centreOf(c.req.param('centre'));
    const properties = z.strictObject({ name: z.string().optional(), public: z.boolean().default(false) });
    const lan = checked(z.strictObject({ properties }), c.env.body, invalid);
    return create('lans', `${id}/lans/${within(id, 'lans').length + 1}`, lan);
  });
  app.post('/datacenters/:centre/servers', (c) => createServer(centreOf(c.req.param('centre')), c.env.body));
  for (const folder of ['servers', 'volumes', 'lans'] as const) {
    const pathOf = (call: Call) => call.path.slice(`${BASE}/datacenters/`.length);
    app.get(`/datacenters/:centre/${folder}`, (c) => {
      const rows = within(centreOf(c.req.param('centre')).id, folder);
      return c.json(
        showNodes(
          rows.map((row) => nodeOf(folder, row)),
          depthOf(c.env),
        ),
      );
    });
    app.get(`/datacenters/:centre/${folder}/:id`, (c) =>
      c.json(showNode(nodeOf(folder, tables[folder].get(pathOf(c.env))), depthOf(c.env))),
    );
    // A volume outlives its server, and goes on billing, unless it is a Cube's own.
    app.delete(`/datacenters/:centre/${folder}/:id`, ({ env }) =>
      remove(folder, pathOf(env), ({ volume, properties }) =>
        volume && (properties['type'] === 'CUBE' || env.query['deleteVolumes'] === 'true')
          ? [['volumes', volume]]
          : [],
      ),
    );
  }

  return {
    env: { IONOS_TOKEN: token, IONOS_API_URL: world.origin },
    existing: {},
    refuse: (kind) => refusal(kind, token),
    answer: (request, call) =>
      bearerOf(request) === token || request.headers.get('authorization') === basic
        ? app.fetch(request, call)
        : refusal('bad-credentials', bearerOf(request)),
  };
}
