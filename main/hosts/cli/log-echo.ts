import { StringDecoder } from 'node:string_decoder';
import { plural } from '../../../app/contract/wording.ts';
import { printable } from './output.ts';

// A line that never ends is printed in pieces.
const LONGEST_LINE = 8192;
// What a flood may print: this much at once, and then this much a second.
const BURST_BYTES = 1024 * 1024;
const BYTES_PER_MS = 32;
// The end of a flood is kept, because that is where it says what went wrong.
const TAIL_BYTES = 4096;

export interface EchoOptions {
  /** Starts every line, so that none of the guest's can pass for ours. */
  margin: string;
  isShown: (line: string) => boolean;
  write: (text: string) => void;
}

/** Prints one log for a person to read along. The recording keeps every byte, whatever is left out here. */
export class LogEcho {
  private readonly options: EchoOptions;
  private decoder = new StringDecoder();
  private rest = '';
  private allowance = BURST_BYTES;
  private lastAt: number | null = null;
  private held: Buffer = Buffer.alloc(0);
  private heldLines = 0;

  constructor(options: EchoOptions) {
    this.options = options;
  }

  /** `at` is in milliseconds, on any clock. */
  take(bytes: Buffer, at: number): void {
    const elapsed = Math.max(0, at - (this.lastAt ?? at));
    this.lastAt = at;
    this.allowance = Math.min(BURST_BYTES, this.allowance + elapsed * BYTES_PER_MS);
    if (bytes.length > this.allowance) return this.hold(bytes);
    this.allowance -= bytes.length;
    this.catchUp();
    this.print(bytes);
  }

  /** Keeps only the end of these bytes, for `catchUp`. */
  private hold(bytes: Buffer): void {
    this.heldLines += countLines(bytes);
    const isCut = this.held.length + bytes.length > TAIL_BYTES;
    this.held = Buffer.concat([this.held, bytes.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    if (isCut) [this.rest, this.decoder] = ['', new StringDecoder()];
  }

  /** Says how much was left out, and prints the end of it. */
  catchUp(): void {
    const { held, heldLines } = this;
    [this.held, this.heldLines] = [Buffer.alloc(0), 0];
    if (held.length < TAIL_BYTES) return this.print(held);
    const tail = held.subarray(held.subarray(0, -1).indexOf('\n') + 1);
    const leftOut = plural(Math.max(1, heldLines - countLines(tail)), 'line');
    this.writeLines([`… ${leftOut} left out here. The recording has all of it.`]);
    this.print(tail);
  }

  close(): void {
    this.catchUp();
    if (this.rest !== '') this.print(Buffer.from('\n'));
  }

  private print(bytes: Buffer): void {
    const lines = (this.rest + this.decoder.write(bytes)).split('\n');
    this.rest = (lines.at(-1)?.length ?? 0) > LONGEST_LINE ? '' : (lines.pop() ?? '');
    // Of a progress bar, only the last state is kept.
    const lastStates = lines.map((line) => printable(line.split('\r').findLast(Boolean) ?? ''));
    this.writeLines(lastStates.filter((line) => this.options.isShown(line)));
  }

  private writeLines(lines: string[]): void {
    if (lines.length === 0) return;
    const { margin, write } = this.options;
    write(lines.map((line) => `${margin}${line}\n`).join(''));
  }
}

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at !== -1; at = bytes.indexOf(10, at + 1)) count += 1;
  return count;
}
