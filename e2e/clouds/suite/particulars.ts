// What only one of the clouds has.
import { expect, test } from 'vitest';
import { placementSchema } from '../../../app/contract/clouds.ts';
import { ec2Error } from '../fake/aws-protocol.ts';
import type { FakeId } from '../fakes.ts';
import {
  CLOUDS,
  USER_DATA,
  create,
  failureOf,
  isOfApi,
  makesInstance,
  removeAll,
  rig,
  untilAddressed,
} from '../rig.ts';

function aws() {
  test("lets an image's further volumes go with the instance, and resizes only the root", async () => {
    const { api, order, ours } = await rig('aws');
    const placed = await order({ image: 'ami-00000000000000008', diskGb: 50 });
    const { request, id } = await create(api, placed);
    const volumes = () => ours().filter(({ kind }) => kind === 'volume');
    expect(volumes()).toHaveLength(2);
    expect(request.body).toHaveProperty('BlockDeviceMappings', [
      { DeviceName: '/dev/xvda', Ebs: { DeleteOnTermination: true, VolumeSize: 50 } },
      { DeviceName: '/dev/sdf', Ebs: { DeleteOnTermination: true } },
    ]);

    await api.remove({ ...placed, kind: 'instance', id });
    await expect.poll(() => api.inspect(placed), { interval: 1 }).toBeNull();
    expect(volumes()).toEqual([]);
  });

  test('waits for EC2 to learn of what it has just made', async () => {
    const { api, fake, order } = await rig('aws');
    const lagging = new Set(['AuthorizeSecurityGroupIngress', 'RunInstances']);
    fake.intercept = async ({ action }, proceed) =>
      lagging.delete(action)
        ? ec2Error('InvalidGroup.NotFound', 'The security group does not exist')
        : proceed();
    await create(api, await order());
    expect(lagging.size).toBe(0);
    expect(fake.guests().map((guest) => guest.admits(fake.sshPort, '203.0.113.9'))).toEqual([true]);
  });

  test('passes on that user-data is too large', async () => {
    const { api, order } = await rig('aws');
    const error = await failureOf(
      create(api, await order({}, { wire: Buffer.alloc(16_385).toString('base64') })),
    );
    expect(error).toMatchObject({
      code: 'cloud-refused',
      isRefusal: true,
      message: expect.stringContaining('16384'),
    });
  });
}

function digitalocean() {
  test('gives up at once when the hourly limit is spent', async () => {
    const { api, fake } = await rig('digitalocean');
    const headers = {
      'ratelimit-remaining': '0',
      'ratelimit-reset': String(Math.round(Date.now() / 1000) + 1800),
    };
    fake.intercept = async (call) =>
      new Response(fake.refuse('rate-limited', call).body, {
        status: 429,
        headers: { ...headers, 'content-type': 'application/json' },
      });
    expect((await failureOf(api.identify())).code).toBe('rate-limited');
    expect(fake.calls).toHaveLength(1);
  });
}

function vultr() {
  test("shows the provider's own status, and leaves the root password behind", async () => {
    const { api, fake, order } = await rig('vultr');
    const placed = await order();
    await create(api, placed);
    const view = await untilAddressed(api, placed);
    expect(view.state).toBe('active, installingbooting');
    const password = fake.secrets.at(-1) ?? '';
    expect(JSON.stringify(fake.calls.at(-1)?.reply)).toContain(password);
    expect(JSON.stringify([view, await api.find(placed)])).not.toContain(password);
  });

  test('gives the key to the limited user', async () => {
    const { api, fake, order } = await rig('vultr');
    await create(api, await order({}, { user: 'linuxuser' }));
    expect(fake.guests()).toMatchObject([{ user: 'linuxuser' }]);
  });

  test.each([
    { isPrivate: true },
    { securityGroups: ['a', 'b'] },
    { securityGroups: ['a'], openPorts: [80] },
  ])('refuses %j', (choices) =>
    expect(() => CLOUDS.vultr.check?.(placementSchema.parse(choices))).toThrow(/Vultr/),
  );
}

