import type { Template } from '../../app/lint/templates.ts';
import type { Document } from '../../app/contract/documents.ts';
import { api, info } from '../connection/api.ts';
import { coalesced } from '../connection/pacing.ts';
import { attempt, toast } from '../ui/toasts.tsx';
import { currentProject, looseFiles, showDocument, useDocument, useSettings } from './store.ts';
import { bytesOf } from './text.ts';

// At most this much typing is lost in a crash.
const SAVE_DELAY_MS = 250;

export function fromTemplate({
  fileName,
  text,
  checks,
}: Pick<Template, 'fileName' | 'text' | 'checks'>): Document {
  return looseFiles([{ name: fileName, bytes: bytesOf(text) }], checks);
}

/** Brings back what was in the window last time, and from then on keeps main's copy current. */
export async function restoreDraft(): Promise<void> {
  const { draft, problem } = await api.draft.load();
  if (problem) toast('bad', problem);
  // Without its checks, which would fail as soon as a newcomer pastes their own user-data over it.
  showDocument(draft ?? fromTemplate({ ...(info.templates[0] as Template), checks: [] }), draft?.isDirty);
  if (draft) useSettings.setState(draft.settings);

  const save = coalesced(async () => {
    await new Promise((resolve) => setTimeout(resolve, SAVE_DELAY_MS));
    const saving = storeDraft();
    attempt(saving);
    await Promise.allSettled([saving]);
  });
  useDocument.subscribe(save);
  useSettings.subscribe(save);
}

export function storeDraft(): Promise<unknown> {
  const { location, isDirty } = useDocument.getState();
  return api.draft.save({ project: currentProject(), location, isDirty, settings: useSettings.getState() });
}
