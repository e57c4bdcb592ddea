// What stands between a user and a bill. No guest boots here.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Desk } from '../../support/cli.ts';
import { codesOf } from '../../support/running-cli.ts';
import { ledgerOf, makesInstance, ours, pointAt } from '../desk.ts';
import { FAKE_IDS } from '../fakes.ts';
import { HELLO, onCloud } from './on-cloud.ts';

const IDLE = { boots: false };

test.concurrent('DigitalOcean is not asked anything about user-data that is empty, broken or not agreed to', async (context) => {
  const { desk, fake, where, launch } = await onCloud(context, 'digitalocean', IDLE);
  desk.write('rendered.tftpl', '${setup}\n');
  desk.write('tabs.yaml', '#cloud-config\nruncmd:\n\t- ls\n');
  const refusals = await Promise.all([
    launch('rendered.tftpl', '--var=setup='),
    launch('tabs.yaml'),
    desk.json(['launch', 'user-data', ...where]),
    launch('user-data', '--offline'),
    launch('user-data', '--role=admin'),
    launch('user-data', '--ttl=2'),
    launch('user-data', '--ssh-from=everywhere'),
    desk.json(['launch', 'user-data', '--region=fra1']),
  ]);
  expect(refusals.map(({ json, exitCode }) => `${exitCode} ${json.error.code}`)).toEqual([
    '65 empty-user-data',
    '65 lint-errors',
    '64 needs-consent',
    '64 unsupported-choice',
    '64 unsupported-choice',
    '64 usage',
    '64 usage',
    '64 unsupported-choice',
  ]);
  expect(fake.calls).toEqual([]);
});

test.concurrent.for(FAKE_IDS)(
  '%s: a dry run shows the request that a launch sends, and makes nothing',
  async (id, context) => {
    const { desk, fake, where, launch } = await onCloud(context, id, IDLE);
    const { request } = (await desk.json(['launch', 'user-data', ...where, '--dry-run'])).json;
    expect(fake.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
    expect(fake.secrets.filter((secret) => JSON.stringify(request).includes(secret))).toEqual([]);

    const { json } = await launch('user-data');
    const sent = fake.calls.find(makesInstance);
    const value = id === 'digitalocean' || id === 'google' ? HELLO : Buffer.from(HELLO).toString('base64');
    for (const body of [request.body, sent?.body]) {
      expect(JSON.stringify(body)).toContain(JSON.stringify(value));
      expect(JSON.stringify(body)).toMatch(/firstboot-[\da-f]{10}-until-\d{8}t\d{6}z/);
    }
    const hours = (Date.parse(json.order.expiresAt) - Date.now()) / 3_600_000;
    expect(hours).toBeCloseTo(2, 1);

    // With all three named, it needs neither the account nor the API.
    const stranger = new Desk();
    context.onTestFinished(() => stranger.remove());
    pointAt(stranger);
    const { region, size } = json.order;
    const flags = [
      `--provider=${id}`,
      `--region=${region}`,
      `--size=${size}`,
      `--image=${json.image}`,
      '--dry-run',
    ];
    const offline = await stranger.json(['launch', '-', ...flags], { input: HELLO });
    expect(offline.json.request).toMatchObject({ method: 'POST', url: expect.stringMatching(/^https:/) });
    expect(JSON.stringify(offline.json.request.body)).toContain(JSON.stringify(value));
  },
);

test.concurrent('a refused create says what to do, and its groundwork is removed', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'vultr', IDLE);
  for (const [kind, advice] of [
    ['quota', 'ask the provider to raise it'],
    ['no-capacity', 'another size or region'],
  ] as const) {
    fake.intercept = async (call, proceed) => (makesInstance(call) ? fake.refuse(kind, call) : proceed());
    const { json, exitCode } = await launch('user-data', '--ssh-from=192.0.2.0/24');
    expect([exitCode, json.error.code]).toEqual([69, kind]);
    expect(json.error.message).toContain(advice);
    expect([...ours(fake), ...ledgerOf(desk)]).toEqual([]);
  }
});

test.concurrent('a destroy with the credentials of another account forgets nothing', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'digitalocean', IDLE);
  const other = await onCloud(context, 'digitalocean', IDLE);
  const { id } = (await launch('user-data')).json;
  other.fake.intercept = async ({ path }, proceed) =>
    path.endsWith('/account')
      ? Response.json({ account: { uuid: 'another', email: 'another@example.com' } })
      : proceed();

  const elsewhere = await desk.json(['destroy', id], { env: other.fake.env });
  expect(elsewhere.json.error.code).toBe('launched-elsewhere');
  expect((await desk.json(['list'])).json.runs).toMatchObject([
    { id, exists: true, costSoFar: expect.any(Number) },
  ]);

  desk.write(`data/ledger/${id}.json`, '{"version":1,"id"');
  expect((await desk.json(['destroy', id], { env: other.fake.env })).json.error.code).toBe(
    'launched-elsewhere',
  );
  expect((await desk.json(['destroy', id])).json.destroyed).toEqual([id]);
  expect(ours(fake)).toEqual([]);
});

