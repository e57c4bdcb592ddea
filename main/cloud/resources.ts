import { readMark } from '../../app/cloud/mark.ts';
import type { Resource } from './cloud.ts';

/** A list of one if any of `texts` is a mark, for use with `flatMap`. */
export function ifMarked(
  kind: string,
  id: string | number | undefined,
  texts: readonly (string | null | undefined)[],
  region: string | null = null,
): Resource[] {
  const mark = texts.map(readMark).find(Boolean);
  return mark && id !== undefined ? [{ kind, id: String(id), mark, region }] : [];
}

export function fromBase64(text: string | null | undefined): Uint8Array {
  return Buffer.from(text ?? '', 'base64');
}
