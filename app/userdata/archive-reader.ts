import { LineCounter, Scalar, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { messageOf, refused } from '../errors.ts';
import { toBytes, toText } from './bytes.ts';
import { typeFromHeader } from './formats.ts';
import { MAX_YAML_ALIASES, requireParts } from './limits.ts';

export interface ArchiveEntry {
  type: string;
  declaredType: string | null;
  filename: string | null;
  /** Names in lower case. */
  headers: Record<string, string>;
  content: Uint8Array;
  line: number;
  /** Null unless the content is a literal block, whose lines are lines of the archive. */
  contentLine: number | null;
}

/** The entries of a `#cloud-config-archive`, or null if cloud-init would find no list in it. */
export function readArchive(archive: Uint8Array, name: string): ArchiveEntry[] | null {
  const lineCounter = new LineCounter();
  const document = parseDocument(toText(archive), { version: '1.1', uniqueKeys: false, lineCounter });
  if (document.errors.length > 0 || !isSeq(document.contents)) return null;
  requireParts(document.contents.items.length, name);

  let values: unknown[];
  try {
    values = document.toJS({ maxAliasCount: MAX_YAML_ALIASES }) as unknown[];
  } catch (error) {
    throw refused('yaml-aliases', `The aliases in ${name} cannot be expanded: ${messageOf(error)}.`);
  }
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  return document.contents.items.flatMap((node, index) => {
    const value = values[index];
    const fields = typeof value === 'string' ? { content: value } : value;
    if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) return [];
    const contentNode = isMap(node) ? node.get('content', true) : node;
    const isLiteral = isScalar(contentNode) && contentNode.type === Scalar.BLOCK_LITERAL;
    const contentLine =
      isLiteral && typeof contentNode.value === 'string' && contentNode.range
        ? lineAt(contentNode.range[0]) + 1
        : null;
    return [{ ...toEntry(fields as Record<string, unknown>), line: lineAt(node.range[0]), contentLine }];
  });
}

function toEntry(fields: Record<string, unknown>): Omit<ArchiveEntry, 'line' | 'contentLine'> {
  const { content: raw, type, filename, ...others } = fields;
  const isBinary = raw instanceof Uint8Array;
  const content = isBinary ? raw : toBytes(typeof raw === 'string' ? raw : '');
  const declaredType = typeof type === 'string' && type !== '' ? type.toLowerCase() : null;
  return {
    type:
      declaredType ??
      typeFromHeader(content) ??
      (isBinary ? 'application/octet-stream' : 'text/cloud-config'),
    declaredType,
    filename: typeof filename === 'string' ? filename : null,
    headers: Object.fromEntries(
      Object.entries(others).map(([key, value]) => [key.toLowerCase(), String(value)]),
    ),
    content,
  };
}
