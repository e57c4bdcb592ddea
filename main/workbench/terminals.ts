import { randomUUID } from 'node:crypto';
import type { ClientChannel } from 'ssh2';
import { FirstbootError } from '../../app/errors.ts';
import type { OpenRuns } from './open-runs.ts';

interface Size {
  columns: number;
  rows: number;
}

interface Terminal {
  channel: ClientChannel;
  output: AsyncIterator<Buffer, undefined>;
  closing: AbortController;
}

/** Shells on guests. Output is pulled, so SSH's own flow control holds back a flood. */
export class Terminals {
  private readonly runs: OpenRuns;
  private readonly terminals = new Map<string, Terminal>();

  constructor(runs: OpenRuns) {
    this.runs = runs;
  }

  /** The shell ends with `owner`, which is the window's connection. */
  async open(runId: string, { columns, rows }: Size, owner: AbortSignal): Promise<string> {
    const id = randomUUID();
    const closing = new AbortController();
    owner.addEventListener('abort', () => this.close(id), { signal: closing.signal });
    const connection = await this.runs.connect(runId, closing.signal);
    try {
      const channel = await new Promise<ClientChannel>((resolve, reject) => {
        connection.client.shell({ term: 'xterm-256color', cols: columns, rows }, (error, opened) =>
          error ? reject(new FirstbootError('provider', 'no-shell', error.message)) : resolve(opened),
        );
      });
      this.terminals.set(id, { channel, output: channel[Symbol.asyncIterator](), closing });
      owner.throwIfAborted();
      return id;
    } catch (error) {
      closing.abort();
      throw error;
    }
  }

  async read(id: string): Promise<Uint8Array | null> {
    // A link that breaks ends the shell, like any other way of leaving it.
    const next = await this.terminals
      .get(id)
      ?.output.next()
      .catch(() => undefined);
    if (!next?.value) this.close(id);
    return next?.value ?? null;
  }

  write(id: string, bytes: Uint8Array): void {
    this.terminals.get(id)?.channel.write(bytes);
  }

  resize(id: string, { columns, rows }: Size): void {
    this.terminals.get(id)?.channel.setWindow(rows, columns, 0, 0);
  }

  close(id: string): void {
    const terminal = this.terminals.get(id);
    this.terminals.delete(id);
    terminal?.channel.destroy();
    terminal?.closing.abort();
  }

  closeAll(): void {
    for (const id of this.terminals.keys()) this.close(id);
  }
}
