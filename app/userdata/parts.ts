import { gunzip } from './encodings.ts';
import { GZIP_TYPES, UNRECOGNISED, effectiveType, isMime, typeFromHeader } from './formats.ts';
import { requireParts, requireSize } from './limits.ts';
import type { MimePart } from './mime-reader.ts';
import type { SourceFile } from './source.ts';

/** One piece of user-data, as cloud-init hands it to a handler. */
export interface Part {
  type: string;
  /** The label that a MIME header, an archive entry or a project gave it. */
  declaredType: string | null;
  filename: string | null;
  /** Its MIME headers or the other keys of its archive entry, with names in lower case. */
  headers: Record<string, string>;
  content: Uint8Array;
  origin: Origin;
}

export interface Origin {
  file: string;
  container: 'file' | 'mime' | 'archive';
  /** It sits in a gzip MIME part, which keeps only ASCII intact. */
  inGzipPart: boolean;
  /** The line of the file that introduces the part. */
  line: number;
  /** The line of the file on which its content starts, or null if the content is encoded there. */
  contentLine: number | null;
}

/** The line of the user's file that holds a line of the part, or else the line that introduces the part. */
export function lineInFile(origin: Origin, lineInPart: number): number {
  return origin.contentLine === null ? origin.line : origin.contentLine + lineInPart - 1;
}

/**
 * Splits a file whose outer layers are already off (see `peel`) the way cloud-init does.
 * An archive that holds no list stays one part of the archive type.
 */
export async function readParts(file: SourceFile): Promise<Part[]> {
  return openArchives(await readTopLevelParts(file));
}

export async function openArchives(topLevel: readonly Part[]): Promise<Part[]> {
  const parts: Part[] = [];
  let size = 0;
  for (const part of topLevel) {
    for (const inner of part.type === 'text/cloud-config-archive' ? await openArchive(part) : [part]) {
      requireParts(parts.push(inner), part.origin.file);
      requireSize((size += inner.content.length), `${part.origin.file}, once unpacked,`);
    }
  }
  return parts;
}

/** Like `readParts`, but archives stay closed. */
export async function readTopLevelParts(file: SourceFile): Promise<Part[]> {
  if (!isMime(file.bytes)) return [wholeFile(file)];
  // The parsers load on demand: most user-data needs neither, and the CLI should start quickly.
  const { readMime } = await import('./mime-reader.ts');
  let unpackedSize = 0;
  return (await readMime(file.bytes, file.name)).map((mimePart) => {
    const part = fromMime(mimePart, file.name);
    unpackedSize += part.content.length;
    requireSize(unpackedSize, `${file.name}, once unpacked,`);
    return part;
  });
}

function wholeFile({ name, bytes, type, merge }: SourceFile): Part {
  return {
    type: type ? effectiveType(type, bytes) : (typeFromHeader(bytes) ?? UNRECOGNISED),
    declaredType: type ?? null,
    filename: null,
    headers: merge ? { 'merge-type': merge } : {},
    content: bytes,
    origin: { file: name, container: 'file', inGzipPart: false, line: 1, contentLine: 1 },
  };
}

function fromMime({ type, filename, headers, content, line, bodyLine }: MimePart, file: string): Part {
  const inGzipPart = GZIP_TYPES.has(type);
  const unpacked = inGzipPart ? gunzip(content, `The part on line ${line} of ${file}`) : content;
  const isEncoded = inGzipPart || /base64|quoted-printable/i.test(headers['content-transfer-encoding'] ?? '');
  return {
    type: effectiveType(inGzipPart ? 'text/plain' : type, unpacked),
    declaredType: type,
    filename,
    // cloud-init copies only this one to what it unpacks.
    headers: inGzipPart
      ? Object.fromEntries(Object.entries(headers).filter(([key]) => key === 'launch-index'))
      : headers,
    content: unpacked,
    origin: { file, container: 'mime', inGzipPart, line, contentLine: isEncoded ? null : bodyLine },
  };
}

async function openArchive(archive: Part): Promise<Part[]> {
  const { readArchive } = await import('./archive-reader.ts');
  const outer = archive.origin;
  const entries = readArchive(archive.content, outer.file);
  if (!entries) return [archive];
  return entries.map(({ line, contentLine, ...entry }) => ({
    ...entry,
    origin: {
      ...outer,
      container: 'archive',
      line: lineInFile(outer, line),
      contentLine: contentLine === null || outer.contentLine === null ? null : lineInFile(outer, contentLine),
    },
  }));
}

/** The name that cloud-init gives a part in its logs and in the guest's `scripts` folder. */
export function guestName(part: Pick<Part, 'filename'>, index: number): string {
  return part.filename ?? `part-${String(index + 1).padStart(3, '0')}`;
}
