import { CornerLeftUp, File, Folder } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import type { PickRequest } from '../../app/contract/documents.ts';
import type { FolderListing } from '../../app/contract/views.ts';
import { api, info, messageOf } from '../connection/api.ts';
import { baseName } from '../document/store.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, TextInput } from '../ui/fields.tsx';
import { Notice } from '../ui/tone.tsx';
import './files.css';

const SUBMIT_LABELS = { open: 'Open', save: 'Save', folder: 'Choose' };
let lastFolder = '.';

/** A path on main's machine, which in a browser may not be the user's own. */
export async function pickPath(
  mode: PickRequest['mode'],
  title: string,
  suggestion = '',
): Promise<string | null> {
  if (info.hasNativeDialogs) return api.files.pick({ mode, title, suggestion });
  const { path, separator } = await api.files.list({ path: lastFolder });
  const start = /[\\/]/.test(suggestion) ? suggestion : withSeparator(path, separator) + suggestion;
  return ask<string>((close) => <Picker mode={mode} title={title} suggestion={start} close={close} />);
}

function withSeparator(folder: string, separator: string): string {
  return folder.endsWith(separator) ? folder : folder + separator;
}

function Picker({ mode, title, suggestion, close }: PickRequest & { close: Close<string> }): ReactNode {
  const [path, setPath] = useState(suggestion);
  const [listing, setListing] = useState<FolderListing | string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const name = baseName(path);
  const folder = path.slice(0, path.length - name.length);
  useEffect(() => {
    const stale = new AbortController();
    api.files.list({ path: folder || '.' }, { signal: stale.signal }).then(setListing, (error: unknown) => {
      if (!stale.signal.aborted) setListing(messageOf(error));
    });
    return () => stale.abort();
  }, [folder]);

  const choose = (chosen: string): void => {
    lastFolder = folder || '.';
    close(chosen);
  };
  const enter = (entered: string, separator: string): void => {
    setPath(withSeparator(entered, separator) + (mode === 'open' ? '' : name));
    // The button that has the focus is about to go.
    field.current?.focus();
  };
  const isShown = (entry: { name: string }): boolean =>
    (name.startsWith('.') || !entry.name.startsWith('.')) && (mode !== 'open' || entry.name.startsWith(name));

  return (
    <Dialog
      title={title}
      close={close}
      submit={{ label: SUBMIT_LABELS[mode], run: () => choose(path), isDisabled: path === '' }}
    >
      <Field label="Path">
        <TextInput ref={field} className="input mono" value={path} onChange={setPath} />
      </Field>
      {/* The box is there from the start, so that the dialog does not jump under the pointer. */}
      {(listing === null || typeof listing === 'string') && (
        <div className="folder">{listing && <Notice tone="bad">{listing}</Notice>}</div>
      )}
      {listing && typeof listing !== 'string' && (
        <ul className="folder scroll" aria-label={listing.path}>
          {listing.parent && (
            <li>
              <button
                type="button"
                className="item muted"
                onClick={() => enter(listing.parent ?? '', listing.separator)}
              >
                <CornerLeftUp /> Up
              </button>
            </li>
          )}
          {listing.entries.filter(isShown).map((entry) => (
            <li key={entry.name}>
              <button
                type="button"
                className="item"
                disabled={mode === 'folder' && !entry.isFolder}
                onClick={() =>
                  entry.isFolder
                    ? enter(entry.path, listing.separator)
                    : mode === 'open'
                      ? choose(entry.path)
                      : setPath(entry.path)
                }
              >
                {entry.isFolder ? <Folder className="toned busy" /> : <File className="muted" />}
                <span className="clip">{entry.name}</span>
              </button>
            </li>
          ))}
          {!listing.entries.some(isShown) && (
            <li className="muted padded">
              {mode === 'open' && name ? 'No name here begins like that.' : 'This folder is empty.'}
            </li>
          )}
        </ul>
      )}
    </Dialog>
  );
}
