import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { GuestFile, Host } from './hosts.ts';
import { CREATED_AT, FOREIGN_ADDRESS, FOREIGN_KEY, FOREIGN_NAMES, PUBLIC_KEY, Refusal } from './world.ts';
import { bearerOf, checked, decodeBase64, inPorts, inRange, pageAt, router } from './world.ts';
import type { Quirks, Call, Dialect, RefusalKind, World } from './world.ts';

const REGIONS = [
  { id: 'ewr', city: 'New Jersey', country: 'US' },
  { id: 'ams', city: 'Amsterdam', country: 'NL' },
  { id: 'fra', city: 'Frankfurt', country: 'DE' },
];
const locations = REGIONS.map(({ id }) => id);
const PLANS = [
  { id: 'vc2-2c-4gb', vcpu_count: 2, ram: 4096, monthly_cost: 20, hourly_cost: 0.027, locations },
  { id: 'vc2-1c-0.5gb', vcpu_count: 1, ram: 512, monthly_cost: 4, hourly_cost: 0.005, locations: ['ewr'] },
  { id: 'vc2-1c-2gb', vcpu_count: 1, ram: 2048, monthly_cost: 10, hourly_cost: 0.014, locations },
  { id: 'vc2-1c-1gb', vcpu_count: 1, ram: 1024, monthly_cost: 5, hourly_cost: 0.007, locations },
];
const SYSTEMS = [
  { id: 159, name: 'Custom', arch: 'x64', family: 'iso' },
  { id: 501, name: 'Windows 2022 Standard x64', arch: 'x64', family: 'windows' },
  { id: 2625, name: 'Debian 13 x64 (trixie)', arch: 'x64', family: 'debian' },
  { id: 1743, name: 'Ubuntu 22.04 LTS x64', arch: 'x64', family: 'ubuntu' },
  { id: 2284, name: 'Ubuntu 24.04 LTS x64', arch: 'x64', family: 'ubuntu' },
];

const ruleSchema = z.strictObject({
  ip_type: z.literal('v4'),
  protocol: z.string().regex(/^(?:tcp|udp|icmp)$/i),
  port: z.string().regex(/^\d+(?::\d+)?$/),
  subnet: z.ipv4(),
  subnet_size: z.int().min(0).max(32),
});
const instanceSchema = z.strictObject({
  region: z.string(),
  plan: z.string(),
  os_id: z.int(),
  label: z.string().default(''),
  hostname: z.hostname().optional(),
  tags: z.array(z.string()).default([]),
  sshkey_id: z.array(z.string()).default([]),
  user_data: z.string().optional(),
  backups: z.enum(['enabled', 'disabled']).optional(),
  user_scheme: z.enum(['root', 'limited']).default('root'),
  firewall_group_id: z.string().default(''),
  attach_vpc: z.array(z.string()).default([]),
  vpc_only: z.boolean().default(false),
});

interface Instance {
  asked: z.output<typeof instanceSchema>;
  hasAddress: boolean;
  isLocked: boolean;
  password?: string;
  host?: Host;
}

function error(status: number, message: string, headers = {}) {
  return Response.json({ error: message, status }, { status, headers });
}

function invalid(message: string): never {
  throw new Refusal(error(400, message));
}

function missing(what: string) {
  return (): never => {
    throw new Refusal(error(404, `Invalid ${what}.`));
  };
}

function refusal(kind: RefusalKind, token: string) {
  return {
    'bad-credentials': error(401, `Invalid API token: ${token}`),
    quota: error(400, 'Server add failed: You have reached the maximum monthly fee limit for this account.'),
    'no-capacity': error(400, 'Server add failed: That plan is not available in the selected region.'),
    'rate-limited': error(429, 'Rate limit reached - please try your request again later.', {
      'retry-after': '1',
    }),
    'server-error': error(500, 'Internal server error.'),
  }[kind];
}

const HOLD_JOURNAL = `journal=$(systemctl show --value -p MainPID systemd-journald)
kill -STOP $journal; (sleep 1; kill -CONT $journal) >/dev/null 2>&1 &
`;

