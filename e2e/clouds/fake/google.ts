import type { z } from 'zod';
import { BASE, IMAGES, LINK, MACHINE_TYPES, PROJECT, SKUS, ZONES, below } from './google-catalog.ts';
import { managedGroups } from './google-groups.ts';
import {
  SERVICE_ACCOUNT,
  SUBNET,
  diskOf,
  machines,
  newNumber,
  showInstance,
  zoneOf,
} from './google-instances.ts';
import {
  error,
  fail,
  firewallSchema,
  imageSchema,
  inUse,
  instanceSchema,
  invalid,
  missing,
  oauth,
  page,
  taken,
} from './google-protocol.ts';
import { FOREIGN_NAMES, bearerOf, checked, hex, inPorts, inRange, router } from './world.ts';
import type { Call, Dialect, RefusalKind, World } from './world.ts';

const NETWORKS = { usual: 'global/networks/default', own: 'global/networks/own-network' };

export function google(world: World): Dialect {
  const auth = oauth(world);
  const compute = machines(world, ({ networkInterfaces: [nic], tags }, port, source) =>
    admits(nic.subnetwork ? NETWORKS.own : NETWORKS.usual, tags.items, port, source),
  );
  const { instances, disks, images } = compute;
  const firewalls = world.table<{ rule: z.output<typeof firewallSchema> }>('firewall', missing);
  const subnets = world.table<object>('subnet', missing);
  const operations = new Map<string, { name: string; status: string; error?: object }>();

  subnets.add(SUBNET, {}, true);
  const ssh = {
    sourceRanges: ['0.0.0.0/0'],
    allowed: [{ IPProtocol: 'tcp', ports: [String(world.hosts.sshPort)] }],
  };
  const addForeignRule = (name: string, more: object) =>
    firewalls.add(
      `global/firewalls/${name}`,
      { rule: firewallSchema.parse({ name, ...ssh, ...more }) },
      true,
    );
  addForeignRule('default-allow-ssh', { network: NETWORKS.usual, priority: 65_534 });
  for (const name of FOREIGN_NAMES) {
    const labels = { firstboot: name };
    const disk = { boot: true, initializeParams: { sourceImage: 'golden' } };
    const asked = instanceSchema.parse({
      name,
      machineType: 'e2-micro',
      labels,
      disks: [disk],
      networkInterfaces: [{}],
    });
    const { id } = instances.add(
      `zones/us-central1-a/instances/${name}`,
      { number: newNumber(), asked, status: 'RUNNING', hasAddress: true },
      true,
    );
    disks.add(diskOf(id), { labels, sizeGb: '10' }, true);
    addForeignRule(`${name}-ssh`, { network: NETWORKS.own, description: name, targetTags: [name] });
  }

  /** Every write is answered with an operation, which ends later and may end in an error. */
  function operate(path: string, finish: () => void, failure?: { code: string; message: string }) {
    const name = `operation-${hex(16)}`;
    const id = `${/global|zones\/[^/]+/.exec(path)?.[0]}/operations/${name}`;
    operations.set(id, { name, status: 'RUNNING' });
    world.after(1, () => {
      operations.set(id, { name, status: 'DONE', ...(failure && { error: { errors: [failure] } }) });
      finish();
    });
    return Response.json(operations.get(id));
  }

  /** For what takes real time. */
  function operateUntil(path: string, work: Promise<unknown>) {
    const name = `operation-${hex(16)}`;
    const id = `${/global|zones\/[^/]+/.exec(path)?.[0]}/operations/${name}`;
    operations.set(id, { name, status: 'RUNNING' });
    void work.then(() => operations.set(id, { name, status: 'DONE' }));
    return Response.json(operations.get(id));
  }

  function refuse(kind: RefusalKind, { path }: Call, token = auth.token) {
    if (kind === 'bad-credentials')
      return path === '/token' ? auth.refuse() : error(401, 'authError', `Invalid Credentials: ${token}`);
    if (kind === 'quota')
      return error(403, 'quotaExceeded', "Quota 'CPUS' exceeded. Limit: 8.0 in region us-central1.");
    if (kind === 'rate-limited') return error(403, 'rateLimitExceeded', 'Rate Limit Exceeded');
    if (kind === 'server-error') return error(503, 'backendError', 'Internal error. Please try again.');
    const message = 'The zone does not have enough resources available to fulfill the request.';
    return operate(path, () => {}, { code: 'ZONE_RESOURCE_POOL_EXHAUSTED', message });
  }

  /** The rule with the lowest number decides, and at the same number a denial does. */
  function admits(network: string, tags: string[], port: number, source: string) {
    const [first] = firewalls
      .all()
      .map(({ rule }) => rule)
      .filter(
        (rule) =>
          below(rule.network) === network && (rule.targetTags?.some((tag) => tags.includes(tag)) ?? true),
      )
      .filter(({ sourceRanges }) => sourceRanges.some((range) => inRange(source, range)))
      .filter(({ allowed, denied }) =>
        (allowed ?? denied)?.some(
          ({ IPProtocol, ports }) =>
            IPProtocol === 'tcp' && (ports?.some((each) => inPorts(port, each)) ?? true),
        ),
      )
      .toSorted(
        (left, right) => left.priority - right.priority || Number(!left.denied) - Number(!right.denied),
      );
    return first?.allowed !== undefined;
  }

  const groups = managedGroups(world, compute, operate);
  const zonal = {
    instanceGroupManagers: groups.list,
    instances: () => instances.all().map(showInstance),
    disks: () =>
      disks.all().map(({ id, labels, sizeGb }) => ({
        name: id.split('/').at(-1),
        zone: `${LINK}/${zoneOf(id)}`,
        labels,
        sizeGb,
      })),
  };
  const pathOf = ({ path }: Call) => below(path);
  const app = router(missing);
  const own = app.basePath(`${BASE}/${PROJECT}`);
  app.get('/v1/services/6F81-5844-456A/skus', (c) => {
    const { items, nextPageToken = '' } = page(c.env, SKUS);
    return c.json({ skus: items, nextPageToken });
  });
  own.get('/global/images', (c) =>
    c.json(page(c.env, [...(IMAGES[PROJECT] ?? []), ...images.all().map(({ image }) => image)])),
  );
  app.get(`${BASE}/:owner/global/images`, (c) =>
    c.json(page(c.env, IMAGES[c.req.param('owner')] ?? missing(c.env.path))),
  );
  app.get(`${BASE}/:owner/global/images/*`, (c) => c.json(compute.findImage(c.env.path).image));
  own.get('/', (c) => c.json({ name: PROJECT }));
  own.get('/zones', (c) => c.json(page(c.env, ZONES)));
  own.use('/zones/:zone/*', (c, next) =>
    ZONES.some(({ name }) => name === c.req.param('zone')) ? next() : invalid('Unknown zone.'),
  );
  own.get('/zones/:zone/machineTypes', (c) => c.json(page(c.env, MACHINE_TYPES)));
  own.get('/regions/:region/subnetworks/:name', (c) =>
    c.json({ selfLink: `${LINK}/${subnets.get(pathOf(c.env)).id}`, network: `${LINK}/${NETWORKS.own}` }),
  );
  own.on('GET', ['/global/operations/:name', '/zones/:zone/operations/:name'], (c) => {
    world.look();
    return c.json(operations.get(pathOf(c.env)) ?? missing(c.env.path));
  });
  for (const [folder, all] of Object.entries<() => { zone: string }[]>(zonal)) {
    const look = ({ query }: Call) => folder === 'instances' && !query['pageToken'] && world.look();
    own.get(`/zones/:zone/${folder}`, (c) => {
      look(c.env);
      return c.json(
        page(
          c.env,
          all().filter(({ zone }) => zone.endsWith(`/${c.req.param('zone')}`)),
        ),
      );
    });
    own.get(`/aggregated/${folder}`, (c) => {
      look(c.env);
      const { items = [], nextPageToken } = page(c.env, all());
      const scopes = ZONES.map(({ name }) => {
        const within = items.filter(({ zone }) => zone.endsWith(`/${name}`));
        return [
          `zones/${name}`,
          within.length > 0 ? { [folder]: within } : { warning: { code: 'NO_RESULTS_ON_PAGE' } },
        ];
      });
      return c.json({ items: Object.fromEntries(scopes), nextPageToken });
    });
  }
  own.route('/', groups.routes);
  own.post('/zones/:zone/instances', (c) => {
    const instance = compute.create(c.req.param('zone'), checked(instanceSchema, c.env.body, invalid));
    return operate(c.env.path, () => compute.stage(instance));
  });
  own.post('/zones/:zone/instances/:name/stop', ({ env }) => {
    const instance = instances.get(pathOf(env).replace(/\/stop$/, ''));
    Object.assign(instance, { status: 'STOPPING', hasAddress: false });
    return operateUntil(
      env.path,
      Promise.resolve(instance.host?.powerOff()).then(() => (instance.status = 'TERMINATED')),
    );
  });
  own.post('/global/images', ({ env }) => {
    const { name, sourceDisk } = checked(imageSchema, env.body, invalid);
    const id = `global/images/${name}`;
    if (images.has(id) || IMAGES[PROJECT]?.some((image) => image.name === name)) taken(id);
    const user = instances.get(disks.get(below(sourceDisk)).id.replace('/disks/', '/instances/'));
    if (user.status !== 'TERMINATED') inUse(sourceDisk, user.id);
    const owner = user.publisher ?? PROJECT;
    const image = { name, architecture: 'X86_64', licenses: [`projects/${owner}/global/licenses/base`] };
    return operateUntil(
      env.path,
      Promise.resolve(user.host?.snapshot()).then((snapshot) => images.add(id, { image, owner, snapshot })),
    );
  });
  own.get('/zones/:zone/instances/:name', (c) => {
    world.look();
    return c.json(showInstance(instances.get(pathOf(c.env))));
  });
  own.get('/zones/:zone/instances/:name/serialPort', async (c) => {
    const { host } = instances.get(pathOf(c.env).replace(/\/serialPort$/, ''));
    const output = Buffer.from((await host?.readConsole()) ?? []);
    return c.json({ contents: output.toString(), start: '0', next: String(output.length) });
  });
  own.delete('/zones/:zone/instances/:name', ({ env }) => {
    const instance = instances.get(pathOf(env));
    if (instance.status === 'PROVISIONING')
      fail(400, 'resourceNotReady', `The resource '${instance.id}' is not ready`);
    return operate(env.path, compute.beginDelete(instance));
  });
  own.delete('/zones/:zone/disks/:name', ({ env }) => {
    const { id } = disks.get(pathOf(env));
    const user = instances.all().find((instance) => diskOf(instance.id) === id);
    if (user) inUse(id, user.id);
    return operate(env.path, () => disks.delete(id));
  });
  own.get('/global/firewalls', (c) =>
    c.json(
      page(
        c.env,
        firewalls.all().map(({ rule }) => rule),
      ),
    ),
  );
  own.post('/global/firewalls', ({ env }) => {
    const rule = checked(firewallSchema, env.body, invalid);
    const id = `global/firewalls/${rule.name}`;
    if (!Object.values(NETWORKS).includes(below(rule.network))) missing(rule.network);
    if (firewalls.has(id)) taken(id);
    firewalls.add(id, { rule });
    return operate(env.path, () => {});
  });
  own.delete('/global/firewalls/:name', ({ env }) => {
    const { id } = firewalls.get(pathOf(env));
    return operate(env.path, () => firewalls.delete(id));
  });

  return {
    env: {
      GOOGLE_APPLICATION_CREDENTIALS: auth.file,
      GOOGLE_CLOUD_PROJECT: PROJECT,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${world.origin}/compute/v1/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDBILLING: `${world.origin}/`,
    },
    existing: { subnet: 'own-subnet', securityGroup: 'firstboot-notours', role: SERVICE_ACCOUNT },
    classify: ({ path }) => (/^\/token$|\/listManagedInstances$/.test(path) ? { isWrite: false } : {}),
    replaceMember: groups.replaceMember,
    adoptGroup: (name) => {
      groups.adopt(name);
      for (const firewall of firewalls.all())
        if (firewall.rule.description === name)
          Object.assign(firewall, { rule: { ...firewall.rule, description: undefined }, isForeign: true });
    },
    refuse,
    answer: (request, call) => {
      if (call.path === '/token') return auth.grant(call);
      return bearerOf(request) === auth.token
        ? app.fetch(request, call)
        : refuse('bad-credentials', call, bearerOf(request));
    },
    close: auth.close,
  };
}
