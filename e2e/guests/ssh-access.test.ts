import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { generateKeyPair, keyFingerprint } from '../../main/ssh/keys.ts';
import type { Desk } from '../support/cli.ts';
import { Machine, test, watched } from '../support/machine.ts';
import { LACKS_OPENSSH, WHY_OPENSSH, sshKeygen, withAgent } from '../support/openssh.ts';
import { Relay } from '../support/relay.ts';
import { codesOf } from '../support/running-cli.ts';

let machine: Machine;
/** A port that refuses here and that sshd listens on in the guest, so that only a proxy gets through. */
let walledOff: Relay;
let hostKey: string;

beforeAll(async () => {
  walledOff = await Relay.open('none');
  walledOff.refuse();
  machine = await Machine.boot(`#cloud-config
write_files:
  - path: /etc/ssh/sshd_config.d/ports.conf
    content: |
      Port 22
      Port ${walledOff.port}
`);
  await machine.hasBooted();
  hostKey = await machine.run('cut -d" " -f1,2 /etc/ssh/ssh_host_ed25519_key.pub');
});

afterAll(async () => {
  walledOff.close();
  await machine.destroy();
});

function fingerprintOf(publicKey: string): string {
  return keyFingerprint(Buffer.from(publicKey.split(' ')[1] ?? '', 'base64'));
}

function knownHosts(desk: Desk): string {
  return readFileSync(join(desk.folder, '.ssh', 'known_hosts'), 'utf8');
}

function hostBlock(name: string, port: number, ...more: string[]): string {
  const lines = ['HostName 127.0.0.1', `Port ${port}`, 'User debian', ...more];
  return `Host ${name}\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

describe.concurrent('~/.ssh/config', () => {
  test('gives an alias its address, user, key and HostKeyAlias', async ({ desk, watch }) => {
    machine.writeKey(desk, '.ssh/web key');
    desk.write('.ssh/config', 'Include hosts/*\n');
    const settings = ['IdentityFile "~/.ssh/web key"', 'HostKeyAlias web-1'];
    desk.write('.ssh/hosts/web', hostBlock('web', machine.relay.port, ...settings));
    // The address has been another machine's.
    const stale = `[127.0.0.1]:${machine.relay.port} ${generateKeyPair('').publicKey.trim()}\n`;
    desk.write('.ssh/known_hosts', stale);

    expect((await watched(watch(['web']))).run).toMatchObject({ verdict: 'ready', host: 'web' });
    expect(knownHosts(desk)).toBe(`${stale}web-1 ${hostKey}\n`);
  });

  test('goes through ProxyJump, more than one hop deep', async ({ desk, watch }) => {
    machine.writeKey(desk, '.ssh/id_ed25519');
    const blocks = [
      hostBlock('inner', walledOff.port, 'ProxyJump bastion,middle'),
      hostBlock('middle', walledOff.port),
      hostBlock('bastion', machine.relay.port),
    ];
    desk.write('.ssh/config', blocks.join(''));
    const { run } = await watched(watch(['inner', '--check=echo $SSH_CONNECTION']));
    expect(run.verdict).toBe('ready');
    expect(run.checks[0].output).toMatch(new RegExp(` ${walledOff.port}$`));
  });

  test('goes through ProxyCommand, with its quoting and tokens', async ({ desk, watch }) => {
    machine.writeKey(desk, '.ssh/id_ed25519');
    const tunnel = desk.write(
      'tunnel.cjs',
      `require('node:fs').writeFileSync('arguments.json', JSON.stringify(process.argv.slice(2)));
       process.stdin.pipe(require('node:net').connect(${machine.relay.port}, '127.0.0.1')).pipe(process.stdout);`,
    );
    const command = `ProxyCommand sh -c "'${process.execPath}' '${tunnel}' %r@%h 'port=%p  #1' \\"a==b\\""`;
    desk.write('.ssh/config', hostBlock('tunnelled', walledOff.port, command));
    expect((await watched(watch(['tunnelled']))).run.verdict).toBe('ready');
    expect(JSON.parse(readFileSync(join(desk.folder, 'arguments.json'), 'utf8'))).toEqual([
      'debian@127.0.0.1',
      `port=${walledOff.port}  #1`,
      'a==b',
    ]);
  });

  test('is unreachable, and says why, when the port refuses', async ({ desk, watch }) => {
    machine.writeKey(desk, '.ssh/id_ed25519');
    desk.write('.ssh/config', hostBlock('shut', walledOff.port));
    const { run, exitCode } = await watched(watch(['shut', '--timeout=3']));
    expect([run.verdict, codesOf(run.causes), exitCode]).toEqual(['unreachable', ['ssh-refused'], 4]);
  });
});

