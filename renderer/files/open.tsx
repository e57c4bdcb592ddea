import type { Document, NamedBytes, Opened } from '../../app/contract/documents.ts';
import { api } from '../connection/api.ts';
import { showDocument, useDocument } from '../document/store.ts';
import { Dialog, ask, confirm } from '../ui/dialog.tsx';
import { pickPath } from './picker.tsx';

/** False if the user would rather keep their unsaved changes. */
export async function replaceDocument(document: Document): Promise<boolean> {
  const question = 'The editor holds changes that are not saved to a file.';
  if (useDocument.getState().isDirty && !(await confirm('Discard your changes?', question, 'Discard')))
    return false;
  showDocument(document);
  return true;
}

export async function pickAndOpen(): Promise<void> {
  const path = await pickPath('open', 'Open user-data or a project');
  const document = path && (await load(path));
  if (document) await replaceDocument(document);
}

/** From a path, or from bytes that have none. Null if the user backs out of choosing a Terraform resource. */
export async function load(source: string | NamedBytes, address?: string): Promise<Document | null> {
  const opened: Opened = await (typeof source === 'string'
    ? api.files.open({ path: source, address })
    : api.files.openBytes({ ...source, address }));
  if ('project' in opened) return opened;
  const chosen = await ask<string>((close) => (
    <Dialog title="Which resource's user-data?" close={close}>
      <ul className="folder scroll">
        {opened.addresses.map((candidate) => (
          <li key={candidate}>
            <button type="button" className="item mono" onClick={() => close(candidate)}>
              {candidate}
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  ));
  return chosen === null ? null : load(source, chosen);
}
