import { child, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlNode } from '../cloud-config/yaml-nodes.ts';
import { readYaml } from '../cloud-config/yaml-reader.ts';
import { toBytes, toText } from './bytes.ts';
import { typeFromHeader } from './formats.ts';
import { requireParts } from './limits.ts';
import type { Part } from './parts.ts';

export interface ArchiveEntry extends Omit<Part, 'origin'> {
  line: number;
  /** Null unless the content is a literal block, whose lines are lines of the archive. */
  contentLine: number | null;
}

/** The entries of a `#cloud-config-archive`, or null if cloud-init would find no list in it. */
export function readArchive(archive: Uint8Array, name: string): ArchiveEntry[] | null {
  const { root } = readYaml(toText(archive), name);
  if (root?.kind !== 'list') return null;
  requireParts(root.items.length, name);
  return root.items.filter((item) => item.kind === 'map' || stringOf(item) !== undefined).map(toEntry);
}

function toEntry(item: YamlNode): ArchiveEntry {
  const node = item.kind === 'map' ? child(item, 'content') : item;
  const scalar = node?.kind === 'scalar' ? node : undefined;
  const binary = scalar?.value instanceof Uint8Array ? scalar.value : null;
  const content = binary ?? toBytes(stringOf(scalar) ?? '');
  const declaredType = stringOf(child(item, 'type'))?.toLowerCase() || null;
  const headers = [...(item.kind === 'map' ? item.entries : [])].flatMap(([key, { value }]) =>
    value.kind === 'scalar' && !/^(content|type|filename)$/.test(key)
      ? [[key.toLowerCase(), value.text] as const]
      : [],
  );
  return {
    type:
      declaredType ?? typeFromHeader(content) ?? (binary ? 'application/octet-stream' : 'text/cloud-config'),
    declaredType,
    filename: stringOf(child(item, 'filename')) ?? null,
    headers: Object.fromEntries(headers),
    content,
    line: item.line,
    contentLine: scalar?.style === 'literal' && !binary ? scalar.line + 1 : null,
  };
}