test.concurrent('a time to live that ends during the watch is warned of, and destroys the instance', async (context) => {
  const { fake, launch } = await onCloud(context, 'digitalocean', IDLE);
  const { json } = await launch('user-data', '--ttl=3s', '--timeout=60');
  expect(json).toMatchObject({ verdict: 'unreachable', destroyed: true });
  expect(codesOf(json.notes)).toEqual(expect.arrayContaining(['ttl-ending', 'ttl-ended']));
  expect(ours(fake)).toEqual([]);
});

test.concurrent('an instance that gets no address is unreachable for that reason', async (context) => {
  const { fake, launch } = await onCloud(context, 'vultr', IDLE);
  fake.quirks.addressAfterPolls = Infinity;
  expect((await launch('user-data')).json).toMatchObject({
    verdict: 'unreachable',
    host: null,
    causes: [{ code: 'no-address' }],
  });
});

test.concurrent('a sweep from another machine finds by tags what has expired, and asks first', async (context) => {
  const { fake, launch } = await onCloud(context, 'aws', IDLE);
  const [brief, lasting] = await Promise.all([
    launch('user-data', '--ttl=6s'),
    launch('user-data', '--ttl=none'),
  ]);
  const stranger = new Desk();
  context.onTestFinished(() => stranger.remove());
  pointAt(stranger, fake);
  await sleep(Math.max(0, Date.parse(brief.json.order.expiresAt) - Date.now()));

  expect((await stranger.json(['sweep'])).json.error.code).toBe('needs-consent');
  expect(fake.guests()).toHaveLength(2);
  expect((await stranger.json(['sweep', '--yes'])).json.destroyed).toEqual([brief.json.id]);
  expect(fake.guests()).toHaveLength(1);
  expect((await stranger.json(['sweep', '--yes', '--all'])).json.destroyed).toEqual([lasting.json.id]);
  expect(ours(fake)).toEqual([]);
});

test.concurrent('a preset launches with its choices, and the catalogue is fetched once', async (context) => {
  const { desk, fake, where } = await onCloud(context, 'digitalocean', IDLE);
  const echo = createServer((_request, response) => response.end('198.51.100.7\n'));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  context.onTestFinished(() => void echo.close());
  desk.env['FIRSTBOOT_ADDRESS_URL'] = `http://127.0.0.1:${(echo.address() as AddressInfo).port}/`;

  const { sizes, defaults } = (await desk.json(['catalog', 'sizes', '--provider=digitalocean'])).json;
  const size = sizes.at(-1).id;
  expect(size).not.toBe(defaults.size);
  expect((await desk.json(['catalog', 'sizes', size, '--provider=digitalocean'])).json.sizes).toMatchObject([
    { id: size },
  ]);
  await desk.json(['presets', 'save', 'big', ...where, `--size=${size}`, '--ttl=1h30m', '--ssh-from=me']);
  expect((await desk.json(['presets'])).json.presets).toMatchObject([
    { name: 'big', size, ttlSeconds: 5400 },
  ]);

  const launch = ['launch', 'user-data', '--preset=big', '--timeout=0.1'];
  expect((await desk.json([...launch, '--yes'])).json.order.size).toBe(size);
  expect(JSON.stringify(fake.calls.find(({ action }) => action === 'POST /v2/firewalls')?.body)).toContain(
    '198.51.100.7/32',
  );
  expect(fake.calls.filter(({ path, query }) => path.endsWith('/sizes') && !query['page'])).toHaveLength(1);
  // Agreement at a terminal does not carry over to a script.
  expect((await desk.json(launch)).json.error.code).toBe('needs-consent');
  expect((await desk.json([...launch, '--yes', `--size=${size}x`])).json.error.message).toContain(
    `Did you mean "${size}"?`,
  );
});

test.concurrent('an instance that has lost its mark is neither destroyed nor forgotten', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'vultr', IDLE);
  const { id } = (await launch('user-data')).json;
  fake.intercept = async ({ action }, proceed) =>
    action === 'GET /v2/instances' ? Response.json({ instances: [] }) : proceed();
  expect((await desk.json(['destroy', id])).json.error.code).toBe('mark-removed');
  expect([fake.guests().length, ledgerOf(desk).length]).toEqual([1, 1]);
});

test.concurrent('a data folder that takes no more writes leaves nothing billing', async (context) => {
  const { desk, fake, launch, startLaunch } = await onCloud(context, 'aws', IDLE);
  const { id } = (await launch('user-data')).json;
  const cli = startLaunch('user-data', '--rm', '--timeout=60');
  await cli.says('Waiting for SSH');
  // With a file in its place, neither an event nor a lock can be written, even by root.
  rmSync(join(desk.dataFolder, 'runs'), { recursive: true });
  desk.write('data/runs', '');
  cli.signal('SIGINT');
  await cli.result();
  expect(fake.guests()).toHaveLength(1);

  expect((await desk.json(['destroy', id])).json.destroyed).toEqual([id]);
  expect([ours(fake), ledgerOf(desk)]).toEqual([[], []]);
});
