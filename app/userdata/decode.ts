import { FirstbootError } from '../errors.ts';
import { isRuinedGzip } from './encodings.ts';
import { UNRECOGNISED, isMime, typeFromHeader } from './formats.ts';
import { peel } from './layers.ts';
import type { LayerKind } from './layers.ts';
import { requireLayers, requireParts, requireSize } from './limits.ts';
import { guestName, readParts } from './parts.ts';
import type { Part } from './parts.ts';
import type { SourceFile } from './source.ts';

export interface Decoded {
  /** Outermost first. `bytes` is the size of what the layer held. */
  layers: { kind: LayerKind | 'mime' | 'archive'; bytes: number }[];
  problems: {
    code: 'double-base64' | 'double-gzip' | 'gzip-ruined' | 'gzip-damaged' | 'mime-no-parts';
    message: string;
  }[];
  parts: Pick<Part, 'type' | 'filename' | 'headers' | 'content'>[];
}

const EXTENSIONS: Record<string, string> = {
  'text/cloud-config': '.yaml',
  'text/cloud-config-archive': '.yaml',
  'text/jinja2': '.j2',
  'text/part-handler': '.py',
  'text/cloud-boothook': '.sh',
};

/** Peels any stack of base64, gzip and MIME, inside parts too. */
export async function decode(file: SourceFile): Promise<Decoded> {
  const decoded: Decoded = { layers: [], problems: [], parts: [] };
  await decodeInto(decoded, file, 0, null);
  return decoded;
}

async function decodeInto(
  decoded: Decoded,
  file: SourceFile,
  depth: number,
  outer: Part | null,
): Promise<void> {
  const { layers, content } = peelOrReport(decoded, file);
  const kinds = layers.map(({ kind }) => kind);
  decoded.layers.push(...layers.map(({ kind, inner }) => ({ kind, bytes: inner.length })));
  decoded.problems.push(...findProblems(kinds, content));

  const isContainer = isMime(content) || (!outer && typeFromHeader(content) === 'text/cloud-config-archive');
  requireLayers(depth + layers.length + Number(isContainer), file.name);
  const parts = await readParts({ name: file.name, bytes: content });
  if (!isContainer) {
    const [part] = parts as [Part];
    const unwrapped = { ...part, filename: outer?.filename ?? null, headers: outer?.headers ?? {} };
    return addPart(decoded, outer && layers.length === 0 ? outer : unwrapped, file.name);
  }
  if (isMime(content) && parts.length === 0) {
    decoded.problems.push({
      code: 'mime-no-parts',
      message: 'It is MIME, but no line of it is the boundary that its header names, so it has no parts.',
    });
    return addPart(decoded, { type: UNRECOGNISED, filename: null, headers: {}, content }, file.name);
  }

  const bytes = parts.reduce((sum, part) => sum + part.content.length, 0);
  if (isMime(content)) decoded.layers.push({ kind: 'mime', bytes });
  if (parts.some(({ origin }) => origin.inGzipPart)) decoded.layers.push({ kind: 'gzip', bytes });
  if (parts.some(({ origin }) => origin.container === 'archive'))
    decoded.layers.push({ kind: 'archive', bytes });
  for (const part of parts)
    await decodeInto(decoded, { name: file.name, bytes: part.content }, depth + layers.length + 1, part);
}

function addPart({ parts }: Decoded, part: Decoded['parts'][number], name: string): void {
  parts.push(part);
  requireParts(parts.length, name);
  requireSize(
    parts.reduce((sum, { content }) => sum + content.length, 0),
    `${name}, once unpacked,`,
  );
}

function peelOrReport(decoded: Decoded, { name, bytes }: SourceFile): ReturnType<typeof peel> {
  try {
    return peel(bytes, name);
  } catch (error) {
    if (!(error instanceof FirstbootError) || error.code !== 'gzip-damaged') throw error;
    decoded.problems.push({ code: 'gzip-damaged', message: error.message });
    return { layers: [], content: bytes };
  }
}

function findProblems(kinds: LayerKind[], content: Uint8Array): Decoded['problems'] {
  const problems: Decoded['problems'] = [];
  const times = (kind: LayerKind): number => kinds.filter((other) => other === kind).length;
  if (times('base64') > 1) {
    problems.push({
      code: 'double-base64',
      message: `It is encoded as base64 ${times('base64')} times. An API undoes one layer, and most guests ignore what is left.`,
    });
  }
  if (times('gzip') > 1) {
    problems.push({
      code: 'double-gzip',
      message: `It is compressed ${times('gzip')} times, and cloud-init unpacks it once.`,
    });
  }
  if (isRuinedGzip(content)) {
    problems.push({
      code: 'gzip-ruined',
      message:
        'It is gzip that went through a UTF-8 string. That replaced some of its bytes, so it cannot be unpacked.',
    });
  }
  return problems;
}

/** The parts as files for an editor, which encode back to user-data that does the same. */
export function toEditableFiles({ parts }: Decoded): SourceFile[] {
  const names = new Set<string>();
  return parts.map((part, index) => {
    const name = guestName(part, index).replace(/^.*[\\/]/, '');
    const extension = EXTENSIONS[part.type] ?? (part.type.includes('shellscript') ? '.sh' : '.txt');
    const isImplied = part.type === (typeFromHeader(part.content) ?? UNRECOGNISED);
    const merge = part.headers['merge-type'] ?? part.headers['x-merge-type'];
    const wanted = /[^.]\./.test(name) ? name : name + extension;
    const unique = names.has(wanted) ? `${index + 1}-${wanted}` : wanted;
    names.add(unique);
    return {
      name: unique,
      bytes: part.content,
      ...(!isImplied && { type: part.type }),
      ...(merge && { merge }),
    };
  });
}
