import { FileInput } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import type { Document, NamedBytes } from '../../app/contract/documents.ts';
import { api, desktop } from '../connection/api.ts';
import { looseFiles } from '../document/store.ts';
import { playRecording } from '../replay/store.ts';
import { askToExplain } from '../runs/explain-dialog.tsx';
import { isDialogOpen } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';
import { decodeIntoEditor } from './decode.tsx';
import { load, replaceDocument } from './open.tsx';

const MAX_DROPPED_BYTES = 64 * 1024 * 1024;
const RECORDING_NAME = /\.ndjson(?:\.gz)?$/i;
const RECORDING_START = '{"type":"started"';
const LOG_NAME = /\.log(?:[.-]\d+)?(?:\.gz)?$|\.tar(?:\.gz)?$|\.tgz$/i;
const LOG_START = /^(?:\d{4}-\d\d-\d\d [\d:,]+ - \S+\[[A-Z]+\]: |Cloud-init v\. )/;

/** Files may be dropped anywhere in the window. What they are decides what happens. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const owner = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      // Left alone, the editor would paste the file's name and the browser would navigate to it.
      event.preventDefault();
      event.stopPropagation();
      setIsOver(event.type === 'dragover' && !isDialogOpen());
      if (event.type === 'drop' && !isDialogOpen()) attempt(receive([...event.dataTransfer.files]));
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      window.addEventListener(type, onDrag, { capture: true, signal: owner.signal });
    return () => owner.abort();
  }, []);

  return (
    isOver && (
      <div className="drop-target empty">
        <FileInput />
        <h2>Drop to open</h2>
        <p>
          User-data opens in the editor, encoded user-data is decoded, logs are explained, and a recording is
          played.
        </p>
      </div>
    )
  );
}

async function receive(dropped: File[]): Promise<void> {
  if (dropped.reduce((sum, { size }) => sum + size, 0) > MAX_DROPPED_BYTES)
    throw new Error('That is more than 64 MiB, the most that can be dropped here.');
  const starts = await Promise.all(
    dropped.map((file) =>
      file
        .slice(0, 200)
        .text()
        .catch(() => ''),
    ),
  );
  const recording = dropped.find(
    ({ name }, index) => RECORDING_NAME.test(name) || starts[index]?.startsWith(RECORDING_START),
  );
  if (recording) return playRecording(await read(recording));
  if (dropped.some(({ name }, index) => LOG_NAME.test(name) || LOG_START.test(starts[index] ?? '')))
    return askToExplain(await Promise.all(dropped.map(read)));

  const documents: Document[] = [];
  for (const file of dropped) {
    const document = await load(desktop?.pathOf(file) || (await read(file)));
    if (!document) return;
    documents.push(document);
  }
  const files = documents.flatMap(({ project }) => project.files);
  const [only] = files;
  if (only && files.length === 1 && (await isEncoded(only))) return decodeIntoEditor(only);
  if (documents[0]) await replaceDocument(documents.length === 1 ? documents[0] : looseFiles(files));
}

async function read(file: File): Promise<NamedBytes> {
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

async function isEncoded(file: NamedBytes): Promise<boolean> {
  const { layers, problems } = await api.decode(file);
  return problems.length > 0 || layers[0]?.kind === 'base64' || layers[0]?.kind === 'gzip';
}
