import { randomBytes } from 'node:crypto';
import type { ClientChannel } from 'ssh2';
import { ConnectionLost } from './connection.ts';
import type { Connection } from './connection.ts';

// Far above any reply that is asked for: a guest that sends more is not playing along.
const MAX_REPLY_BYTES = 32 * 1024 * 1024;
// Wrapped in sh, because the login shell may be fish or csh. The plain shell is for when sudo is missing or
// says no. One that took over from a root shell that was killed would never answer the question in flight.
const OPEN_SHELL = `sh -c 'sudo -n sh 2>/dev/null; case $? in 1 | 126 | 127) exec sh; esac'`;

/** A shell that ended while the connection lived, with what it said. */
export class ShellEnded extends ConnectionLost {
  readonly lastWords: string;

  constructor(lastWords: string) {
    super();
    this.lastWords = lastWords;
  }
}

/**
 * One `sh` in the guest, as root where sudo allows, that is fed commands on its standard input.
 * Nothing is installed or written there, and a question costs one round trip.
 */
export class GuestShell {
  private readonly channel: ClientChannel;
  // Random, so that nothing in a log can pass for the end of a reply.
  private readonly marker = `firstboot-${randomBytes(16).toString('hex')}`;
  private readonly waiting: { resolve: (reply: Buffer) => void; reject: (error: Error) => void }[] = [];
  private pieces: Buffer[] = [];
  private size = 0;
  private unsearched: Buffer = Buffer.alloc(0);
  private ending: Error | null = null;

  static async open(connection: Connection): Promise<GuestShell> {
    const shell = new GuestShell(await connection.exec(OPEN_SHELL), connection.closed);
    // The first reply also holds whatever the login printed.
    await shell.run('export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"');
    return shell;
  }

  private constructor(channel: ClientChannel, closed: AbortSignal) {
    this.channel = channel;
    channel.on('data', (chunk: Buffer) => this.receive(chunk));
    channel.stderr.resume();
    channel.on('close', () =>
      this.end(
        new ShellEnded(
          Buffer.concat([...this.pieces, this.unsearched])
            .toString('utf8', 0, 300)
            .trim(),
        ),
      ),
    );
    if (closed.aborted) this.end(new ConnectionLost());
    closed.addEventListener('abort', () => {
      this.end(new ConnectionLost());
      channel.end();
    });
  }

  /** The standard output of a command. Commands run in the order of the calls, and may be queued up. */
  run(command: string): Promise<Buffer> {
    if (this.ending) return Promise.reject(this.ending);
    this.channel.write(`{ ${command}\n} </dev/null 2>/dev/null; printf %s ${this.marker}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  async text(command: string): Promise<string> {
    return (await this.run(command)).toString();
  }

  private receive(chunk: Buffer): void {
    let rest = Buffer.concat([this.unsearched, chunk]);
    for (let at = rest.indexOf(this.marker); at !== -1; at = rest.indexOf(this.marker)) {
      this.waiting.shift()?.resolve(Buffer.concat([...this.pieces, rest.subarray(0, at)]));
      [this.pieces, this.size] = [[], 0];
      rest = rest.subarray(at + this.marker.length);
    }
    // The tail may be the start of a marker.
    const searched = Math.max(0, rest.length - this.marker.length);
    this.pieces.push(rest.subarray(0, searched));
    this.unsearched = rest.subarray(searched);
    if ((this.size += searched) > MAX_REPLY_BYTES) {
      this.end(new ShellEnded('The guest sent more than was asked for.'));
      this.channel.destroy();
    }
  }

  private end(reason: Error): void {
    this.ending ??= reason;
    this.pieces = [];
    for (const { reject } of this.waiting.splice(0)) reject(this.ending);
  }
}
