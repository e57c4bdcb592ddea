import { formatBytes } from '../contract/wording.ts';
import { FirstbootError } from '../errors.ts';
import { isBlank, sameBytes, sha256, toBytes, toText } from '../userdata/bytes.ts';
import { gunzip, isGzip, isRuinedGzip } from '../userdata/encodings.ts';
import { isMime } from '../userdata/formats.ts';
import { peel } from '../userdata/layers.ts';
import { readParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { Delivery, Fingerprint } from './events.ts';

type Comparison = Pick<Delivery, 'status' | 'message'>;

const GUEST_COPY = "The guest's copy";

export function fingerprint(bytes: Uint8Array): Fingerprint {
  return { bytes: bytes.length, sha256: sha256(bytes) };
}

/** `sent` is null when nothing in particular is expected, and `held` when the guest's copy cannot be read. */
export async function compareDelivery(sent: Uint8Array | null, held: Uint8Array | null): Promise<Delivery> {
  return { ...(await compare(sent, held)), sent: sent && fingerprint(sent), held: held && fingerprint(held) };
}

async function compare(sent: Uint8Array | null, held: Uint8Array | null): Promise<Comparison> {
  if (!held)
    return {
      status: 'unverified',
      message: "Only root can read the guest's copy, and this login has no sudo.",
    };
  if (!sent)
    return {
      status: 'unverified',
      message: `The guest holds ${formatBytes(held.length)}, and there is nothing to compare it with.`,
    };
  if (sameBytes(sent, held))
    return {
      status: 'verified',
      message: `The guest holds the same ${formatBytes(sent.length)}, byte for byte.`,
    };
  if (isBlank(held) && !isBlank(sent)) {
    return {
      status: 'missing',
      message: `${formatBytes(sent.length)} were sent, and the guest holds ${held.length} bytes: the user-data was dropped on the way.`,
    };
  }
  try {
    const harmless = await harmlessDifference(sent, held);
    if (harmless) return { status: 'verified', message: `The guest holds the same content, ${harmless}.` };
    return altered(sent, held, describeDamage(sent, held));
  } catch (error) {
    if (error instanceof FirstbootError) return altered(sent, held, error.message);
    throw error;
  }
}

function altered(sent: Uint8Array, held: Uint8Array, how: string): Comparison {
  return {
    status: 'altered',
    message: `${formatBytes(sent.length)} were sent, and the guest holds ${formatBytes(held.length)}. ${how}`,
  };
}

/** cloud-init undoes exactly one layer of gzip. */
function unpacked(bytes: Uint8Array, what: string): Uint8Array {
  return isGzip(bytes) ? gunzip(bytes, what) : bytes;
}

function withoutFinalNewline(bytes: Uint8Array): Uint8Array {
  return bytes.at(-1) === 10 ? bytes.subarray(0, -1) : bytes;
}

function sameButForFinalNewline(left: Uint8Array, right: Uint8Array): boolean {
  return (
    sameBytes(left, right) ||
    sameBytes(withoutFinalNewline(left), right) ||
    sameBytes(left, withoutFinalNewline(right))
  );
}

async function harmlessDifference(sent: Uint8Array, held: Uint8Array): Promise<string | null> {
  const ours = unpacked(sent, 'The user-data');
  const theirs = unpacked(held, GUEST_COPY);
  if (sameBytes(ours, theirs)) return 'differing only in gzip';
  if (sameButForFinalNewline(ours, theirs)) return 'differing only in a final newline';
  if (!isMime(theirs)) return null;

  const ourParts = await readParts({ name: 'The user-data', bytes: ours });
  const theirParts = await readParts({ name: GUEST_COPY, bytes: theirs });
  let next = 0;
  for (const part of theirParts) if (isSamePart(ourParts[next], part)) next += 1;
  if (next === 0 || next < ourParts.length) return null;
  const added = theirParts.length - next;
  return `inside a MIME wrapper${added > 0 ? ` that adds ${added} ${added === 1 ? 'part' : 'parts'}` : ''}`;
}

function isSamePart(ours: Part | undefined, theirs: Part): boolean {
  return (
    ours?.type === theirs.type &&
    ours.headers['merge-type'] === theirs.headers['merge-type'] &&
    sameButForFinalNewline(ours.content, theirs.content)
  );
}

function describeDamage(sent: Uint8Array, held: Uint8Array): string {
  if (isRuinedGzip(held)) {
    return 'It is gzip that went through a UTF-8 string: each byte that is not valid UTF-8 became U+FFFD, and it cannot be unpacked.';
  }
  const { layers } = peel(held, GUEST_COPY);
  const depth = layers.findIndex(({ inner }) => sameBytes(inner, sent));
  if (depth !== -1) {
    const kinds = layers.slice(0, depth + 1).map(({ kind }) => kind);
    return `It is what was sent, wrapped in ${kinds.join(' and ')}: it was encoded once too often, and cloud-init does not undo that.`;
  }
  if (sameBytes(held, sent.subarray(0, held.length))) return 'It is cut off at that point.';

  const [ours, theirs] = [unpacked(sent, 'The user-data'), unpacked(held, GUEST_COPY)].map((bytes) =>
    toText(bytes).split('\n'),
  ) as [string[], string[]];
  if (
    sameBytes(toBytes(ours.join('\n').replaceAll('\r', '')), toBytes(theirs.join('\n').replaceAll('\r', '')))
  )
    return 'Its line ends were changed.';
  const index = [...ours, undefined].findIndex((line, at) => line !== theirs[at]);
  if (index === -1) return 'They differ in bytes that are not text.';
  const quote = (line: string | undefined): string =>
    line === undefined ? 'nothing' : JSON.stringify(line.slice(0, 80));
  return `They first differ on line ${index + 1}: ${quote(ours[index])} became ${quote(theirs[index])}.`;
}
