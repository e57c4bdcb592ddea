import { isUtf8 } from 'node:buffer';
import { startsWith, toBytes, toText } from './bytes.ts';
import { gunzip, isGzip, isRuinedGzip } from './encodings.ts';
import { typeFromHeader } from './formats.ts';
import { requireLayers, requireSize } from './limits.ts';

export type LayerKind = 'utf-8-bom' | 'utf-16' | 'base64' | 'gzip';

export interface Layer {
  kind: LayerKind;
  /** What is left once this layer is taken off. */
  inner: Uint8Array;
}

export interface Peeled {
  /** Outermost first. */
  layers: Layer[];
  content: Uint8Array;
}

const BYTE_ORDER_MARKS = [
  { mark: [0xef, 0xbb, 0xbf], encoding: 'utf-8', kind: 'utf-8-bom' },
  { mark: [0xff, 0xfe], encoding: 'utf-16le', kind: 'utf-16' },
  { mark: [0xfe, 0xff], encoding: 'utf-16be', kind: 'utf-16' },
] as const;

// Anything shorter is as likely to be a word as an encoding.
const SHORTEST_BASE64 = 8;

/** Takes off byte order marks, base64 and gzip, in whatever order they were put on. */
export function peel(bytes: Uint8Array, name: string): Peeled {
  requireSize(bytes.length, name);
  const layers: Layer[] = [];
  let content = bytes;
  for (let layer = outerLayer(content, name); layer; layer = outerLayer(content, name)) {
    layers.push(layer);
    requireLayers(layers.length, name);
    content = layer.inner;
  }
  return { layers, content };
}

function outerLayer(bytes: Uint8Array, name: string): Layer | null {
  if (isGzip(bytes)) return { kind: 'gzip', inner: gunzip(bytes, name) };
  return markLayer(bytes) ?? base64Layer(bytes);
}

export function markLayer(bytes: Uint8Array): Layer | null {
  const found = BYTE_ORDER_MARKS.find(({ mark }) => startsWith(bytes, mark));
  return found ? { kind: found.kind, inner: toBytes(new TextDecoder(found.encoding).decode(bytes)) } : null;
}

function base64Layer(bytes: Uint8Array): Layer | null {
  // A copy from JSON or from `terraform output` has quotes, and one from YAML has indented lines.
  const quoted = toText(bytes).trim();
  if (!/^"?[A-Za-z0-9+/]/.test(quoted)) return null;
  const text = (quoted.startsWith('"') && quoted.endsWith('"') ? quoted.slice(1, -1) : quoted)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .join('');
  if (text.length < SHORTEST_BASE64 || !/^[A-Za-z0-9+/]+={0,2}$/.test(text)) return null;
  const inner = Buffer.from(text, 'base64');
  const isMeaningful =
    isGzip(inner) ||
    isRuinedGzip(inner) ||
    markLayer(inner) !== null ||
    typeFromHeader(inner) !== null ||
    isText(inner);
  return isMeaningful ? { kind: 'base64', inner } : null;
}

/** UTF-8 that an editor can show and give back unchanged. */
export function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !/[^\P{Cc}\t\n\v\f\r\x1b\x7f-\x9f]/u.test(toText(bytes)); // oxlint-disable-line no-control-regex
}
