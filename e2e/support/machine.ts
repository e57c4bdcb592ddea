import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { createGuest, removeGuest } from '../../main/providers/sandbox/guest.ts';
import { findImage } from '../../main/providers/sandbox/images.ts';
import { tryPodman } from '../../main/providers/sandbox/podman.ts';
import { generateKeyPair } from '../../main/ssh/keys.ts';
import type { Desk } from './cli.ts';
import { test as base, inGuest } from './guest.ts';
import { Relay } from './relay.ts';
import { RunningCli, until } from './running-cli.ts';

/** A line of shell that holds a script up until the test calls `openGate`. */
export function gate(name: string): string {
  return `until test -e /var/tmp/gate-${name}; do sleep 0.1; done`;
}

export function openGate(runId: string, name: string): Promise<string> {
  return inGuest(runId, `touch /var/tmp/gate-${name}`);
}

/** An offline guest that no data folder knows of, as if something else had launched it. */
export class Machine {
  readonly id = `test-${randomBytes(5).toString('hex')}`;
  readonly key = generateKeyPair('test');
  relay!: Relay;

  static async boot(userData: string | Uint8Array, image = 'debian-13') {
    const machine = new Machine();
    const name = `firstboot-${machine.id}`;
    await createGuest({
      name,
      runId: machine.id,
      image: findImage(image),
      userData: Buffer.from(userData),
      publicKey: machine.key.publicKey,
      offline: true,
    });
    machine.relay = await Relay.open(name);
    return machine;
  }

  /** As root, and not through SSH. */
  run(command: string) {
    return inGuest(this.id, command);
  }

  /** Waits until a command succeeds in the guest, through reboots too. */
  async until(command: string) {
    const loop = `until ${command}; do sleep 0.1; done`;
    const args = ['exec', `firstboot-${this.id}`, 'timeout', '20', 'sh', '-c', loop];
    await until(command, async () => (await tryPodman(args)).exitCode === 0);
  }

  hasBooted() {
    return this.until('test -e /run/cloud-init/result.json');
  }

  async reboot() {
    await this.run(
      'touch /run/old-boot; systemd-run --on-active=1ms --timer-property=AccuracySec=1ms reboot',
    );
    await this.until('test ! -e /run/old-boot');
  }

  writeKey(desk: Desk, name = `${this.id}.key`) {
    const path = desk.write(name, this.key.privateKey);
    chmodSync(path, 0o600);
    return path;
  }

  /** What `watch` needs to get in. */
  access(desk: Desk, user = 'debian') {
    return [`${user}@127.0.0.1:${this.relay.port}`, '-i', this.writeKey(desk)];
  }

  async destroy() {
    this.relay.close();
    await removeGuest(`firstboot-${this.id}`);
  }
}

/** Lines of a script that add a user who has the default user's key, and no sudo. */
export function addPlainUser(name: string): string {
  return `useradd --create-home --password '*' ${name}
install -D -o ${name} /home/debian/.ssh/authorized_keys /home/${name}/.ssh/authorized_keys`;
}

/** The desk as the home folder, so that nothing reads or writes the real `~/.ssh`. */
export function homeAt(desk: Desk): Record<string, string> {
  return { HOME: desk.folder, USERPROFILE: desk.folder };
}

interface Fixtures {
  boot: (userData: string | Uint8Array, image?: string) => Promise<Machine>;
  start: (args: string[], env?: Record<string, string>) => RunningCli;
  watch: (args: string[], env?: Record<string, string>) => RunningCli;
}

/** Whatever a test boots or starts through these ends with it. */
export const test = base.extend<Fixtures>({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  boot: async ({}, provide) => {
    const machines: Machine[] = [];
    await provide(async (userData, image) => {
      const machine = await Machine.boot(userData, image);
      machines.push(machine);
      return machine;
    });
    await Promise.all(machines.map((machine) => machine.destroy()));
  },
  start: async ({ desk }, provide) => {
    const started: RunningCli[] = [];
    await provide((args, env) => {
      const cli = new RunningCli(desk, args, env);
      started.push(cli);
      return cli;
    });
    await Promise.all(started.map((cli) => cli.kill()));
  },
  watch: async ({ desk, start }, provide) => {
    await provide((args, env) => start(['watch', '--timeout=100', ...args], { ...homeAt(desk), ...env }));
  },
});

/** The one run in the result of a `watch`. */
export async function watched(cli: RunningCli) {
  const { json, ...rest } = await cli.result();
  if (!json?.runs) throw new Error(`watch gave no run:\n${rest.stderr}`);
  return { ...rest, run: json.runs[0] };
}
