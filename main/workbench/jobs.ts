// Work that may take long on someone's input, and so stays off the thread that holds the SSH sessions.
import { closeSync, openSync, readSync } from 'node:fs';
import type { DecodedView, NamedBytes } from '../../app/contract/documents.ts';
import type { LogFilter } from '../../app/contract/logs.ts';
import type { Preview, PreviewRequest } from '../../app/contract/preview.ts';
import type { LogSource } from '../../app/contract/run-terms.ts';
import { scanLog } from '../../app/logs/scan.ts';
import type { ScanState, Scanned } from '../../app/logs/scan.ts';
import type { EventOf } from '../../app/run/events.ts';
import { fromStoredBytes } from '../../app/run/stored-files.ts';
import type { ChunkPlace } from '../store/recording.ts';

interface ScanRequest {
  path: string;
  chunks: ChunkPlace[];
  source: LogSource;
  filter: LogFilter;
  state: ScanState;
}

// A worker loads only what its own jobs need.
export const JOBS = {
  async preview(request: PreviewRequest): Promise<Preview> {
    return (await import('../../app/preview/preview.ts')).buildPreview(request);
  },

  async decode(file: NamedBytes): Promise<DecodedView> {
    const { decode, toEditableFiles } = await import('../../app/userdata/decode.ts');
    const decoded = await decode(file);
    return { layers: decoded.layers, problems: decoded.problems, files: toEditableFiles(decoded) };
  },

  scan({ path, chunks, source, filter, state }: ScanRequest): Scanned {
    return scanLog(readChunks(path, chunks), source, filter, state);
  },
};

function* readChunks(path: string, chunks: ChunkPlace[]): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  const buffer = Buffer.allocUnsafe(chunks.reduce((longest, { length }) => Math.max(longest, length), 0));
  try {
    for (const { position, length } of chunks) {
      const line = buffer.toString('latin1', 0, readSync(file, buffer, 0, length, position));
      yield fromStoredBytes((JSON.parse(line) as EventOf<'log'>).data);
    }
  } finally {
    closeSync(file);
  }
}
