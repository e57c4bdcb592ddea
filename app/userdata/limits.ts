import { refused } from '../errors.ts';

export const MAX_BYTES = 8 * 1024 * 1024;
export const MAX_LAYERS = 8;
export const MAX_PARTS = 256;
export const MAX_YAML_ALIASES = 100;

export function tooLarge(what: string): Error {
  return refused('input-too-large', `${what} is larger than 8 MiB, the most that Firstboot reads.`);
}

export function requireSize(size: number, what: string): void {
  if (size > MAX_BYTES) throw tooLarge(what);
}

export function requireLayers(count: number, what: string): void {
  if (count > MAX_LAYERS) {
    throw refused('too-many-layers', `${what} is wrapped in more than ${MAX_LAYERS} layers of encoding.`);
  }
}

export function requireParts(count: number, what: string): void {
  if (count > MAX_PARTS) throw refused('too-many-parts', `${what} has more than ${MAX_PARTS} parts.`);
}
