import type { z } from 'zod';
import { IMAGES, MACHINE_TYPES, PROJECT, SKUS, ZONES, imageAt } from './google-catalog.ts';
import { agentFiles, startupFiles } from './google-guest.ts';
import {
  error,
  fail,
  firewallSchema,
  instanceSchema,
  invalid,
  missing,
  oauth,
  page,
} from './google-protocol.ts';
import type { Host } from './hosts.ts';
import { FOREIGN_ADDRESS, FOREIGN_NAMES, bearerOf, checked, hex, inPorts, inRange, router } from './world.ts';
import type { Call, Dialect, RefusalKind, World } from './world.ts';

const BASE = '/compute/v1/projects';
const LINK = `https://www.googleapis.com${BASE}/${PROJECT}`;
const SUBNET = 'regions/us-central1/subnetworks/own-subnet';
const NETWORKS = { usual: 'global/networks/default', own: 'global/networks/own-network' };
const SERVICE_ACCOUNT = `worker@${PROJECT}.iam.gserviceaccount.com`;
const LARGEST_VALUE = 262_144;

type Asked = z.output<typeof instanceSchema>;

/** Ids in the tables are paths below the project. */
interface Instance {
  asked: Asked;
  status: 'PROVISIONING' | 'STAGING' | 'RUNNING' | 'STOPPING';
  hasAddress: boolean;
  host?: Host;
}

function below(link: string) {
  return link.replace(new RegExp(`^.*projects/${PROJECT}/`), '');
}

function zoneOf(id: string) {
  return id.split('/').slice(0, 2).join('/');
}

function diskOf(instanceId: string) {
  return instanceId.replace('/instances/', '/disks/');
}

function showInstance({ id, asked, status, hasAddress, host }: Instance & { id: string }) {
  const [{ accessConfigs, ...nic }] = asked.networkInterfaces;
  const address = hasAddress ? (host?.address ?? FOREIGN_ADDRESS) : undefined;
  const addresses = accessConfigs
    ? {
        networkIP: host?.innerAddress,
        accessConfigs: accessConfigs.map((each) => ({ ...each, natIP: address })),
      }
    : { networkIP: address };
  const disks = [{ boot: true, autoDelete: asked.disks[0].autoDelete, source: `${LINK}/${diskOf(id)}` }];
  return {
    ...asked,
    status,
    zone: `${LINK}/${zoneOf(id)}`,
    disks,
    networkInterfaces: [{ ...nic, ...addresses }],
  };
}

/** What cloud-init, or Google's own agent in an image without it, makes of the metadata. */
function bootOf({ metadata }: Asked, publisher: string) {
  const values = Object.fromEntries(metadata.items.map(({ key, value }) => [key, value]));
  const entries = values['enable-oslogin'] === 'TRUE' ? [] : (values['ssh-keys']?.split('\n') ?? []);
  const hasCloudInit = publisher !== 'debian-cloud';
  const user = publisher === 'ubuntu-os-cloud' ? 'ubuntu' : (entries[0]?.split(':')[0] ?? 'nobody');
  return {
    userData: Buffer.from(
      values['user-data'] ?? '',
      values['user-data-encoding'] === 'base64' ? 'base64' : 'utf8',
    ),
    user,
    publicKeys: entries.flatMap((entry) =>
      entry.startsWith(`${user}:`) ? entry.slice(user.length + 1) : [],
    ),
    files: [...startupFiles(values['startup-script']), ...(hasCloudInit ? [] : agentFiles(entries))],
  };
}

export function google(world: World): Dialect {
  const auth = oauth(world);
  const instances = world.table<Instance>('instance', missing);
  const disks = world.table<{ labels: object; sizeGb: string }>('volume', missing);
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
      { asked, status: 'RUNNING', hasAddress: true },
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

  function createInstance(zone: string, { body, path }: Call) {
    const asked = checked(instanceSchema, body, invalid);
    const id = `zones/${zone}/instances/${asked.name}`;
    const { initializeParams: disk } = asked.disks[0];
    const [nic] = asked.networkInterfaces;
    if (instances.has(id)) fail(409, 'alreadyExists', `The resource '${id}' already exists`);
    if (!MACHINE_TYPES.some(({ name }) => below(asked.machineType) === `zones/${zone}/machineTypes/${name}`))
      invalid(`Invalid value for field 'resource.machineType': '${asked.machineType}'.`);
    const { owner } =
      imageAt(disk.sourceImage.replace(/^global/, `projects/${PROJECT}/global`)) ?? missing(disk.sourceImage);
    if (nic.subnetwork) subnets.get(below(nic.subnetwork));
    if (asked.serviceAccounts?.some(({ email }) => email !== SERVICE_ACCOUNT))
      invalid('The service account was not found.');
    if (asked.metadata.items.some(({ value }) => Buffer.byteLength(value) > LARGEST_VALUE))
      fail(413, 'fieldSizeTooLarge', 'A value of the metadata is too large.');
    asked.metadata.items = asked.metadata.items.filter(
      ({ key, value }) => !/^(?:user-data|startup-script)$/.test(key) || world.stored(value),
    );
    const network = nic.subnetwork ? NETWORKS.own : NETWORKS.usual;
    const host = world.hosts.start({
      ...bootOf(asked, owner),
      admits: (port, source) => admits(network, asked.tags.items, port, source),
    });
    const instance = instances.add(id, { asked, status: 'PROVISIONING', hasAddress: false, host });
    disks.add(diskOf(id), { labels: disk.labels, sizeGb: disk.diskSizeGb });
    return operate(path, () => {
      instance.status = 'STAGING';
      world.afterAddressPolls(() => {
        if (instance.status === 'STAGING') Object.assign(instance, { status: 'RUNNING', hasAddress: true });
      });
    });
  }

  const zonal = {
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
  app.get(`${BASE}/:owner/global/images`, (c) =>
    c.json(page(c.env, IMAGES[c.req.param('owner')] ?? missing(c.env.path))),
  );
  app.get(`${BASE}/:owner/global/images/*`, (c) =>
    c.json((imageAt(c.env.path) ?? missing(c.env.path)).image),
  );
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
  own.post('/zones/:zone/instances', (c) => createInstance(c.req.param('zone'), c.env));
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
    instance.status = 'STOPPING';
    instance.host?.stop();
    return operate(env.path, () => {
      instances.delete(instance.id);
      if (instance.asked.disks[0].autoDelete) disks.delete(diskOf(instance.id));
    });
  });
  own.delete('/zones/:zone/disks/:name', ({ env }) => {
    const { id } = disks.get(pathOf(env));
    const user = instances.all().find((instance) => diskOf(instance.id) === id);
    if (user)
      fail(
        400,
        'resourceInUseByAnotherResource',
        `The disk resource '${id}' is already being used by '${user.id}'`,
      );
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
    if (firewalls.has(id)) fail(409, 'alreadyExists', `The resource '${id}' already exists`);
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
    classify: ({ path }) => (path === '/token' ? { isWrite: false } : {}),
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
