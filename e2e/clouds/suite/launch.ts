import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { Placement } from '../../../app/contract/clouds.ts';
import type { FakeCloud, FakeId } from '../fakes.ts';
import { CLOUDS, USER_DATA, create, makesInstance, removeAll, rig, untilAddressed } from '../rig.ts';

const STAND_IN = /^<.+>$/;

/** All the extras that the cloud's form offers. */
function extrasOf(id: FakeId, { existing }: FakeCloud): Partial<Placement> {
  const { extras } = CLOUDS[id].form;
  return {
    ...(extras.subnet && { subnet: existing.subnet }),
    ...(extras.securityGroups && { securityGroups: [existing.securityGroup ?? ''] }),
    ...(extras.role && { role: existing.role }),
    ...(extras.diskGb && { diskGb: 4321 }),
    ...(extras.isPrivate && { isPrivate: true }),
    ...(id === 'ionos' && { size: '2c-4g' }),
  };
}

function allowingForStandIns(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(allowingForStandIns);
  if (typeof value === 'string') return STAND_IN.test(value) ? expect.anything() : value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, allowingForStandIns(inner)]));
}

function leavesOf(value: unknown): string[] {
  return typeof value === 'object' && value ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

export function launchTests(id: FakeId) {
  const { form } = CLOUDS[id];

  test('delivers the user-data and the key, and gives no address before there is one', async () => {
    const { api, fake, order } = await rig(id);
    fake.quirks = { addressAfterPolls: 3 };
    const placed = await order();
    const instance = await create(api, placed);

    expect(await api.inspect(placed)).toMatchObject({ id: instance.id, publicAddress: null });
    const { publicAddress } = await untilAddressed(api, placed);
    expect(fake.guests()).toMatchObject([
      { address: publicAddress, userData: USER_DATA, user: placed.user, publicKeys: [placed.publicKey] },
    ]);
    expect(fake.guests()[0]?.admits(fake.sshPort, '203.0.113.9')).toBe(true);
    expect(fake.guests()[0]?.admits(80, '203.0.113.9')).toBe(form.isOpenByDefault);
  });

  test('opens SSH no wider than asked, and the other ports to all', async () => {
    const { api, fake, order } = await rig(id);
    await create(api, await order({ sshFrom: ['203.0.113.0/24', '198.51.100.7'], openPorts: [443] }));

    const sources = ['203.0.113.9', '198.51.100.7', '198.51.100.8'];
    const admitted = (port: number) => sources.filter((source) => fake.guests()[0]?.admits(port, source));
    expect(admitted(fake.sshPort)).toEqual(['203.0.113.9', '198.51.100.7']);
    expect(admitted(443)).toEqual(sources);
    expect(admitted(80)).toEqual([]);
  });

  test(`takes its extras (${Object.keys(form.extras).join(', ')}), and leaves what they name`, async () => {
    const { api, fake, order } = await rig(id);
    const before = fake.resources();
    const extras = extrasOf(id, fake);
    const placed = await order(extras);
    await create(api, placed);

    const view = await untilAddressed(api, placed, extras.isPrivate ? 'privateAddress' : 'publicAddress');
    const [guest] = fake.guests();
    expect(view).toMatchObject(
      extras.isPrivate
        ? { publicAddress: null, privateAddress: guest?.address }
        : { publicAddress: guest?.address },
    );
    expect(guest?.admits(fake.sshPort, '203.0.113.9')).toBe(true);
    const sent = leavesOf(fake.calls.find(makesInstance)?.body).map((leaf) => leaf.split('/').at(-1));
    const named = [extras.subnet, extras.securityGroups?.[0], extras.role, extras.diskGb].filter(Boolean);
    expect(sent).toEqual(expect.arrayContaining(named.map(String)));
    await removeAll(api, placed);
    expect(fake.resources()).toEqual(before);
  });

  if (form.extras.subnet) {
    test("makes its firewall in the network of the user's subnet", async () => {
      const { api, fake, order } = await rig(id);
      await create(api, await order({ subnet: fake.existing.subnet, sshFrom: ['203.0.113.9'] }));
      const admits = (source: string) => fake.guests()[0]?.admits(fake.sshPort, source);
      expect([admits('203.0.113.9'), admits('203.0.113.10')]).toEqual([true, false]);
    });
  }

  test.each(['defaults', 'a firewall', 'extras'])(
    'describes the request that it sends, with %s',
    async (kind) => {
      const { api, cloud, credentials, fake, order } = await rig(id);
      const firewall = kind === 'a firewall' ? { sshFrom: ['203.0.113.0/24'] } : {};
      const placed = await order(kind === 'extras' ? extrasOf(id, fake) : firewall);
      const described = cloud.describeCreate(placed, credentials);
      const { request, made } = await create(api, placed);

      const url = described.url.replace('{datacenterId}', made['data-centre'] ?? '');
      expect(request).toEqual(allowingForStandIns({ ...described, url }));
      const [call, ...more] = fake.calls.filter(makesInstance);
      expect(more).toEqual([]);
      expect([call?.method, call?.path]).toEqual([request.method, new URL(url).pathname]);
      // The SDK turns its input into a form, with other names and the same values.
      const asForm = [...leavesOf(request.body), 'RunInstances', '2016-11-15'].toSorted();
      expect(id === 'aws' ? leavesOf(call?.body).toSorted() : call?.body).toEqual(
        id === 'aws' ? asForm : request.body,
      );
      expect(cloud.carriedBy(described.body)['user-data']).toEqual(USER_DATA);
      for (const secret of fake.secrets) expect(JSON.stringify([described, request])).not.toContain(secret);
    },
  );

  if (id !== 'digitalocean') {
    test.each([
      ['kept', false],
      ['dropped', true],
    ])('reads back what the provider has %s', async (_what, dropsUserData) => {
      const { api, fake, order } = await rig(id);
      fake.quirks = { dropsUserData };
      const placed = await order();
      const instance = await create(api, placed);

      const expected = dropsUserData ? Buffer.alloc(0) : USER_DATA;
      expect((await api.readBack?.(placed, instance.id))?.['user-data']).toEqual(expected);
      expect(fake.guests()[0]?.userData).toEqual(expected);
    });
  }

  if (id === 'aws' || id === 'google') {
    test('carries gzip intact', async () => {
      const { api, fake, order } = await rig(id);
      const payload = gzipSync(USER_DATA);
      const extraFields: Record<string, string> = id === 'google' ? { 'user-data-encoding': 'base64' } : {};
      const placed = await order({}, { wire: payload.toString('base64'), extraFields });
      const instance = await create(api, placed);

      expect(fake.guests()[0]?.userData).toEqual(payload);
      expect((await api.readBack?.(placed, instance.id))?.['user-data']).toEqual(payload);
    });
  }

  test(form.hasConsole ? 'reads the console' : 'offers no console', async () => {
    const { api, fake, order } = await rig(id);
    const placed = await order();
    const instance = await create(api, placed);

    const shown = await api.readConsole?.(placed, instance.id);
    expect(shown).toEqual(
      form.hasConsole ? Buffer.from(`${fake.guests()[0]?.container} is not booted ✓\n`) : undefined,
    );
  });
}
