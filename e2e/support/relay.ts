import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import { relayRoute } from '../../main/providers/sandbox/relay.ts';

interface Link {
  cut(): void;
  freeze(): void;
}

/** A loopback port that leads to an offline guest's sshd, over a wire that a test can cut, freeze or unplug. */
export class Relay {
  port = 0;
  /** How many connections have come in. */
  connections = 0;
  private readonly container: string;
  private readonly server = createServer({ noDelay: true });
  private readonly links = new Set<Link>();
  private readonly placeholder: Socket[] = [];

  private constructor(container: string) {
    this.container = container;
  }

  static async open(container: string) {
    const relay = new Relay(container);
    await relay.accept();
    relay.port = (relay.server.address() as AddressInfo).port;
    // A connection to itself keeps the port ours while the relay refuses.
    relay.placeholder.push(connect(relay.port, '127.0.0.1'));
    relay.placeholder.push((await once(relay.server, 'connection'))[0]);
    for (const socket of relay.placeholder) socket.on('error', () => {});
    relay.server.on('connection', (socket) => relay.join(socket));
    return relay;
  }

  async accept() {
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
  }

  /** New connections are refused. Those that are up stay up. */
  refuse() {
    if (this.server.listening) this.server.close();
  }

  cut() {
    for (const link of this.links) link.cut();
  }

  /** The links that are up carry nothing more, and neither end is told. */
  freeze() {
    for (const link of this.links) link.freeze();
  }

  close() {
    this.refuse();
    this.cut();
    for (const socket of this.placeholder) socket.destroy();
  }

  private join(socket: Socket) {
    const { program, args } = relayRoute(this.container);
    const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'] });
    const link: Link = {
      cut: () => {
        this.links.delete(link);
        socket.destroy();
        child.stdin.destroy();
        child.stdout.destroy();
      },
      freeze: () => {
        socket.unpipe().pause();
        child.stdout.unpipe().pause();
      },
    };
    this.connections += 1;
    this.links.add(link);
    socket.pipe(child.stdin);
    child.stdout.pipe(socket);
    for (const stream of [socket, child.stdin]) stream.on('error', () => link.cut());
    socket.on('close', () => link.cut());
  }
}