function vendorData({ vendorScriptFails, journalLags }: Quirks): GuestFile {
  const ending = vendorScriptFails ? "echo 'vultr: the vendor script failed' >&2\nexit 1\n" : '';
  const content = `#!/bin/sh\n${journalLags ? HOLD_JOURNAL : ''}echo 'vultr: the vendor script ran'\n${ending}`;
  return { path: '/var/lib/cloud/seed/nocloud/vendor-data', content, mode: 0o600 };
}

function showInstance({ id, asked, hasAddress, password, host }: Instance & { id: string }) {
  const { region, plan, os_id, label, hostname, tags, firewall_group_id, vpc_only, attach_vpc } = asked;
  const address = host?.address ?? FOREIGN_ADDRESS;
  return {
    id,
    region,
    plan,
    os_id,
    label,
    hostname,
    tags,
    firewall_group_id,
    date_created: CREATED_AT,
    status: hasAddress ? 'active' : 'pending',
    power_status: 'running',
    // The real one says "ok" minutes after cloud-init has ended.
    server_status: hasAddress ? 'installingbooting' : 'none',
    main_ip: hasAddress && !vpc_only ? address : '0.0.0.0',
    internal_ip: hasAddress && attach_vpc.length > 0 ? (vpc_only ? address : host?.innerAddress) : '',
    default_password: password,
  };
}

