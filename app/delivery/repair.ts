import { peel } from '../userdata/layers.ts';
import type { Layer, LayerKind } from '../userdata/layers.ts';
import type { SourceFile } from '../userdata/source.ts';
import type { Step } from './steps.ts';

const REPAIRS: Record<LayerKind, Omit<Step, 'bytes'>> = {
  'utf-8-bom': { id: 'remove-bom', label: 'Remove the byte order mark' },
  'utf-16': { id: 'from-utf-16', label: 'Convert UTF-16 to UTF-8' },
  base64: { id: 'from-base64', label: 'Undo base64, so that it is not encoded twice' },
  gzip: { id: 'gunzip', label: 'Unpack gzip' },
};

export interface Repaired {
  /** With every layer off. */
  file: SourceFile;
  steps: Step[];
  /** The user's own gzip, if the last layer was one, and the steps that lead to it. */
  ownGzip: { bytes: Uint8Array; steps: Step[] } | null;
}

export function repair(file: SourceFile, nameTheFile: boolean): Repaired {
  const { layers, content } = peel(file.bytes, file.name);
  const steps = layers.map(({ kind, inner }: Layer) => ({
    id: REPAIRS[kind].id,
    label: REPAIRS[kind].label + (nameTheFile ? ` (${file.name})` : ''),
    bytes: inner.length,
  }));
  const ownGzip =
    layers.at(-1)?.kind === 'gzip'
      ? { bytes: layers.at(-2)?.inner ?? file.bytes, steps: steps.slice(0, -1) }
      : null;
  return { file: { ...file, bytes: content }, steps, ownGzip };
}
