import { useEffect, useRef } from 'react';
import type { ReactNode } from 'react';
import type { Document, NamedBytes, Opened } from '../../app/contract/documents.ts';
import { api } from '../connection/api.ts';
import { documentName, hasUnsavedWork, showDocument, useDocument } from '../document/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { pickPath } from './picker.tsx';
import { save } from './save.ts';

type Answer = 'save' | 'discard';

/** False if the user would rather keep their unsaved changes. */
export async function replaceDocument(document: Document): Promise<boolean> {
  if (hasUnsavedWork(useDocument.getState())) {
    const answer = await ask<Answer>((close) => <UnsavedDialog close={close} />);
    if (!answer || (answer === 'save' && !(await save()))) return false;
    // What was read before the question is older than what has just been saved there.
    if (answer === 'save' && document.location?.path === useDocument.getState().location?.path) return true;
  }
  showDocument(document);
  return true;
}

function UnsavedDialog({ close }: { close: Close<Answer> }): ReactNode {
  const text = useRef<HTMLParagraphElement>(null);
  // Enter must not discard.
  useEffect(() => text.current?.closest('form')?.querySelector<HTMLElement>('[type=submit]')?.focus(), []);
  return (
    <Dialog
      title={`Save your changes to ${useDocument(documentName)}?`}
      close={close}
      submit={{ label: 'Save', run: () => close('save') }}
      extras={
        <Button look="danger" onClick={() => close('discard')}>
          Discard
        </Button>
      }
    >
      <p ref={text}>The editor holds changes that are not saved to a file.</p>
    </Dialog>
  );
}

export async function pickAndOpen(mode: 'open' | 'folder'): Promise<void> {
  const path = await pickPath(
    mode,
    mode === 'open' ? 'Open user-data or a project' : "Open a project's folder",
  );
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
