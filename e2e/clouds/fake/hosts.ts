// The machines behind a fake: one offline guest and one loopback address for each instance.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import { createGuest, readGuestConsole, removeGuest } from '../../../main/providers/sandbox/guest.ts';
import { findImage, imageTag } from '../../../main/providers/sandbox/images.ts';
import type { SandboxImage } from '../../../main/providers/sandbox/images.ts';
import { podman } from '../../../main/providers/sandbox/podman.ts';
import { relayRoute } from '../../../main/providers/sandbox/relay.ts';
import { hex } from './world.ts';

export interface GuestFile {
  path: string;
  content: string;
  mode: number;
}

export interface Boot {
  /** As the provider would hand it to the guest. */
  userData: Uint8Array;
  user: string;
  publicKeys: string[];
  files?: GuestFile[];
  /** What `Host.snapshot` gave. */
  image?: SandboxImage | undefined;
  /** It gets an address that no guest has had, so that it cannot be taken for the one that it replaces. */
  isMember?: boolean;
  /** Asked at each connection, as the firewall is at that moment. */
  admits: (port: number, source: string) => boolean;
}

export interface Guest extends Boot {
  container: string;
  /** Where its sshd is: the public address, or the private one if it has no other. */
  address: string;
}

export interface Host extends Guest {
  /** The private address beside a public one. Nothing listens there. */
  innerAddress: string;
  readConsole(): Promise<Uint8Array>;
  /** Unlike `stop`, it keeps the disk. */
  powerOff(): Promise<unknown>;
  snapshot(): Promise<SandboxImage | undefined>;
  stop(): void;
}

const ADDRESSES_PER_RANGE = 254;

export class Hosts {
  sshPort = 0;
  private readonly boots: boolean;
  private readonly faults: unknown[];
  private readonly live = new Map<number, Host>();
  private readonly removals: Promise<unknown>[] = [];
  private readonly snapshots: Promise<SandboxImage | undefined>[] = [];
  private highest = 0;
  private readonly placeholder: Socket[] = [];

  private constructor(boots: boolean, faults: unknown[]) {
    this.boots = boots;
    this.faults = faults;
  }

  static async open(boots: boolean, faults: unknown[]) {
    const hosts = new Hosts(boots, faults);
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    hosts.sshPort = (server.address() as AddressInfo).port;
    // A connection to itself keeps the port ours while nothing listens on it.
    hosts.placeholder.push(connect(hosts.sshPort, '127.0.0.1'));
    hosts.placeholder.push((await once(server, 'connection'))[0]);
    for (const socket of hosts.placeholder) socket.on('error', () => {});
    server.close();
    return hosts;
  }

  guests(): Guest[] {
    return [...this.live.values()];
  }

  /** It returns at once, as a cloud does, and the guest boots behind it. */
  start(boot: Boot): Host {
    let number = boot.isMember ? this.highest + 1 : 1;
    while (this.live.has(number)) number += 1;
    this.highest = Math.max(this.highest, number);
    const addressIn = (subnet: number) =>
      `127.${Math.floor((number - 1) / ADDRESSES_PER_RANGE)}.${subnet}.${((number - 1) % ADDRESSES_PER_RANGE) + 1}`;
    const runId = `test-${hex(10)}`;
    const guest = { ...boot, container: `firstboot-${runId}`, address: addressIn(0) };
    const started = this.boots ? this.guarded(bootGuest(guest, runId)) : null;
    const unplug = started && this.relay(guest, started);
    const host: Host = {
      ...guest,
      innerAddress: addressIn(1),
      readConsole: async () => {
        if (!started) return Buffer.from(`${guest.container} is not booted ✓\n`);
        await started;
        // The guest may be removed while its console is read.
        return readGuestConsole(guest.container).catch((error: unknown) => {
          if (this.live.get(number) === host) throw error;
          return new Uint8Array();
        });
      },
      powerOff: async () => {
        unplug?.();
        return started && this.guarded(started.then(() => podman(['stop', '--time=10', guest.container])));
      },
      snapshot: async () => {
        if (!started) return undefined;
        const image = { ...findImage(undefined), id: `test-${hex(10)}` };
        const committed = podman(['commit', '--quiet', guest.container, imageTag(image)]).then(
          () => image,
          (error: unknown) => void this.faults.push(error),
        );
        this.snapshots.push(committed);
        return committed;
      },
      stop: () => {
        if (this.live.get(number) !== host) return;
        this.live.delete(number);
        unplug?.();
        if (started) this.removals.push(this.guarded(started.then(() => removeGuest(guest.container))));
      },
    };
    this.live.set(number, host);
    return host;
  }

  async close() {
    for (const host of this.live.values()) host.stop();
    for (const socket of this.placeholder) socket.destroy();
    await Promise.all(this.removals);
    // One may be made from another.
    for (const image of (await Promise.all(this.snapshots)).toReversed())
      if (image) await this.guarded(podman(['rmi', '--no-prune', imageTag(image)]));
  }

  private guarded(work: Promise<unknown>) {
    return work.catch((error: unknown) => this.faults.push(error));
  }

  private relay(guest: Guest, started: Promise<unknown>) {
    const sockets = new Set<Socket>();
    const server = createServer({ noDelay: true }, (socket) => {
      if (!guest.admits(this.sshPort, socket.remoteAddress ?? '0.0.0.0')) return void socket.destroy();
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => sockets.delete(socket));
      void started.then(() => socket.destroyed || join(socket, guest.container));
    });
    server.on('error', (error) => this.faults.push(error)).listen(this.sshPort, guest.address);
    return () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    };
  }
}

function bootGuest(
  { container, userData, user, publicKeys, files = [], image = findImage(undefined) }: Guest,
  runId: string,
) {
  const [publicKey = '', ...moreKeys] = publicKeys;
  const login = {
    disable_root: user !== 'root',
    system_info: { default_user: { name: user } },
    ...(moreKeys.length > 0 && { ssh_authorized_keys: moreKeys }),
  };
  const settings = {
    path: '/etc/cloud/cloud.cfg.d/90-image.cfg',
    content: JSON.stringify(login),
    mode: 0o644,
  };
  return createGuest({
    name: container,
    image,
    userData,
    publicKey,
    offline: true,
    runId,
    files: [settings, ...files],
  });
}

function join(socket: Socket, container: string) {
  const { program, args } = relayRoute(container);
  const { stdin, stdout } = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  socket.pipe(stdin).on('error', () => socket.destroy());
  stdout.pipe(socket);
  socket.on('close', () => {
    stdin.destroy();
    stdout.destroy();
  });
}
