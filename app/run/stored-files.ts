import { asBuffer } from '../userdata/bytes.ts';
import type { SourceFile } from '../userdata/source.ts';
import type { StoredFile } from './events.ts';

export function toStoredBytes(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('base64');
}

export function fromStoredBytes(data: string): Buffer {
  return Buffer.from(data, 'base64');
}

export function toStoredFile({ bytes, ...rest }: SourceFile): StoredFile {
  return { ...rest, data: toStoredBytes(bytes) };
}

export function fromStoredFile({ data, ...rest }: StoredFile): SourceFile {
  return { ...rest, bytes: fromStoredBytes(data) };
}
