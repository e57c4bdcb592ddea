import { rename } from 'node:fs/promises';
import { z } from 'zod';
import { draftSchema } from '../../app/contract/documents.ts';
import type { Draft } from '../../app/contract/documents.ts';
import { fromStoredBytes, toStoredBytes } from '../../app/run/stored-files.ts';
import type { Home } from '../store/home.ts';
import { readStored, writePrivate } from '../store/json-file.ts';
import { codeOf, explain } from '../store/system-errors.ts';

const DRAFT_VERSION = 1;

const { project } = draftSchema.shape;
const inBase64 = {
  bytes: z.codec(z.string(), z.custom<Uint8Array>(), { decode: fromStoredBytes, encode: toStoredBytes }),
};
const storedSchema = draftSchema.extend({
  version: z.literal(DRAFT_VERSION),
  project: project.extend({
    files: z.array(project.shape.files.element.extend(inBase64)).min(1),
    attachments: z.array(project.shape.attachments.element.extend(inBase64)),
  }),
});

export function saveDraft(home: Home, draft: Draft): Promise<void> {
  return writePrivate(home.draft, JSON.stringify(storedSchema.encode({ version: DRAFT_VERSION, ...draft })));
}

/** A draft that cannot be read is moved aside, or the next keystroke would overwrite it. */
export async function loadDraft(home: Home): Promise<{ draft: Draft | null; problem: string | null }> {
  try {
    return { draft: await readStored(home.draft, storedSchema, DRAFT_VERSION), problem: null };
  } catch (error) {
    if (codeOf(error) === 'internal') throw error;
    const kept = `${home.draft}.${Date.now()}.unread`;
    // Where it cannot be moved it cannot be replaced either, and the window must still open.
    const where = await rename(home.draft, kept).then(
      () => `\nIt is kept as ${kept}.`,
      () => '',
    );
    return { draft: null, problem: explain(error) + where };
  }
}