export function vultr(world: World): Dialect {
  const token = world.plant();
  const instances = world.table<Instance>('instance', missing('instance-id'));
  const keys = world.table<{ name: string; ssh_key: string }>('key', missing('SSH key'));
  const groups = world.table<{ description: string; rules: z.output<typeof ruleSchema>[] }>(
    'firewall',
    missing('firewall group'),
  );
  const vpcs = world.table<object>('subnet', missing('VPC'));
  const vpc = vpcs.add(randomUUID(), {}, true).id;

  for (const name of FOREIGN_NAMES) {
    const asked = instanceSchema.parse({
      region: 'fra',
      plan: 'vc2-1c-1gb',
      os_id: 2625,
      label: name,
      tags: [name],
    });
    instances.add(randomUUID(), { asked, hasAddress: true, isLocked: false }, true);
    keys.add(randomUUID(), { name, ssh_key: FOREIGN_KEY }, true);
    const ssh = {
      ip_type: 'v4',
      protocol: 'tcp',
      port: String(world.hosts.sshPort),
      subnet: '0.0.0.0',
      subnet_size: 0,
    };
    groups.add(randomUUID(), { description: name, rules: [ruleSchema.parse(ssh)] }, true);
  }

  function list({ query }: Call, name: string, all: unknown[]) {
    if (Number(query['per_page']) > 500) invalid('per_page must be at most 500.');
    const { items, next = '' } = pageAt(all, query['cursor'], () => invalid('Invalid cursor.'));
    return Response.json({ [name]: items, meta: { total: all.length, links: { next, prev: '' } } });
  }

  function createInstance(body: unknown) {
    const asked = checked(instanceSchema, body, invalid);
    const plan = PLANS.find(({ id }) => id === asked.plan) ?? invalid('Invalid plan chosen.');
    if (!plan.locations.includes(asked.region)) return refusal('no-capacity', token);
    if (!SYSTEMS.some(({ id }) => id === asked.os_id)) invalid('Invalid os.');
    if (asked.vpc_only && asked.attach_vpc.length === 0) invalid('vpc_only needs a VPC.');
    for (const id of asked.attach_vpc) vpcs.get(id);
    const group = asked.firewall_group_id ? groups.get(asked.firewall_group_id) : null;
    const publicKeys = asked.sshkey_id.map((id) => keys.get(id).ssh_key);
    asked.user_data = world.stored(asked.user_data);
    const decoded = decodeBase64(asked.user_data ?? '', () => invalid('user_data must be base64 encoded.'));
    const host = world.hosts.start({
      // The guest gets it as a JSON string, which bytes that are not UTF-8 do not survive.
      userData: Buffer.from(decoded.toString('utf8')),
      user: asked.user_scheme === 'limited' ? 'linuxuser' : 'root',
      publicKeys,
      files: [vendorData(world.quirks())],
      admits: (port, source) =>
        !group ||
        !groups.has(group.id) ||
        group.rules.some(
          (rule) =>
            /tcp/i.test(rule.protocol) &&
            inPorts(port, rule.port) &&
            inRange(source, `${rule.subnet}/${rule.subnet_size}`),
        ),
    });
    const instance = instances.add(randomUUID(), {
      asked,
      hasAddress: false,
      isLocked: true,
      password: world.plant(),
      host,
    });
    world.afterAddressPolls(() => (instance.hasAddress = true));
    world.after(1, () => (instance.isLocked = false));
    return Response.json({ instance: showInstance(instance) }, { status: 202 });
  }

  const showKey = ({ id, name, ssh_key }: ReturnType<typeof keys.get>) => ({ id, name, ssh_key });
  const showGroup = ({ id, description, rules }: ReturnType<typeof groups.get>) => ({
    id,
    description,
    rule_count: rules.length,
  });

  const app = router(missing('API endpoint')).basePath('/v2');
  app.get('/account', (c) =>
    c.json({ account: { name: 'Owner', email: 'owner@example.com', acls: [], balance: 0 } }),
  );
  app.get('/regions', ({ env }) => list(env, 'regions', REGIONS));
  app.get('/plans', ({ env }) => list(env, 'plans', PLANS));
  app.get('/os', ({ env }) => list(env, 'os', SYSTEMS));
  app.get('/ssh-keys', ({ env }) => list(env, 'ssh_keys', keys.all().map(showKey)));
  app.post('/ssh-keys', (c) => {
    const key = checked(
      z.strictObject({ name: z.string(), ssh_key: z.string().regex(PUBLIC_KEY) }),
      c.env.body,
      invalid,
    );
    return c.json({ ssh_key: showKey(keys.add(randomUUID(), key)) }, 201);
  });
  app.get('/firewalls', ({ env }) => list(env, 'firewall_groups', groups.all().map(showGroup)));
  app.post('/firewalls', (c) => {
    const { description } = checked(z.strictObject({ description: z.string() }), c.env.body, invalid);
    return c.json({ firewall_group: showGroup(groups.add(randomUUID(), { description, rules: [] })) }, 201);
  });
  app.post('/firewalls/:id/rules', (c) => {
    const { rules } = groups.get(c.req.param('id'));
    const rule = checked(ruleSchema, c.env.body, invalid);
    if (rules.some((other) => JSON.stringify(other) === JSON.stringify(rule)))
      invalid('This rule is already defined.');
    return c.json({ firewall_rule: { id: rules.push(rule), action: 'accept', ...rule } }, 201);
  });
  for (const [path, table] of [
    ['/ssh-keys', keys],
    ['/firewalls', groups],
  ] as const) {
    app.delete(`${path}/:id`, (c) => {
      table.delete(table.get(c.req.param('id')).id);
      return c.body(null, 204);
    });
  }
  app.get('/instances', ({ env }) => {
    const { tag, cursor } = env.query;
    if (!cursor) world.look();
    return list(
      env,
      'instances',
      instances
        .all()
        .filter(({ asked }) => !tag || asked.tags.includes(tag))
        .map(showInstance),
    );
  });
  app.post('/instances', ({ env }) => createInstance(env.body));
  app.get('/instances/:id', (c) => {
    world.look();
    return c.json({ instance: showInstance(instances.get(c.req.param('id'))) });
  });
  app.get('/instances/:id/user-data', (c) =>
    c.json({ user_data: { data: instances.get(c.req.param('id')).asked.user_data ?? '' } }),
  );
  app.delete('/instances/:id', (c) => {
    const instance = instances.get(c.req.param('id'));
    if (instance.isLocked) {
      // A client that backs off lets time pass too.
      world.look();
      return error(500, 'Unable to destroy server: Unable to remove VM: Server is currently locked');
    }
    instance.isLocked = true;
    instance.host?.stop();
    world.after(1, () => instances.delete(instance.id));
    return c.body(null, 204);
  });

  return {
    env: { VULTR_API_KEY: token, VULTR_API_ENDPOINT: world.origin },
    existing: { subnet: vpc, securityGroup: groups.all()[0]?.id },
    refuse: (kind) => refusal(kind, token),
    answer: (request, call) =>
      bearerOf(request) === token ? app.fetch(request, call) : refusal('bad-credentials', bearerOf(request)),
  };
}
