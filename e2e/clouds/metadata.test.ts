// Each SDK is told that its metadata service is a trap on loopback, so a guard that fails reaches nothing else.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import type { Credentials } from '../../main/cloud/cloud.ts';
import type { FakeId } from './fakes.ts';
import { CLOUDS, failureOf, rig, setEnv } from './rig.ts';

async function trapped(id: FakeId) {
  const { fake, write } = await rig(id);
  const trap = createServer((_request, response) => response.writeHead(404).end());
  let connections = 0;
  await once(trap.on('connection', () => (connections += 1)).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => trap.close().closeAllConnections());
  const host = `127.0.0.1:${(trap.address() as AddressInfo).port}`;
  setEnv({
    AWS_EC2_METADATA_SERVICE_ENDPOINT: `http://${host}`,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://${host}/credentials`,
    GCE_METADATA_HOST: host,
    // The adapters must not depend on the user to turn the look-ups off.
    AWS_EC2_METADATA_DISABLED: undefined,
    METADATA_SERVER_DETECTION: undefined,
  });
  return {
    fake,
    write,
    origin: `http://${host}`,
    connections: () => connections,
    identify: async (credentials: Credentials) => (await CLOUDS[id].connect(credentials)).identify(),
  };
}

test.each([
  ['Ec2InstanceMetadata', 'direct'],
  ['EcsContainer', 'direct'],
  ['Ec2InstanceMetadata', 'chained'],
])('an AWS profile whose credentials come from %s is refused (%s)', async (source, profile) => {
  const { fake, write, identify, connections } = await trapped('aws');
  const role = 'role_arn = arn:aws:iam::123456789012:role/Admin';
  write(
    '.aws/config',
    `[profile direct]\n${role}\ncredential_source = ${source}\n[profile chained]\n${role}\nsource_profile = direct\n`,
  );

  const error = await failureOf(identify({ profile }));
  expect(error).toMatchObject({
    code: 'bad-credentials',
    message: expect.stringContaining('never contacts a metadata address'),
  });
  expect([connections(), fake.calls]).toEqual([0, []]);
});

test('AWS does not look for a region, a defaults mode or missing credentials', async () => {
  const { fake, identify, connections } = await trapped('aws');
  setEnv({
    AWS_REGION: undefined,
    AWS_DEFAULTS_MODE: 'auto',
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  });

  expect(await CLOUDS.aws.findAccounts()).toEqual([]);
  expect((await failureOf(identify({ profile: 'absent' }))).code).toBe('bad-credentials');
  const keys = {
    accessKeyId: fake.env['AWS_ACCESS_KEY_ID'],
    secretAccessKey: fake.env['AWS_SECRET_ACCESS_KEY'],
  };
  expect((await identify(keys)).scope).toBe('123456789012');
  expect(connections()).toBe(0);
});

test("Google credentials that are exchanged for an AWS instance's are refused", async () => {
  const { write, origin, identify, connections } = await trapped('google');
  const file = write('federated.json', {
    type: 'external_account',
    audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/aws',
    subject_token_type: 'urn:ietf:params:aws:token-type:aws4_request',
    token_url: `${origin}/token`,
    credential_source: {
      environment_id: 'aws1',
      region_url: origin,
      url: origin,
      regional_cred_verification_url: origin,
    },
  });

  const error = await failureOf(identify({ file, project: 'demo-project' }));
  expect(error).toMatchObject({
    code: 'bad-credentials',
    message: expect.stringContaining('metadata service'),
  });
  expect(connections()).toBe(0);
});

test('Google does not look for a missing project or a missing file', async () => {
  const { fake, identify, connections } = await trapped('google');
  const file = fake.env['GOOGLE_APPLICATION_CREDENTIALS'];
  setEnv({ GOOGLE_CLOUD_PROJECT: undefined, GOOGLE_APPLICATION_CREDENTIALS: undefined });

  expect(await CLOUDS.google.findAccounts()).toEqual([]);
  expect((await failureOf(identify({ file }))).message).toContain('GOOGLE_CLOUD_PROJECT');
  expect((await failureOf(identify({ file: `${file}.gone`, project: 'demo-project' }))).message).toContain(
    'no file',
  );
  expect((await identify({ file, project: 'demo-project' })).scope).toBe('demo-project');
  expect(connections()).toBe(0);
});
