import { PEEKED_BYTES } from '../../app/contract/documents.ts';
import type { Document, NamedBytes } from '../../app/contract/documents.ts';
import { api } from '../connection/api.ts';
import { baseName, looseFiles } from '../document/store.ts';
import { playRecording } from '../replay/store.ts';
import { askToExplain } from '../runs/explain-dialog.tsx';
import { decodeIntoEditor } from './decode.tsx';
import { load, replaceDocument } from './open.tsx';

/** A path on main's machine, or a file that was dropped on a browser. */
type Source = string | File;

const RECORDING_NAME = /\.ndjson(?:\.gz)?$/i;
const RECORDING_START = '{"type":"started"';
const LOG_NAME = /\.log(?:[.-]\d+)?(?:\.gz)?$|\.tar(?:\.gz)?$|\.tgz$/i;
const LOG_START = /^(?:\d{4}-\d\d-\d\d [\d:,]+ - \S+\[[A-Z]+\]: |Cloud-init v\. )/;

/** For files that are dropped, or that the system hands over. What they are decides what happens. */
export async function receive(sources: Source[]): Promise<void> {
  const peeked = await Promise.all(sources.map(peek));
  const { source: recording } =
    peeked.find(({ name, start }) => RECORDING_NAME.test(name) || start.startsWith(RECORDING_START)) ?? {};
  if (recording)
    return playRecording(typeof recording === 'string' ? { path: recording } : await read(recording));
  if (peeked.some(({ name, start }) => LOG_NAME.test(name) || LOG_START.test(start)))
    return askToExplain(await Promise.all(sources.map(read)));

  const documents: Document[] = [];
  for (const source of sources) {
    const document = await load(typeof source === 'string' ? source : await read(source));
    if (!document) return;
    documents.push(document);
  }
  const files = documents.flatMap(({ project }) => project.files);
  const [only] = files;
  const isProject = documents[0]?.location?.kind === 'project';
  if (only && files.length === 1 && !isProject && (await isEncoded(only))) return decodeIntoEditor(only);
  if (documents[0]) await replaceDocument(documents.length === 1 ? documents[0] : looseFiles(files));
}

/** A file that cannot be read has no start, and opening it says why. */
async function peek(source: Source): Promise<{ source: Source; name: string; start: string }> {
  if (typeof source === 'string')
    return { source, name: baseName(source), start: (await api.files.peek({ path: source })) ?? '' };
  const start = await source
    .slice(0, PEEKED_BYTES)
    .text()
    .catch(() => '');
  return { source, name: source.name, start };
}

async function read(source: Source): Promise<NamedBytes> {
  if (typeof source === 'string') return api.files.read({ path: source, kind: 'log' });
  return { name: source.name, bytes: new Uint8Array(await source.arrayBuffer()) };
}

async function isEncoded(file: NamedBytes): Promise<boolean> {
  const { layers, problems } = await api.decode(file);
  return problems.length > 0 || layers[0]?.kind === 'base64' || layers[0]?.kind === 'gzip';
}
