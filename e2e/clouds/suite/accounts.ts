import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configFolder } from '../../../main/cloud/cli-files.ts';
import { SSO_TOKEN_PREFIX } from '../fake/aws.ts';
import type { FakeCloud, FakeId } from '../fakes.ts';
import { CLOUDS, emptyHome, failureOf, rig, setEnv } from '../rig.ts';

type Write = ReturnType<typeof emptyHome>;

const SECRET_VARIABLES = {
  aws: 'AWS_SECRET_ACCESS_KEY',
  digitalocean: 'DIGITALOCEAN_ACCESS_TOKEN',
  vultr: 'VULTR_API_KEY',
  ionos: 'IONOS_TOKEN',
  google: 'GOOGLE_APPLICATION_CREDENTIALS',
};

function ini(sections: Record<string, Record<string, string | undefined>>) {
  return Object.entries(sections)
    .flatMap(([name, settings]) => [`[${name}]`, ...Object.entries(settings).map((pair) => pair.join(' = '))])
    .join('\n');
}

function writeAwsFiles(write: Write, { env, secrets }: FakeCloud, expiresAt: Date) {
  const keys = {
    aws_access_key_id: env['AWS_ACCESS_KEY_ID'],
    aws_secret_access_key: env['AWS_SECRET_ACCESS_KEY'],
  };
  write('.aws/credentials', ini({ default: keys, stale: { ...keys, aws_secret_access_key: 'revoked' } }));
  write(
    '.aws/config',
    ini({
      'profile only-settings': { region: 'us-west-2' },
      'profile sso': { sso_session: 'work', sso_account_id: '123456789012', sso_role_name: 'Admin' },
      'sso-session work': { sso_region: 'eu-central-1', sso_start_url: 'https://sso.example.com/start' },
      'profile role': { role_arn: 'arn:aws:iam::123456789012:role/Admin', source_profile: 'default' },
    }),
  );
  const accessToken = secrets.find((secret) => secret.startsWith(SSO_TOKEN_PREFIX));
  write(`.aws/sso/cache/${createHash('sha1').update('work').digest('hex')}.json`, { accessToken, expiresAt });
}

/** Each writes what the provider's own CLI would, and says which of the accounts in it work. The current one is first. */
const CLI_FILES: Record<FakeId, (write: Write, secret: string, fake: FakeCloud) => Record<string, boolean>> =
  {
    aws: (write, _secret, fake) => {
      writeAwsFiles(write, fake, new Date(Date.now() + 3_600_000));
      setEnv({ AWS_PROFILE: 'sso' });
      return { 'profile:sso': true, 'profile:role': true, 'profile:default': true, 'profile:stale': false };
    },
    digitalocean: (write, secret) => {
      const settings = {
        'access-token': 'revoked',
        context: 'work',
        'auth-contexts': { old: 'revoked', work: secret },
      };
      write(join(configFolder(), 'doctl/config.yaml'), stringify(settings));
      return { 'doctl:work': true, 'doctl:old': false, 'doctl:default': false };
    },
    vultr: (write, secret) => {
      write('.vultr-cli.yaml', stringify({ 'api-key': secret }));
      return { 'vultr-cli': true };
    },
    ionos: (write, secret) => {
      const profiles = [
        { name: 'old', credentials: { token: 'revoked' } },
        { name: 'work', credentials: { token: secret } },
        { name: 'basic', credentials: { username: 'owner@example.com', password: secret } },
      ];
      write(
        join(configFolder(), 'ionosctl/config.yaml'),
        stringify({ version: 1, currentProfile: 'work', profiles }),
      );
      return { 'ionosctl:work': true, 'ionosctl:old': false, 'ionosctl:basic': true };
    },
    google: (write, file, { env }) => {
      write('.config/gcloud/application_default_credentials.json', readFileSync(file, 'utf8'));
      write('.config/gcloud/active_config', 'work\n');
      write(
        '.config/gcloud/configurations/config_work',
        ini({ core: { project: env['GOOGLE_CLOUD_PROJECT'] } }),
      );
      setEnv({ GOOGLE_CLOUD_PROJECT: undefined });
      return { gcloud: true };
    },
  };

export function accountTests(id: FakeId) {
  const cloud = CLOUDS[id];
  const variable = SECRET_VARIABLES[id];

  test('finds no account where there is none', async () => {
    emptyHome();
    expect(await cloud.findAccounts()).toEqual([]);
  });

  test('finds the account in the environment, without a request', async () => {
    const { fake } = await rig(id);
    expect(await cloud.findAccounts()).toMatchObject([{ name: 'env' }]);
    expect(fake.calls).toEqual([]);
  });

  test("finds the accounts of the provider's own CLI, and signs in with each", async () => {
    const { fake, write } = await rig(id);
    const expected = CLI_FILES[id](write, fake.env[variable] ?? '', fake);
    setEnv({ [variable]: undefined, AWS_ACCESS_KEY_ID: undefined });

    const outcomes = [];
    for (const { name, credentials } of await cloud.findAccounts()) {
      const identified = (await cloud.connect(credentials)).identify();
      outcomes.push([name, await identified.then(() => 'works').catch((error) => error.code)]);
    }
    expect(outcomes).toEqual(
      Object.entries(expected).map(([name, works]) => [name, works ? 'works' : 'bad-credentials']),
    );
  });

  test('is refused with a wrong secret, and does not repeat it', async () => {
    const { credentials, write } = await rig(id);
    const wrong = 'wrong-0123456789abcdef';
    const file = credentials['file'] && {
      ...JSON.parse(readFileSync(credentials['file'], 'utf8')),
      refresh_token: wrong,
    };
    const api = await cloud.connect({
      ...credentials,
      token: wrong,
      secretAccessKey: wrong,
      file: file && write('wrong.json', file),
    });

    const error = await failureOf(api.identify());
    expect(error.code).toBe('bad-credentials');
    expect(error.message).not.toContain(wrong);
  });

  if (id !== 'aws') return;

  test('asks SSO for credentials once, and says how to log in when its session has ended', async () => {
    const { fake, write } = await rig(id);
    writeAwsFiles(write, fake, new Date(Date.now() + 3_600_000));
    const api = await cloud.connect({ profile: 'sso' });
    expect((await api.identify()).label).toContain('assumed-role/Admin');
    await api.find(null);
    expect(fake.calls.filter(({ action }) => action === 'GetRoleCredentials')).toHaveLength(1);

    writeAwsFiles(write, fake, new Date(0));
    const error = await failureOf((await cloud.connect({ profile: 'sso' })).identify());
    expect(error).toMatchObject({
      code: 'bad-credentials',
      message: expect.stringContaining('aws sso login --profile sso'),
    });
  });

  test('does not blame the credentials if SSO is down', async () => {
    const { fake, write } = await rig(id);
    writeAwsFiles(write, fake, new Date(Date.now() + 3_600_000));
    fake.intercept = async (call) => fake.refuse('server-error', call);
    const error = await failureOf((await cloud.connect({ profile: 'sso' })).identify());
    expect(error.code).toBe('cloud-unanswered');
  });
}
