// Keeps the editor in step with files that other programs change.
import { areUint8ArraysEqual } from 'uint8array-extras';
import { create } from 'zustand';
import type { Document, Location } from '../../app/contract/documents.ts';
import { api, messageOf } from '../connection/api.ts';
import { keepPolling } from '../connection/pacing.ts';
import { usePresenter } from '../presenter/store.ts';
import { attempt } from '../ui/toasts.tsx';
import { reloadDocument, useDocument } from './store.ts';

/** What the user has to decide on. */
export type DiskNews =
  | { kind: 'changed'; paths: string[]; document: Document }
  | { kind: 'deleted'; paths: string[] }
  | { kind: 'unreadable'; message: string };

export const useDisk = create<{ news: DiskNews | null }>(() => ({ news: null }));

export function followDisk(): void {
  let watching = new AbortController();
  const restart = (): void => {
    watching.abort();
    watching = new AbortController();
    const { signal } = watching;
    const { location, isSaving } = useDocument.getState();
    useDisk.setState({ news: null });
    // Half of our own save would look like someone else's.
    if (!location || isSaving) return;
    // A project's folder changes when a file that its manifest was waiting for appears.
    const paths = [...new Set([...Object.keys(location.hashes), location.path])];
    let seen = '';
    const onNews = (news: DiskNews | null): void => {
      // What was dismissed stays so, until it changes again.
      const key = JSON.stringify(news?.kind === 'changed' ? news.document.location : news);
      if (key !== seen) useDisk.setState({ news });
      seen = key;
    };
    const ask = async (tag: string | null): Promise<{ tag: string; value: DiskNews | null }> => {
      const polled = await api.files.watch({ paths, tag }, { signal });
      return { tag: polled.tag, value: await compare(location, polled.value) };
    };
    attempt(keepPolling(ask, (news) => settle(news, onNews), signal));
  };
  useDocument.subscribe((now, before) => {
    if (now.location !== before.location || now.isSaving !== before.isSaving) restart();
  });
  restart();
}

async function compare({ path, hashes }: Location, missing: string[]): Promise<DiskNews | null> {
  try {
    const opened = await api.files.open({ path });
    if (!('project' in opened) || !opened.location)
      return { kind: 'unreadable', message: `${path} now holds Terraform's output.` };
    const now = opened.location.hashes;
    const paths = Object.keys(now).filter((file) => now[file] !== hashes[file]);
    return paths.length > 0 ? { kind: 'changed', paths, document: opened } : null;
  } catch (error) {
    return missing.length > 0
      ? { kind: 'deleted', paths: missing }
      : { kind: 'unreadable', message: messageOf(error) };
  }
}

function settle(news: DiskNews | null, show: (news: DiskNews | null) => void): void {
  const { isDirty, isOnlyCopy } = useDocument.getState();
  if (isOnlyCopy !== (news?.kind === 'deleted')) useDocument.setState({ isOnlyCopy: !isOnlyCopy });
  if (news?.kind === 'changed' && (!isDirty || isInEditor(news.document))) reload(news.document);
  else show(news);
}

/** As when the same edit was made in both places. */
function isInEditor({ project: { files }, location }: Document): boolean {
  const { parts, attachments } = useDocument.getState();
  const isPlain = location?.kind === 'file' && parts.length === 1 && attachments.length === 0;
  return isPlain && files.every(({ bytes }) => parts.every((part) => areUint8ArraysEqual(part.bytes, bytes)));
}

export function reload(document: Document): void {
  // Before an audience, new text stays hidden until main has looked at it for secrets, as a new part does.
  reloadDocument(document, !usePresenter.getState().isOn);
}
