import { isUtf8 } from 'node:buffer';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { messageOf, refused } from '../../app/errors.ts';
import { splitSavedLog } from '../../app/run/saved-log.ts';
import type { LogPiece } from '../../app/run/saved-log.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { isGzip } from '../../app/userdata/encodings.ts';
import { markLayer } from '../../app/userdata/layers.ts';

export interface SavedFile {
  name: string;
  bytes: Uint8Array;
}

/** What saved logs and archives hold. */
export interface Saved {
  /** Oldest first. */
  pieces: LogPiece[];
  /** Files from `/run/cloud-init` and the guest's copy of the user-data, by their names. */
  state: Map<string, Uint8Array>;
}

/** For all the logs together, once they are unpacked. */
export const MAX_SAVED_BYTES = 256 * 1024 * 1024;

const LOG_MEMBER = /(?:^|\/)cloud-init(?:-output)?\.log(?:[.-]\d+)?(?:\.gz)?$/;
const STATE_MEMBER = /(?:^|\/)(status\.json|result\.json|\.instance-id|user-data\.txt)$/;
const SNIFFED_BYTES = 4096;

export async function openSaved(files: readonly SavedFile[]): Promise<Saved> {
  const logs: SavedFile[] = [];
  const state = new Map<string, Uint8Array>();
  const budget = { left: MAX_SAVED_BYTES };
  for (const file of files) {
    const bytes = await unpack(file, budget);
    if (!isTar(bytes)) {
      logs.push({ name: file.name, bytes });
      continue;
    }
    const members = await readMembers(file.name, bytes);
    const own = members.filter(({ name }) => LOG_MEMBER.test(name));
    if (own.length === 0)
      throw refused('no-logs', `${file.name} is an archive without cloud-init.log or cloud-init-output.log.`);
    for (const member of own)
      logs.push(isGzip(member.bytes) ? { ...member, bytes: await unpack(member, budget) } : member);
    for (const { name, bytes: content } of members) {
      const key = STATE_MEMBER.exec(name)?.[1];
      if (key && !name.includes('/instances/')) state.set(key, content);
    }
  }
  const pieces = logs
    .toSorted((left, right) => age(right) - age(left))
    .flatMap((log) => splitSavedLog(asText(log)));
  if (pieces.length === 0)
    throw refused(
      'no-logs',
      `There is nothing in ${files.map(({ name }) => name).join(', ') || 'the logs'} to explain.`,
    );
  return { pieces, state };
}

async function unpack({ name, bytes }: SavedFile, budget: { left: number }): Promise<Buffer> {
  const tooLarge = refused(
    'input-too-large',
    `With ${name}, the logs come to more than ${MAX_SAVED_BYTES / 2 ** 20} MiB, the most that Firstboot reads.`,
  );
  const content = !isGzip(bytes)
    ? asBuffer(bytes)
    : await promisify(gunzip)(bytes, { maxOutputLength: Math.max(1, budget.left) }).catch(
        (error: unknown) => {
          throw error instanceof RangeError
            ? tooLarge
            : refused('gzip-damaged', `Cannot unpack ${name}: ${messageOf(error)}.`);
        },
      );
  if ((budget.left -= content.length) < 0) throw tooLarge;
  return content;
}

function isTar(bytes: Buffer): boolean {
  return bytes.toString('latin1', 257, 262) === 'ustar';
}

/** Nothing is written to disk, so a member's name and links can do no harm. */
async function readMembers(name: string, tar: Buffer): Promise<SavedFile[]> {
  const members: SavedFile[] = [];
  const archive = extract();
  archive.end(tar);
  try {
    for await (const entry of archive) {
      const path = entry.header.name;
      const isWanted = entry.header.type === 'file' && (LOG_MEMBER.test(path) || STATE_MEMBER.test(path));
      const blocks: Buffer[] = [];
      for await (const block of entry) if (isWanted) blocks.push(block as Buffer);
      if (isWanted) members.push({ name: path, bytes: Buffer.concat(blocks) });
    }
  } catch (error) {
    throw refused('archive-damaged', `Cannot read the archive ${name}: ${messageOf(error)}.`);
  }
  return members;
}

/** logrotate numbers the older files upwards, or else dates them. */
function age({ name }: SavedFile): number {
  const [, number, date] = /\.log(?:\.(\d+)|-(\d{8}))(?:\.gz)?$/.exec(name) ?? [];
  return date ? 1e8 - Number(date) : Number(number ?? 0);
}

function asText({ name, bytes }: SavedFile): Uint8Array {
  const text = markLayer(bytes)?.inner ?? bytes;
  const start = text.subarray(0, SNIFFED_BYTES);
  // A script may print anything, but a log starts as text.
  if (
    start.subarray(0, 16).includes(0) ||
    (start.includes(0) && !isUtf8(start) && !/cloud-init/i.test(asBuffer(start).toString('latin1')))
  )
    throw refused('not-a-log', `${name} is neither a text log nor a .tar.gz from cloud-init collect-logs.`);
  return text;
}
