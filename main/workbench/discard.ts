import { TEMPLATES } from '../../app/lint/templates.ts';
import { toBytes } from '../../app/userdata/bytes.ts';
import type { Home } from '../store/home.ts';
import { openPath } from './documents.ts';
import { loadDraft, saveDraft } from './draft.ts';

/** After "Don't Save", the draft must not bring the changes back. It becomes the saved file, or the first template. */
export async function discardUnsavedWork(home: Home): Promise<void> {
  const { draft } = await loadDraft(home);
  if (!draft) return;
  const saved = draft.location && (await openPath(home, draft.location.path, undefined).catch(() => null));
  const files = TEMPLATES.slice(0, 1).map(({ fileName, text }) => ({ name: fileName, bytes: toBytes(text) }));
  const document =
    saved && 'project' in saved
      ? saved
      : { project: { files, attachments: [], variables: {}, checks: [] }, location: null };
  await saveDraft(home, { ...draft, ...document, isDirty: false });
}
