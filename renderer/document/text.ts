import type { Finding } from '../../app/lint/finding.ts';
import { changePart, useDocument } from './store.ts';

export const BYTE_ORDER_MARK = '\ufeff';

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const texts = new WeakMap<Uint8Array, string | null>();

/** Null if the bytes are not UTF-8, and so could not be edited and given back unchanged. */
export function textOf(bytes: Uint8Array): string | null {
  if (!texts.has(bytes)) {
    try {
      texts.set(bytes, decoder.decode(bytes));
    } catch {
      texts.set(bytes, null);
    }
  }
  return texts.get(bytes) ?? null;
}

export function bytesOf(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export function linesOf(bytes: Uint8Array): string[] {
  return textOf(bytes)?.split(/\r?\n/) ?? [];
}

/** False if the lines no longer read as they did when the fix was offered. */
export function applyFix({ file, fix }: Finding): boolean {
  const part = useDocument.getState().parts.find(({ name }) => name === file);
  const text = part && textOf(part.bytes);
  if (!fix || !part || typeof text !== 'string') return false;
  const current = linesOf(part.bytes);
  if (fix.before.some((line, offset) => current[fix.line - 1 + offset] !== line)) return false;

  // Every other line keeps its own line end.
  const lines = text.split('\n');
  const carriageReturn = lines[fix.line - 1]?.endsWith('\r') ? '\r' : '';
  lines.splice(fix.line - 1, fix.before.length, ...fix.after.map((line) => line + carriageReturn));
  changePart(part.key, { bytes: bytesOf(lines.join('\n')) });
  return true;
}
