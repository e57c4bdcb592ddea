import type { Location } from '../../app/contract/documents.ts';
import type { Recent } from '../../app/contract/window.ts';
import { api } from '../connection/api.ts';
import { remember, usePreferences } from '../connection/preferences.ts';
import { useDocument } from '../document/store.ts';
import { load, replaceDocument } from './open.tsx';

const MOST_RECENT = 10;

/** Whatever is opened or saved goes to the top of the list. */
export function followRecent(): void {
  useDocument.subscribe(({ location }, before) => {
    if (location && location !== before.location) note(location);
  });
}

function note({ kind, path }: Location): void {
  if (usePreferences.getState().recent[0]?.path !== path)
    remember({ recent: [{ kind, path }, ...without(path)].slice(0, MOST_RECENT) });
}

function without(path: string): Recent[] {
  return usePreferences.getState().recent.filter((other) => other.path !== path);
}

export async function openRecent(path: string): Promise<void> {
  if ((await api.files.peek({ path })) === null) {
    remember({ recent: without(path) });
    throw new Error(`${path} is no longer there, and has been taken off the list.`);
  }
  const document = await load(path);
  if (document) await replaceDocument(document);
}

export function clearRecent(): void {
  remember({ recent: [] });
}
