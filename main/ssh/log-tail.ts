import type { GuestShell } from './guest-shell.ts';
import { quote } from '../../app/userdata/quote.ts';

export interface LogChunk {
  /** Counts the files that have had this name, as rotation replaces them. */
  generation: number;
  offset: number;
  bytes: Buffer;
}

interface Reading {
  file: string;
  inode: string;
  /** Unknown, and so infinite, for a compressed file whose end has not been reached. */
  size: number;
  bytes: Buffer;
}

type Shell = Pick<GuestShell, 'run'>;

const READ_BYTES = 4 * 1024 * 1024;
// Each read starts this far back. If those bytes have changed, it is no longer the same file.
const OVERLAP_BYTES = 256;
const ROTATED_SUFFIX = /^[.-]\d+(?:\.gz)?$/;

/**
 * A position in one of the guest's logs, read from its oldest rotated file on.
 * It outlives connections, so no byte is lost or read twice.
 */
export class LogTail {
  readonly path: string;
  /** False if the file exists and this login may not read it. */
  isReadable = true;
  /** How much the log held beyond the last read. Infinite while there are more files to go through. */
  backlog = 0;
  private file: string | null = null;
  private generation = 0;
  private offset = 0;
  private overlap: Buffer = Buffer.alloc(0);
  private inode: string | null = null;

  constructor(path: string) {
    this.path = path;
  }

  /** Queues its first question at once, so that several tails can share a round trip. */
  async read(shell: Shell): Promise<LogChunk | null> {
    const reading = await this.findPlace(shell);
    if (!reading) return null;
    const files = reading.file === this.path ? [] : await this.listFiles(shell);
    // Nothing below waits, so a link that drops cannot leave the position ahead of what was returned.
    const chunk = this.advance(reading);
    // A writer keeps a renamed file open, so that file is followed until a newer one has content.
    const next = files.includes(reading.file) ? files[files.indexOf(reading.file) + 1] : undefined;
    if (next && this.backlog === 0) this.startOver(next);
    if (next) this.backlog = Infinity;
    return chunk;
  }

  /** Reads from wherever the current file is now, whether it was renamed, copied and emptied, or compressed. */
  private async findPlace(shell: Shell): Promise<Reading | null> {
    const named = await this.readFrom(shell, this.file ?? (await this.listFiles(shell))[0] ?? this.path);
    this.backlog = 0;
    // A rotated file can be compressed between being listed and being read.
    if (this.offset === 0) return named ?? this.readCompressed(shell);
    if (named?.inode === this.inode && this.continuesIn(named)) return named;

    const files = await this.listFiles(shell);
    // The live file comes last. A new inode with the same bytes and no rotated twin is the same log, remounted.
    for (const file of [...files.filter((name) => name !== this.path).toReversed(), this.path]) {
      const reading = await this.readFrom(shell, file);
      if (reading && this.continuesIn(reading)) return reading;
    }
    if (files.includes(this.path)) {
      this.startOver(this.path);
      this.backlog = Infinity;
    }
    return null;
  }

  private async readCompressed(shell: Shell): Promise<Reading | null> {
    if (this.file === null || this.file === this.path) return null;
    const reading = await this.readFrom(shell, `${this.file}.gz`);
    if (!reading) [this.file, this.backlog] = [this.path, Infinity];
    return reading;
  }

  /** The files of this log that have content, oldest first. */
  private async listFiles(shell: Shell): Promise<string[]> {
    const log = quote(this.path);
    const reply = await shell.run(`
      { ls -trd ${log}[.-][0-9]*; echo ${log}; } |
        while read -r file; do [ -s "$file" ] && [ -r "$file" ] && echo "$file"; done`);
    const files = reply
      .toString()
      .split('\n')
      .filter((file) => file === this.path || ROTATED_SUFFIX.test(file.slice(this.path.length)));
    // Both exist while gzip is at work.
    return files.filter((file) => !(file.endsWith('.gz') && files.includes(file.slice(0, -3))));
  }

  private async readFrom(shell: Shell, file: string): Promise<Reading | null> {
    const isCompressed = file.endsWith('.gz');
    const start = this.offset - this.overlap.length;
    const content = `${isCompressed ? 'gzip -dc | ' : ''}tail -c +${start + 1} | head -c ${READ_BYTES}`;
    const name = quote(file);
    const reply = await shell.run(`
      if [ -r ${name} ]; then { stat -L -c '%i %s' /dev/stdin && ${content}; } <${name}
      elif [ -e ${name} ]; then echo denied; fi`);
    const endOfHead = reply.indexOf('\n');
    const [inode = '', storedSize] = reply.toString('latin1', 0, Math.max(0, endOfHead)).split(' ');
    if (file === this.path) this.isReadable = inode !== 'denied';
    if (storedSize === undefined) return null;
    const bytes = reply.subarray(endOfHead + 1);
    const unpackedSize = bytes.length < READ_BYTES ? start + bytes.length : Infinity;
    return { file, inode, bytes, size: isCompressed ? unpackedSize : Number(storedSize) };
  }

  private continuesIn({ bytes }: Reading): boolean {
    return bytes.subarray(0, this.overlap.length).equals(this.overlap);
  }

  private startOver(file: string): void {
    this.file = file;
    this.generation += 1;
    this.offset = 0;
    this.overlap = Buffer.alloc(0);
  }

  private advance({ file, inode, size, bytes }: Reading): LogChunk | null {
    const chunk = {
      generation: this.generation,
      offset: this.offset,
      bytes: bytes.subarray(this.overlap.length),
    };
    if (bytes.length > 0) this.file = file;
    this.inode = inode;
    this.offset += chunk.bytes.length;
    this.overlap = Buffer.from(bytes.subarray(-OVERLAP_BYTES));
    this.backlog = Math.max(0, size - this.offset);
    return chunk.bytes.length > 0 ? chunk : null;
  }
}
