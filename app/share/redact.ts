// Works on events as plain JSON, so that a field or an event that is added later is covered from the start.
import { SECRET_LABELS } from '../contract/share.ts';
import type { Hidden, SecretKind } from '../contract/share.ts';
import { fromStoredBytes, toStoredBytes } from '../run/stored-files.ts';
import { toBytes } from '../userdata/bytes.ts';
import { Masker, mapStrings } from './masker.ts';
import type { OnHidden } from './masker.ts';

export type StoredEvent = { type: string } & Record<string, unknown>;
type Chunk = StoredEvent & { data: string };

const MOST_SAMPLES = 3;
const PLACES: Record<string, string> = {
  started: 'user-data',
  delivery: "guest's copy",
  verdict: 'causes',
  check: 'checks',
  step: 'steps',
  created: 'host',
};

export function redactEvents(
  events: readonly StoredEvent[],
  masker: Masker = new Masker(),
): { events: StoredEvent[]; hidden: Hidden[] } {
  const logs = joinLogs(events);
  for (const event of events) if (!isChunk(event)) learnEvent(masker, event);
  for (const { bytes } of logs) masker.learn(bytes);
  hideChecksums(masker, events);

  const hidden = new Map<SecretKind, Hidden>();
  const noteIn =
    (place: string): OnHidden =>
    (kind, line) => {
      const entry = hidden.get(kind) ?? { kind, count: 0, places: [], samples: [] };
      entry.count += 1;
      if (!entry.places.includes(place)) entry.places.push(place);
      if (/[^*]/.test(line) && entry.samples.length < MOST_SAMPLES && !entry.samples.includes(line))
        entry.samples.push(line);
      hidden.set(kind, entry);
    };

  const redacted = events.map((event) => {
    const onHidden = noteIn(PLACES[event.type] ?? 'progress');
    return mapStrings(isChunk(event) ? { ...event, data: '' } : event, (text, field) =>
      holdsBytes(text, field)
        ? toStoredBytes(masker.maskBytes(fromStoredBytes(text), onHidden))
        : masker.maskText(text, onHidden),
    );
  });
  // Masking keeps every length, so the whole log is masked at once and cut where it was cut before.
  for (const { name, bytes, chunks } of logs) {
    const masked = masker.maskLog(bytes, noteIn(`${name} log`));
    for (const { index, start, end } of chunks)
      Object.assign(redacted[index] ?? {}, { data: toStoredBytes(masked.subarray(start, end)) });
  }
  const kinds = Object.keys(SECRET_LABELS) as SecretKind[];
  return { events: redacted, hidden: kinds.flatMap((kind) => hidden.get(kind) ?? []) };
}

export function learnEvent(masker: Masker, event: object): void {
  mapStrings(event, (text, field) => {
    if (field === 'secrets') masker.remember(text, 'variable');
    return text;
  });
  mapStrings(event, (text, field) => {
    masker.learn(holdsBytes(text, field) ? fromStoredBytes(text) : toBytes(text));
    return text;
  });
}

/** With all the rest of the user-data in view, its hash would let a reader try passwords until one fits. */
function hideChecksums(masker: Masker, events: readonly StoredEvent[]): void {
  const checksums: string[] = [];
  let hasSecret = false;
  const look = (text: string, field: string): string => {
    if (field === 'sha256') checksums.push(text);
    if (holdsBytes(text, field)) masker.maskBytes(fromStoredBytes(text), () => (hasSecret = true));
    return text;
  };
  for (const event of events) if (!isChunk(event)) mapStrings(event, look);
  if (hasSecret) for (const checksum of checksums) masker.remember(checksum, 'checksum');
}

function holdsBytes(text: string, field: string): boolean {
  return (
    (field === 'data' || field === 'payload') &&
    toStoredBytes(fromStoredBytes(text)) === text.replace(/\s/g, '')
  );
}

function isChunk(event: StoredEvent): event is Chunk {
  return typeof event['data'] === 'string' && typeof event['offset'] === 'number';
}

interface JoinedLog {
  name: string;
  bytes: Buffer;
  chunks: { index: number; start: number; end: number }[];
}

function joinLogs(events: readonly StoredEvent[]): JoinedLog[] {
  const logs = new Map<string, { pieces: Buffer[]; chunks: JoinedLog['chunks'] }>();
  events.forEach((event, index) => {
    if (!isChunk(event)) return;
    const name = typeof event['source'] === 'string' ? event['source'] : event.type;
    const log = logs.get(name) ?? { pieces: [], chunks: [] };
    const [piece, start] = [fromStoredBytes(event.data), log.chunks.at(-1)?.end ?? 0];
    log.pieces.push(piece);
    log.chunks.push({ index, start, end: start + piece.length });
    logs.set(name, log);
  });
  return [...logs].map(([name, { pieces, chunks }]) => ({ name, bytes: Buffer.concat(pieces), chunks }));
}