function ionos() {
  test.each([
    ['basic-cube-s', { type: 'CUBE' }],
    ['2c-4g', { type: 'ENTERPRISE', cores: 2, ram: 4096 }],
  ])('puts the user-data on the volume of a %s, and leaves no volume', async (size, properties) => {
    const { api, fake, order, ours } = await rig('ionos');
    const placed = await order({ size });
    await create(api, placed);
    expect(fake.calls.find(makesInstance)?.body).toMatchObject({ properties });
    expect(fake.guests()).toMatchObject([{ userData: USER_DATA }]);
    await removeAll(api, placed);
    expect(ours()).toEqual([]);
  });

  test('refuses a disk size for a Cube', () => {
    expect(() => CLOUDS.ionos.check?.(placementSchema.parse({ diskGb: 40 }))).toThrow(/Cube/);
  });

  test('keeps a data centre into which the user has put something', async () => {
    const { api, fake, order, ours } = await rig('ionos');
    const placed = await order({ size: '2c-4g' });
    const { made } = await create(api, placed);
    await fetch(`${fake.env['IONOS_API_URL']}/cloudapi/v6/datacenters/${made['data-centre']}/lans`, {
      method: 'POST',
      headers: { authorization: `Bearer ${fake.env['IONOS_TOKEN']}`, 'content-type': 'application/json' },
      body: JSON.stringify({ properties: { name: 'databases' } }),
    });
    await removeAll(api, placed);

    expect(await api.find(placed)).toMatchObject([
      { kind: 'data-centre', keptBecause: expect.stringContaining('"databases"') },
    ]);
    expect(ours().map(({ kind }) => kind)).toEqual(['data-centre', 'lan', 'lan']);
  });

  test('reports a request that fails after it was accepted', async () => {
    const { api, fake, order } = await rig('ionos');
    const metadata = { status: 'FAILED', message: 'There are not enough resources in this location.' };
    fake.intercept = async ({ path }, proceed) =>
      path.endsWith('/status') ? Response.json({ metadata }) : proceed();
    expect((await failureOf(create(api, await order()))).code).toBe('no-capacity');
  });
}

function google() {
  test('does not call a create refused if its token runs out while it waits for the operation', async () => {
    const { api, fake, order } = await rig('google');
    fake.intercept = async (call, proceed) => {
      if (isOfApi(call)) return proceed();
      if (fake.guests().length > 0) return fake.refuse('bad-credentials', call);
      return Response.json({ ...(await (await proceed()).json()), expires_in: 1 });
    };
    const error = await failureOf(create(api, await order()));
    expect(fake.guests()).toHaveLength(1);
    expect(error).toMatchObject({ code: 'bad-credentials', isRefusal: false });
  });

  test('sends a startup script on its own, and reads it back', async () => {
    const { api, fake, order } = await rig('google');
    const startupScript = '#!/bin/sh\necho ✓\n';
    const placed = await order({ image: 'debian-13' }, { wire: null, startupScript });
    const { id } = await create(api, placed);

    expect(fake.guests()[0]?.files?.map(({ content }) => content)).toContain(startupScript);
    expect(await api.readBack?.(placed, id)).toEqual({
      'user-data': Buffer.alloc(0),
      'startup-script': Buffer.from(startupScript),
    });
  });

  test.each([
    [900, { maxRunDuration: { seconds: '900' }, instanceTerminationAction: 'DELETE' }],
    [null, undefined],
  ])('leaves a time to live of %s to Google', async (ttlSeconds, scheduling) => {
    const { api, fake, order } = await rig('google');
    await create(api, await order({ ttlSeconds }));
    expect(Reflect.get(fake.calls.find(makesInstance)?.body ?? {}, 'scheduling')).toEqual(scheduling);
  });
}

export const PARTICULAR_TESTS: Record<FakeId, () => void> = { aws, digitalocean, vultr, ionos, google };
