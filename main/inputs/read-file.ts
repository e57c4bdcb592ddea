import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { messageOf, refused } from '../../app/errors.ts';
import { MAX_BYTES } from '../../app/userdata/limits.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** `-` is standard input. Reading stops at the limit, so an endless stream is refused as quickly as a huge file. */
export async function readLimited(path: string, limit: number = MAX_BYTES): Promise<Buffer> {
  const name = displayName(path);
  const blocks: Buffer[] = [];
  let size = 0;
  try {
    for await (const block of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      if ((size += block.length) > limit) break;
      blocks.push(block);
    }
  } catch (error) {
    throw refused(
      'unreadable-file',
      `Cannot read ${name}: ${REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}.`,
    );
  }
  if (size > limit)
    throw refused(
      'input-too-large',
      `${name} is larger than ${limit / 2 ** 20} MiB, the most that Firstboot reads.`,
    );
  return Buffer.concat(blocks);
}

export async function readText(path: string): Promise<string> {
  return requireUtf8(await readLimited(path), displayName(path), 'unreadable-file');
}

/** TextDecoder drops a byte order mark. */
export function requireUtf8(bytes: Uint8Array, name: string, code: string): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  throw refused(
    code,
    `${name} is not UTF-8 text. It may be UTF-16, as Windows PowerShell writes it, or in a code page. Save it as UTF-8.`,
  );
}

export function displayName(path: string): string {
  return path === '-' ? 'stdin' : path;
}
