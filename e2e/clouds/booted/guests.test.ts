// What a guest behind each fake holds, as seen by a plain SSH client and not by Firstboot's own watcher.
import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Placement } from '../../../app/contract/clouds.ts';
import type { Order } from '../../../main/cloud/cloud.ts';
import { FAKE_IDS } from '../fakes.ts';
import type { FakeCloud, FakeId } from '../fakes.ts';
import {
  USER_DATA,
  create,
  createGroup,
  groupsOf,
  noteTaker,
  removeAll,
  rig,
  untilAddressed,
} from '../rig.ts';

const PATIENCE = { timeout: 90_000, interval: 200 };
const SCRIPT =
  '#!/bin/sh\necho "I am $0"\ntest -e /run/cloud-init/result.json && echo "after cloud-init"\nexit 3\n';
const UNTIL_DONE = 'until [ -e /run/cloud-init/result.json ]; do sleep 0.1; done';
const JOURNAL = 'sudo journalctl -o cat -t google_metadata_script_runner';

function logInTo(host: string, port: number, username: string, privateKey: string) {
  return vi.waitFor(async () => {
    const client = new ssh2.Client().on('error', () => {});
    onTestFinished(() => void client.end());
    await once(client.connect({ host, port, username, privateKey }), 'ready');
    return (command: string) =>
      new Promise<Buffer>((resolve, reject) => {
        client.exec(command, (error, channel) => (error ? reject(error) : resolve(buffer(channel))));
      });
  }, PATIENCE);
}

async function boot(
  id: FakeId,
  choices: Partial<Placement>,
  more: Partial<Order> = {},
  quirks: FakeCloud['quirks'] = {},
) {
  const { fake, api, order } = await rig(id, { boots: true });
  fake.quirks = quirks;
  const keys = ssh2.utils.generateKeyPairSync('ed25519');
  const placed = await order(choices, { publicKey: keys.public, ...more });
  const instance = await create(api, placed);
  const host = (await untilAddressed(api, placed)).publicAddress ?? '';
  return {
    logIn: () => logInTo(host, fake.sshPort, placed.user, keys.private),
    readConsole: async () => Buffer.from((await api.readConsole?.(placed, instance.id)) ?? []).toString(),
    knock: (localAddress: string) => buffer(connect({ host, port: fake.sshPort, localAddress })),
  };
}

test.each(FAKE_IDS)('%s: the guest stores the bytes that were sent, behind its firewall', async (id) => {
  const { logIn, knock, readConsole } = await boot(
    id,
    { sshFrom: ['127.0.0.1'] },
    {},
    { vendorScriptFails: true },
  );
  const run = await logIn();
  await run(UNTIL_DONE);

  expect(await run('sudo cat /var/lib/cloud/instance/user-data.txt')).toEqual(USER_DATA);
  const output = String(await run('sudo cat /var/log/cloud-init-output.log'));
  expect(output).toContain('é ✓ a+b=c & <d>');
  expect(output.includes('the vendor script failed')).toBe(id === 'vultr');
  expect((await readConsole()).includes('Cloud-init v.')).toBe(id === 'aws' || id === 'google');
  expect(await knock('127.0.0.9')).toHaveLength(0);
});

test.each([
  ['ubuntu-2404-lts-amd64', true],
  ['debian-13', false],
])('google: %s runs the startup script in a unit that succeeds regardless', async (image, hasCloudInit) => {
  const run = await (await boot('google', { image }, { startupScript: SCRIPT })).logIn();
  await expect
    .poll(async () => String(await run(JOURNAL)), PATIENCE)
    .toContain('Finished running startup scripts');

  const journal = String(await run(JOURNAL));
  expect(journal).toMatch(/^startup-script: I am \/tmp\/metadata-scripts\d+\/startup-script$/m);
  expect(journal).toContain('startup-script exit status 3');
  expect(journal.includes('after cloud-init')).toBe(hasCloudInit);
  expect((await run('command -v cloud-init')).length > 0).toBe(hasCloudInit);
  await expect
    .poll(
      async () => String(await run('systemctl show -p Result -p ActiveState google-startup-scripts')),
      PATIENCE,
    )
    .toMatch(/^(?=.*Result=success)(?=.*ActiveState=inactive)/s);
});

test('aws: a member that replaces another boots the newer user-data, and takes the launch key', async () => {
  const { fake, api, order } = await rig('aws', { boots: true });
  const keys = ssh2.utils.generateKeyPairSync('ed25519');
  const placed = await order({}, { publicKey: keys.public });
  await createGroup(api, placed, 1);
  const changes = { wire: btoa('#!/bin/sh\necho newer >/srv/said\n'), extraFields: {}, startupScript: null };
  await groupsOf(api).update(placed, 2, changes, noteTaker().maker);
  fake.replaceMember(0);

  const run = await logInTo(fake.guests()[0]?.address ?? '', fake.sshPort, placed.user, keys.private);
  expect(String(await run(`${UNTIL_DONE}; cat /srv/said`))).toBe('newer\n');
});

test("google: an image has its instance's files, and boots the next one's user-data", async () => {
  const { fake, api, order } = await rig('google', { boots: true });
  const keys = ssh2.utils.generateKeyPairSync('ed25519');
  const launch = async (word: string, more: Partial<Order>) => {
    const placed = await order(
      {},
      { publicKey: keys.public, wire: `#!/bin/sh\necho ${word} >>/srv/said\n`, ...more },
    );
    const { id } = await create(api, placed);
    const host = (await untilAddressed(api, placed)).publicAddress ?? '';
    const run = await logInTo(host, fake.sshPort, placed.user, keys.private);
    await run(UNTIL_DONE);
    return { placed, id, run };
  };
  const builder = await launch('first', { startupScript: SCRIPT });
  const made = await api.makeImage?.(builder.placed, builder.id, 'baked', new AbortController().signal);
  await removeAll(api, builder.placed);
  const image =
    (await api.findImage?.(builder.placed.region, made ?? '')) ?? expect.fail('There is no image.');

  const { run } = await launch('second', { image });
  expect(String(await run('cat /srv/said'))).toBe('first\nsecond\n');
  await expect
    .poll(async () => String(await run(`${JOURNAL} -n 1`)), PATIENCE)
    .toContain('No startup scripts');
});