describe.concurrent('keys', () => {
  test('the agent signs, and is never forwarded', async ({ desk, watch, skip }) => {
    skip(LACKS_OPENSSH, WHY_OPENSSH);
    const keyFile = machine.writeKey(desk);
    desk.write('.ssh/config', hostBlock('web', machine.relay.port, 'ForwardAgent yes'));
    await withAgent(desk, keyFile, async (socket) => {
      rmSync(keyFile);
      const cli = watch(['web', '--check=echo "agent:$SSH_AUTH_SOCK"'], { SSH_AUTH_SOCK: socket });
      expect((await watched(cli)).run).toMatchObject({ verdict: 'ready', checks: [{ output: 'agent:' }] });
    });
  });

  test('a locked key needs its passphrase', async ({ desk, watch, skip }) => {
    skip(LACKS_OPENSSH, WHY_OPENSSH);
    const access = machine.access(desk);
    await sshKeygen(desk, ['-p', '-a', '1', '-P', '', '-N', 'open sesame', '-f', access[2] ?? '']);

    const missing = await watch(access).result();
    expect([missing.json.error.message, missing.exitCode]).toEqual([
      expect.stringContaining('needs a passphrase'),
      65,
    ]);
    const wrong = await watch(access, { FIRSTBOOT_KEY_PASSPHRASE: 'open barley' }).result();
    expect(wrong.json.error.message).toContain('is wrong');
    const right = await watched(watch(access, { FIRSTBOOT_KEY_PASSPHRASE: 'open sesame' }));
    expect(right.run.verdict).toBe('ready');
  });
});

describe.concurrent('known_hosts', () => {
  test('an unknown key is shown and pinned where OpenSSH finds it', async ({ desk, watch, skip }) => {
    skip(LACKS_OPENSSH, WHY_OPENSSH);
    desk.write('.ssh/config', 'HashKnownHosts yes\n');
    const { run, stderr } = await watched(watch(machine.access(desk)));
    expect(run.verdict).toBe('ready');
    expect(stderr).toContain(`${fingerprintOf(hostKey)} is now pinned`);
    expect(knownHosts(desk)).toMatch(/^\|1\|/);
    const file = join(desk.folder, '.ssh', 'known_hosts');
    expect(await sshKeygen(desk, ['-F', `[127.0.0.1]:${machine.relay.port}`, '-f', file])).toContain(hostKey);
  });

  test('a host that is known by another kind of key is asked for that kind', async ({ desk, watch }) => {
    const entry = `[127.0.0.1]:${machine.relay.port} ${await machine.run('cat /etc/ssh/ssh_host_rsa_key.pub')}\n`;
    desk.write('.ssh/known_hosts', entry);
    expect((await watched(watch(machine.access(desk)))).run.verdict).toBe('ready');
    expect(knownHosts(desk)).toBe(entry);
  });

  test('a changed key, in a hashed entry, stops with both fingerprints', async ({ desk, watch, skip }) => {
    skip(LACKS_OPENSSH, WHY_OPENSSH);
    const former = generateKeyPair('former').publicKey;
    const file = desk.write('.ssh/known_hosts', `[127.0.0.1]:${machine.relay.port} ${former}\n`);
    await sshKeygen(desk, ['-H', '-f', file]);
    const before = knownHosts(desk);

    const { run, exitCode } = await watched(watch(machine.access(desk)));
    expect([run.verdict, codesOf(run.causes), exitCode]).toEqual(['unreachable', ['host-key-changed'], 4]);
    expect(JSON.stringify(run.causes)).toContain(fingerprintOf(former));
    expect(JSON.stringify(run.causes)).toContain(fingerprintOf(hostKey));
    expect(knownHosts(desk)).toBe(before);
  });

  test('StrictHostKeyChecking yes pins nothing', async ({ desk, watch }) => {
    desk.write('.ssh/config', 'StrictHostKeyChecking yes\n');
    expect((await watched(watch(machine.access(desk)))).run.verdict).toBe('unreachable');
    expect(existsSync(join(desk.folder, '.ssh', 'known_hosts'))).toBe(false);
  });
});
