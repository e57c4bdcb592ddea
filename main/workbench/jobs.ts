// Work that may take long on someone's input, and so stays off the thread that holds the SSH sessions.
import type { DecodedView, NamedBytes } from '../../app/contract/documents.ts';
import type { LogFilter } from '../../app/contract/logs.ts';
import type { Preview, PreviewRequest } from '../../app/contract/preview.ts';
import type { LogSource } from '../../app/contract/run-terms.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import type { CarrierId } from '../../app/delivery/carriers.ts';
import type { EncodeOptions, Encoded } from '../../app/delivery/encode.ts';
import { scanLog } from '../../app/logs/scan.ts';
import type { ScanState, Scanned } from '../../app/logs/scan.ts';
import type { Exported } from '../../app/share/export.ts';
import type { ChunkPlace } from '../store/recording.ts';
import type { ExportRequest } from '../teach/export-run.ts';
import { readChunks } from './read-chunks.ts';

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

  async encode({
    userData,
    provider,
    options,
  }: {
    userData: UserData;
    provider: CarrierId;
    options: EncodeOptions;
  }): Promise<Encoded> {
    return (await import('../../app/delivery/encode.ts')).encode(userData, provider, options);
  },

  async decode(file: NamedBytes): Promise<DecodedView> {
    const { decode, toEditableFiles } = await import('../../app/userdata/decode.ts');
    const decoded = await decode(file);
    return { layers: decoded.layers, problems: decoded.problems, files: toEditableFiles(decoded) };
  },

  async export(request: ExportRequest): Promise<Exported> {
    return (await import('../teach/export-run.ts')).exportRun(request);
  },

  scan({ path, chunks, source, filter, state }: ScanRequest): Scanned {
    return scanLog(readChunks(path, chunks), source, filter, state);
  },
};
