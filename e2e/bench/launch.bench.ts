import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { findImage, imageTag } from '../../main/providers/sandbox/images.ts';
import { podman, ulimitFlags } from '../../main/providers/sandbox/podman.ts';
import { relayRoute } from '../../main/providers/sandbox/relay.ts';
import { SEED_FOLDER } from '../../main/providers/sandbox/seed.ts';
import { generateKeyPair } from '../../main/ssh/keys.ts';
import { quote } from '../../app/userdata/quote.ts';
import type { Desk } from '../support/cli.ts';
import { launch, test } from '../support/guest.ts';
import { median, report, timed } from './measure.ts';
import { interleaved, ssh, sshArguments } from './peer.ts';

// A boot's time varies by a second with its RSA host key, so a median needs many.
const ROUNDS = 15;
const USER_DATA = '#cloud-config\nruncmd:\n  - echo hello\n';

/** From the start of the process to its exit: Node, lint and the proof of delivery are all in it. */
async function withFirstboot(desk: Desk): Promise<number> {
  // With it, Node parses a certificate bundle before it runs any program.
  desk.env['NODE_EXTRA_CA_CERTS'] = '';
  let run = { id: '', verdict: '' };
  const time = await timed(async () => (run = (await launch(desk, USER_DATA)).json));
  expect(run.verdict).toBe('ready');
  await desk.run(['destroy', run.id]);
  return time;
}

/** The least that a script could do. Its key and seed are made beforehand, and the seed is only mounted. */
async function bare(desk: Desk): Promise<number> {
  const name = `firstboot-bare-${randomBytes(5).toString('hex')}`;
  const { publicKey, privateKey } = generateKeyPair('bench');
  const keyFile = desk.write('key', privateKey);
  chmodSync(keyFile, 0o600);
  desk.write('seed/user-data', USER_DATA);
  desk.write('seed/meta-data', JSON.stringify({ 'instance-id': name, 'public-keys': [publicKey] }));
  // Both sides are offline, and so both reach sshd through the same relay.
  const { program, args } = relayRoute(name);
  const relay = desk.write('relay.sh', `exec ${[program, ...args].map(quote).join(' ')}\n`);
  const access = sshArguments(keyFile, [`ProxyCommand=sh ${quote(relay)}`]);
  const flags = [
    '--detach',
    '--tty',
    `--name=${name}`,
    `--hostname=${name}`,
    '--systemd=always',
    '--network=none',
  ];
  const seed = `--volume=${join(desk.folder, 'seed')}:${SEED_FOLDER}:ro,z`;
  try {
    return await timed(async () => {
      await podman(['run', ...flags, seed, ...ulimitFlags(), imageTag(findImage(undefined)), '/sbin/init']);
      // One login both finds sshd up and waits. 255 is ssh's own failure.
      let result;
      while ((result = await ssh(access, 'sudo cloud-init status --wait')).exitCode === 255) await sleep(100);
      expect(result.stdout).toContain('status: done');
    });
  } finally {
    await podman(['rm', '--force', '--time=0', '--ignore', name]);
  }
}

test('launch to verdict, against podman run, an ssh loop and cloud-init status --wait', async ({ desk }) => {
  const times = await interleaved(
    ROUNDS,
    () => withFirstboot(desk),
    () => bare(desk),
  );
  const [ours, peer] = [median(times.ours), median(times.peer)];
  report('launch to verdict', ours / peer, '×', 1.15, `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`);
});
