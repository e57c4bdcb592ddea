import type { GuestShell } from './guest-shell.ts';
import { quote } from './quote.ts';

export interface LogChunk {
  /** Counts the files that have had this name, as rotation replaces them. */
  generation: number;
  offset: number;
  bytes: Buffer;
}

interface Reading {
  inode: string;
  size: number;
  bytes: Buffer;
}

const READ_BYTES = 4 * 1024 * 1024;
// Each read starts this far back. If those bytes have changed, it is no longer the same file.
const OVERLAP_BYTES = 256;

/** A position in one of the guest's logs. It outlives connections, so no byte is lost or read twice. */
export class LogTail {
  readonly path: string;
  /** False if the file exists and this login may not read it. */
  isReadable = true;
  /** How much the file held beyond the last read. */
  backlog = 0;
  private generation = 0;
  private offset = 0;
  private overlap: Buffer = Buffer.alloc(0);
  private inode: string | null = null;

  constructor(path: string) {
    this.path = path;
  }

  /** Queues its first question at once, so that several tails can share a round trip. */
  async read(shell: GuestShell): Promise<LogChunk | null> {
    const live = await this.readFrom(shell, this.path);
    this.backlog = 0;
    if (!live) return null;
    if (this.continuesIn(live) && (this.offset === 0 || live.inode === this.inode)) return this.advance(live);

    const rotated = await this.findRotated(shell, live);
    if (rotated && rotated.size > this.offset) {
      const chunk = this.advance(rotated);
      this.backlog += live.size;
      return chunk;
    }
    // A new inode with the same bytes and no rotated twin is the same log, as after a remount.
    if (!rotated && this.continuesIn(live)) return this.advance(live);
    this.generation += 1;
    this.offset = 0;
    this.overlap = Buffer.alloc(0);
    this.backlog = live.size;
    return null;
  }

  private async readFrom(shell: GuestShell, path: string): Promise<Reading | null> {
    const file = quote(path);
    const start = this.offset - this.overlap.length + 1;
    const read = `{ stat -L -c '%i %s' /dev/stdin && tail -c +${start} | head -c ${READ_BYTES}; } <${file}`;
    const reply = await shell.run(
      `if [ -r ${file} ]; then ${read}; elif [ -e ${file} ]; then echo denied; fi`,
    );
    const endOfHead = reply.indexOf('\n');
    const [inode = '', size] = reply.toString('latin1', 0, Math.max(0, endOfHead)).split(' ');
    if (path === this.path) this.isReadable = inode !== 'denied';
    return size === undefined ? null : { inode, size: Number(size), bytes: reply.subarray(endOfHead + 1) };
  }

  private continuesIn({ bytes }: Reading): boolean {
    return bytes.subarray(0, this.overlap.length).equals(this.overlap);
  }

  /** Where the file went, whether it was renamed or copied and then emptied. */
  private async findRotated(shell: GuestShell, live: Reading): Promise<Reading | null> {
    const names = await shell.text(`ls -td ${quote(this.path)}?* | head -n 3`);
    for (const name of names.split('\n').filter(Boolean)) {
      const reading = await this.readFrom(shell, name);
      if (reading && reading.inode !== live.inode && this.continuesIn(reading)) return reading;
    }
    return null;
  }

  private advance(reading: Reading): LogChunk | null {
    const chunk = {
      generation: this.generation,
      offset: this.offset,
      bytes: reading.bytes.subarray(this.overlap.length),
    };
    this.inode = reading.inode;
    this.offset += chunk.bytes.length;
    this.overlap = Buffer.from(reading.bytes.subarray(-OVERLAP_BYTES));
    this.backlog = Math.max(0, reading.size - this.offset);
    return chunk.bytes.length > 0 ? chunk : null;
  }
}
