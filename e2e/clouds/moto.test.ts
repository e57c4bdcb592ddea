// moto is somebody else's reading of EC2, and so can catch what our adapter and our fake get wrong alike.
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  CLOUDS,
  USER_DATA,
  connectFirst,
  create,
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
  'the AWS adapter creates, reads back, finds and removes on moto',
  { timeout: 180_000 },
  async (context) => {
    skipUnless(MOTO, 'FIRSTBOOT_MOTO does not name moto_server.', context);
    emptyHome();
    const origin = await startMoto(MOTO);
    // Without an endpoint of its own, the price list, which moto lacks, is not asked.
    setEnv({ AWS_ENDPOINT_URL_EC2: origin, AWS_ENDPOINT_URL_STS: origin });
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
  },
);
