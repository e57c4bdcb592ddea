// moto is somebody else's reading of EC2, and so can catch what our adapter and our fake get wrong alike.
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeMark } from '../../app/cloud/mark.ts';
import {
  CLOUDS,
  USER_DATA,
  connectFirst,
  create,
  createGroup,
  groupsOf,
  hasMembers,
  untilGroup,
  emptyHome,
  orderFor,
  setEnv,
  untilAddressed,
} from './rig.ts';
import { skipUnless } from './skip.ts';

const MOTO = process.env['FIRSTBOOT_MOTO'];

/** Gives its origin. */
async function startMoto(program: string) {
  const server = execa(program, ['--host', '127.0.0.1', '--port', '0'], {
    reject: false,
    all: true,
    buffer: false,
  });
  let output = '';
  server.all.on('data', (chunk) => (output += chunk));
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const origin = () =>
    /http:\/\/127\.0\.0\.1:[1-9]\d*/.exec(output)?.[0] ?? expect.fail(`moto did not start: ${output}`);
  return vi.waitFor(origin, { timeout: 60_000 });
}

test(
  'the AWS adapter creates, reads back, finds and removes an instance and a group on moto',
  { timeout: 180_000 },
  async (context) => {
    skipUnless(MOTO, 'FIRSTBOOT_MOTO does not name moto_server.', context);
    emptyHome();
    const origin = await startMoto(MOTO);
    // Without an endpoint of its own, the price list, which moto lacks, is not asked.
    setEnv({
      AWS_ENDPOINT_URL_EC2: origin,
      AWS_ENDPOINT_URL_STS: origin,
      AWS_ENDPOINT_URL_AUTO_SCALING: origin,
    });
    setEnv({ AWS_ACCESS_KEY_ID: 'testing', AWS_SECRET_ACCESS_KEY: 'testing', AWS_REGION: 'us-east-1' });
    const { api } = await connectFirst(CLOUDS.aws);
    // It loads a service at the first request for it.
    api.pace.requestMs = 60_000;
    expect((await api.identify()).scope).toBe('123456789012');
    expect(await api.regions()).toContainEqual({ id: 'us-east-1', label: 'us-east-1' });

    const payload = gzipSync(USER_DATA);
    const more = {
      wire: payload.toString('base64'),
      publicKey: ssh2.utils.generateKeyPairSync('ed25519').public,
    };
    const order = await orderFor(
      CLOUDS.aws,
      api,
      { size: 't3.micro', sshFrom: ['203.0.113.0/24'], diskGb: 30 },
      more,
    );
    const { id, made } = await create(api, order);

    expect(await untilAddressed(api, order)).toMatchObject({ id, state: 'running' });
    const stored = (await api.readBack?.(order, id))?.['user-data'];
    expect(stored).toEqual(payload);
    const found = Object.fromEntries((await api.find(order)).map((resource) => [resource.kind, resource.id]));
    expect(found).toEqual({ ...made, volume: expect.stringMatching(/^vol-/) });
    for (const resource of await api.find(order)) await api.remove(resource);
    // moto accepts the id of a key pair to delete, as EC2 does, but then looks only for a name.
    expect((await api.find(order)).filter(({ kind }) => kind !== 'key')).toEqual([]);
    expect(await api.inspect(order)).toBeNull();

    const groups = groupsOf(api);
    const fleet = { ...order, mark: makeMark('00000000aa', null, 0) };
    const { view, maker } = await createGroup(api, fleet, 2);
    expect(view.members.map(({ templateId }) => templateId)).toEqual([view.templateId, view.templateId]);
    expect((await api.readBack?.(fleet, view.members[0]?.id ?? ''))?.['user-data']).toEqual(payload);
    // Before the update, because moto cannot launch from a later version that has user-data.
    await groups.resize(fleet.region, fleet.mark.text, 3);
    await groups.update(
      fleet,
      2,
      { wire: USER_DATA.toString('base64'), extraFields: {}, startupScript: null },
      maker,
    );
    const { templateId } = await untilGroup(api, fleet, hasMembers(3));
    expect(await groups.readTemplate(fleet.region, templateId)).toEqual({
      id: `${fleet.mark.text}:2`,
      carried: { 'user-data': USER_DATA },
    });
    const all = await api.find(fleet);
    // moto does not give a member's disks the template's tags.
    expect([...new Set(all.map(({ kind }) => kind))]).toEqual([
      'group',
      'instance',
      'template',
      'firewall',
      'key',
    ]);
    for (const resource of all) await api.remove(resource);
    expect((await api.find(fleet)).filter(({ kind }) => kind !== 'key')).toEqual([]);
  },
);
