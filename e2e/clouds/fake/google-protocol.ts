// How Google signs in, complains, filters and pages, and what it accepts.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, pageAt } from './world.ts';
import type { Call, World } from './world.ts';

const name = z.string().regex(/^[a-z](?:[a-z\d-]{0,61}[a-z\d])?$/);
const labels = z
  .record(z.string().regex(/^[a-z][\w-]{0,62}$/), z.string().regex(/^[a-z\d_-]{0,63}$/))
  .default({});
const int64 = z.string().regex(/^\d+$/);
const traffic = z
  .array(z.strictObject({ IPProtocol: z.string(), ports: z.array(z.string()).optional() }))
  .optional();

export const firewallSchema = z
  .strictObject({
    name,
    description: z.string().optional(),
    network: z.string(),
    direction: z.literal('INGRESS').default('INGRESS'),
    priority: z.int().min(0).max(65_535).default(1000),
    targetTags: z.array(name).optional(),
    sourceRanges: z.array(z.cidrv4()),
    allowed: traffic,
    denied: traffic,
  })
  .refine(({ allowed, denied }) => !allowed !== !denied, 'A rule either allows or denies.');

export const instanceSchema = z.strictObject({
  name,
  machineType: z.string(),
  labels,
  tags: z.strictObject({ items: z.array(name) }).default({ items: [] }),
  metadata: z
    .strictObject({
      items: z.array(z.strictObject({ key: z.string().regex(/^[\w-]{1,128}$/), value: z.string() })),
    })
    .default({ items: [] }),
  disks: z.tuple([
    z.strictObject({
      boot: z.literal(true),
      autoDelete: z.boolean().default(false),
      initializeParams: z.strictObject({ sourceImage: z.string(), labels, diskSizeGb: int64.default('10') }),
    }),
  ]),
  networkInterfaces: z.tuple([
    z.strictObject({
      network: z.string().optional(),
      subnetwork: z.string().optional(),
      accessConfigs: z
        .array(z.strictObject({ type: z.literal('ONE_TO_ONE_NAT'), name: z.string() }))
        .optional(),
    }),
  ]),
  serviceAccounts: z.array(z.strictObject({ email: z.email(), scopes: z.array(z.url()) })).optional(),
  scheduling: z
    .strictObject({
      maxRunDuration: z.strictObject({ seconds: int64.refine((seconds) => Number(seconds) >= 30) }),
      instanceTerminationAction: z.enum(['DELETE', 'STOP']),
    })
    .optional(),
});

export const templateSchema = z.strictObject({
  name,
  description: z.string().optional(),
  properties: instanceSchema
    .omit({ name: true })
    .extend({ machineType: name, canIpForward: z.boolean().optional() }),
});

export const groupSchema = z.strictObject({
  name,
  description: z.string().optional(),
  baseInstanceName: name.max(58),
  instanceTemplate: z.string(),
  targetSize: z.int().min(0),
  updatePolicy: z.strictObject({ type: z.literal('OPPORTUNISTIC') }).optional(),
  // The fake's groups always recreate a member from the current template, as Google's do only with this.
  instanceLifecyclePolicy: z.strictObject({ forceUpdateOnRepair: z.literal('YES') }),
  listManagedInstancesResults: z.literal('PAGINATED').optional(),
});

export const imageSchema = z.strictObject({ name, sourceDisk: z.string() });

export function taken(id: string): never {
  return fail(409, 'alreadyExists', `The resource '${id}' already exists`);
}

export function inUse(id: string, user: string): never {
  return fail(
    400,
    'resourceInUseByAnotherResource',
    `The resource '${id}' is already being used by '${user}'`,
  );
}

export function error(code: number, reason: string, message: string) {
  return Response.json(
    { error: { code, message, errors: [{ message, domain: 'global', reason }] } },
    { status: code },
  );
}

export function fail(code: number, reason: string, message: string): never {
  throw new Refusal(error(code, reason, message));
}

export function invalid(message: string): never {
  return fail(400, 'invalid', message);
}

export function missing(what = ''): never {
  return fail(404, 'notFound', `The resource '${what}' was not found`);
}

/** One comparison: `a.b = "c"`, `a.b != c`, `a.b:*` or `name eq PATTERN`. */
function passes(item: object, filter: string) {
  const pattern = /^name eq (\S+)$/.exec(filter)?.[1];
  if (pattern) return new RegExp(`^(?:${pattern})$`).test(Reflect.get(item, 'name'));
  const [, path = '', test, wanted] =
    /^([\w.-]+) ?(=|!=|:) ?"?([\w*-]+)"?$/.exec(filter) ??
    invalid(`Invalid list filter expression '${filter}'.`);
  const value = path.split('.').reduce<unknown>((inner, key) => inner && Reflect.get(inner, key), item);
  if (test === ':' && wanted === '*') return value !== undefined;
  return (value === wanted) === (test !== '!=');
}

export function page<Item extends object>({ query: { filter, pageToken, fields } }: Call, all: Item[]) {
  const wanted = all.filter((item) => !filter || passes(item, filter));
  const { items, next } = pageAt(wanted, pageToken, () => invalid('Invalid value for field pageToken.'));
  const kept = /items\((.*)\)/.exec(fields ?? '')?.[1]?.split(',');
  const shown = items.map((item) =>
    kept ? (Object.fromEntries(Object.entries(item).filter(([key]) => kept.includes(key))) as Item) : item,
  );
  return {
    // An empty list has no `items` at all.
    items: shown.length > 0 ? shown : undefined,
    nextPageToken: (fields?.includes('nextPageToken') ?? true) ? next : undefined,
  };
}

/** A user's application default credentials, whose file names the fake as the place to get tokens. */
export function oauth(world: World) {
  const secrets = { client_secret: world.plant('GOCSPX-'), refresh_token: world.plant('1//') };
  const token = world.plant('ya29.');
  const folder = mkdtempSync(join(tmpdir(), 'firstboot-fake-google-'));
  const file = join(folder, 'credentials.json');
  const content = {
    type: 'authorized_user',
    client_id: 'demo',
    token_uri: `${world.origin}/token`,
    ...secrets,
  };
  writeFileSync(file, JSON.stringify(content), { mode: 0o600 });
  const refuse = (given = secrets.refresh_token) =>
    Response.json(
      { error: 'invalid_grant', error_description: `Token ${given} has been revoked.` },
      { status: 400 },
    );
  return {
    file,
    token,
    refuse,
    grant: ({ body }: Call) => {
      const { client_secret, refresh_token } = body as Record<string, string>;
      if (client_secret !== secrets.client_secret || refresh_token !== secrets.refresh_token)
        return refuse(refresh_token);
      return Response.json({ access_token: token, expires_in: 3599, token_type: 'Bearer' });
    },
    close: () => rmSync(folder, { recursive: true, force: true }),
  };
}
