import { FileInput } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import { desktop } from '../connection/api.ts';
import { isDialogOpen } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';
import { receive } from './receive.ts';

const MAX_DROPPED_BYTES = 64 * 1024 * 1024;

/** Files may be dropped anywhere in the window. */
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
      if (event.type === 'drop' && !isDialogOpen()) attempt(onDrop([...event.dataTransfer.files]));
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

async function onDrop(dropped: File[]): Promise<void> {
  if (dropped.reduce((sum, { size }) => sum + size, 0) > MAX_DROPPED_BYTES)
    throw new Error('That is more than 64 MiB, the most that can be dropped here.');
  await receive(dropped.map((file) => desktop?.pathOf(file) || file));
}
