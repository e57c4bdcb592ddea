import { once } from 'node:events';
import { connect } from 'node:net';
import ssh2 from 'ssh2';
import { expect, test } from 'vitest';
import { generateKeyPair } from '../../../main/ssh/keys.ts';
import { launch as launchInSandbox, test as withDesk } from '../../support/guest.ts';
import { Machine } from '../../support/machine.ts';
import { LACKS_OPENSSH, WHY_OPENSSH } from '../../support/openssh.ts';
import { skipUnless } from '../skip.ts';
import { HELLO, onCloud } from './on-cloud.ts';

const JUMP_ADDRESS = '127.0.0.77';

/** The jump host is offline, so its way into the fake's network is a forward that comes out at an address of its own. */
async function plugIn(jump: Machine, port: number) {
  const client = new ssh2.Client().on('error', () => {});
  await jump.hasBooted();
  await once(
    client.connect({
      host: '127.0.0.1',
      port: jump.relay.port,
      username: 'debian',
      privateKey: jump.key.privateKey,
    }),
    'ready',
  );
  await new Promise((resolve) => client.forwardIn('127.0.0.1', port, resolve));
  return client.on('tcp connection', (_details, accept) => {
    const channel = accept();
    const socket = connect({ host: '127.0.0.1', port, localAddress: JUMP_ADDRESS });
    socket
      .on('error', () => channel.close())
      .pipe(channel)
      .pipe(socket);
  });
}

test.concurrent('an instance without a public address is reached through a jump host', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'aws');
  const jump = await Machine.boot('#!/bin/sh\n');
  context.onTestFinished(() => jump.destroy());
  const cable = await plugIn(jump, fake.sshPort);
  context.onTestFinished(() => void cable.end());
  jump.writeKey(desk, '.ssh/id_ed25519');
  desk.write('.ssh/config', `Host bastion\n  HostName 127.0.0.1\n  Port ${jump.relay.port}\n  User debian\n`);

  const { json } = await launch(
    'user-data',
    '--private',
    `--subnet=${fake.existing.subnet}`,
    `--ssh-from=${JUMP_ADDRESS}`,
    '--jump=bastion',
  );
  expect(json.verdict).toBe('ready');
  expect((await desk.json(['ssh', json.id])).json.command).toContain('ProxyJump=bastion');
});

test.concurrent("the user's own key is added, and ssh logs in with the pinned host key", async (context) => {
  skipUnless(!LACKS_OPENSSH, WHY_OPENSSH, context);
  const { desk, launch, inGuest } = await onCloud(context, 'digitalocean');
  desk.env['FIRSTBOOT_HOME'] = `${desk.dataFolder} with 100% spaces`;
  const own = generateKeyPair("it's $(mine)");
  desk.write('own.pub', `\uFEFF${own.publicKey}\r\n`);
  const { json } = await launch('user-data', '--public-key=own.pub');

  expect((await inGuest('cat /root/.ssh/authorized_keys')).split('\n')).toContain(own.publicKey);
  expect(await desk.run(['ssh', json.id, '--', 'id', '-un'])).toMatchObject({ stdout: 'root\n', stderr: '' });
});

withDesk.concurrent('ssh reaches an offline guest of the sandbox too', async ({ desk, skip }) => {
  skip(LACKS_OPENSSH, WHY_OPENSSH);
  const { json } = await launchInSandbox(desk, HELLO);
  expect(await desk.run(['ssh', json.id, '--', 'id', '-un'])).toMatchObject({
    stdout: 'debian\n',
    exitCode: 0,
  });
});
