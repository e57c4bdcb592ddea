import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import type { TestContext } from 'vitest';
import which from 'which';
import type { Desk } from '../../support/cli.ts';
import { until } from '../../support/running-cli.ts';
import { everythingStored } from '../desk.ts';
import { skipUnless } from '../skip.ts';
import { onCloud } from './on-cloud.ts';

const ADD = ['accounts', 'add', 'vultr', 'work'];

async function withoutAccount(context: TestContext) {
  skipUnless(process.platform === 'linux', "elsewhere it would write to the user's own keychain", context);
  const { desk, fake, launch } = await onCloud(context, 'vultr', { boots: false });
  desk.env['VULTR_API_KEY'] = '';
  return { desk, launch, token: fake.env['VULTR_API_KEY'] ?? '' };
}

/** GNOME's keychain on a bus of its own, with its files in the desk. */
async function startKeychain(desk: Desk, { onTestFinished }: TestContext) {
  const address = `unix:path=${join(desk.folder, 'bus')}`;
  const env = {
    HOME: desk.folder,
    XDG_DATA_HOME: desk.folder,
    XDG_RUNTIME_DIR: desk.folder,
    DBUS_SESSION_BUS_ADDRESS: address,
  };
  // With no services to start, the bus cannot start a second keychain in the place of ours.
  const config = desk.write(
    'bus.conf',
    `<busconfig><type>session</type><listen>${address}</listen><policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = execa('dbus-daemon', [`--config-file=${config}`, '--nofork', '--print-address'], {
    env,
    reject: false,
  });
  onTestFinished(() => void bus.kill());
  await once(bus.stdout, 'data');
  const keychain = execa('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env,
    input: 'password',
    reject: false,
  });
  onTestFinished(() => void keychain.kill());
  const ping = [
    '--session',
    '--print-reply',
    '--dest=org.freedesktop.secrets',
    '/org/freedesktop/secrets/collection/login',
    'org.freedesktop.DBus.Peer.Ping',
  ];
  await until(
    'the keychain',
    async () => (await execa('dbus-send', ping, { env, reject: false })).exitCode === 0,
  );
  desk.env['DBUS_SESSION_BUS_ADDRESS'] = address;
}

test.concurrent('a typed secret goes into the keychain and into no file, and serves a later process', async (context) => {
  skipUnless(
    which.sync('gnome-keyring-daemon', { nothrow: true }),
    'it needs gnome-keyring, which is not installed',
    context,
  );
  const { desk, launch, token } = await withoutAccount(context);
  await startKeychain(desk, context);

  expect((await desk.json(ADD, { input: 'wrong\n' })).json.error.code).toBe('bad-credentials');
  expect((await desk.json(ADD, { input: ` ${token}\r\n` })).json).toMatchObject({
    account: { name: 'work' },
  });
  expect((await desk.json(['accounts'])).json.accounts).toEqual([
    { provider: 'vultr', name: 'work', origin: 'the keychain', isTyped: true },
  ]);
  expect((await launch('user-data', '--rm')).json).toMatchObject({
    order: { account: 'work' },
    destroyed: true,
  });
  expect(everythingStored(desk)).not.toContain(token);

  await desk.json(['accounts', 'remove', 'vultr', 'work']);
  expect((await desk.json(['accounts', 'test', 'vultr'])).json.error.code).toBe('no-account');
});

test.concurrent('without a keychain, the CLI keeps nothing and says so', async (context) => {
  const { desk, token } = await withoutAccount(context);
  const { json, exitCode } = await desk.json(ADD, { input: token });
  expect([exitCode, json.error.code]).toEqual([69, 'no-keychain']);
  expect(json.error.message).toContain('VULTR_API_KEY');
  expect((await desk.json(['accounts'])).json.accounts).toEqual([]);
  expect(everythingStored(desk)).not.toContain(token);
});
