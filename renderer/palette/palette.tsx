import { Search } from 'lucide-react';
import { useEffect, useId, useRef, useState } from 'react';
import type { KeyboardEvent, ReactNode } from 'react';
import { ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { matching } from './match.ts';
import './palette.css';

export interface Entry {
  group: string;
  label: string;
  detail?: string;
  shortcut?: string | undefined;
  /** It is listed so that it can be found, and `detail` says what it needs. */
  isDisabled?: boolean;
  run(): void;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };
const MOST_SHOWN = 200;

export async function showPalette(entries: Entry[]): Promise<void> {
  (await ask<Entry>((close) => <Palette entries={entries} close={close} />))?.run();
}

function Palette({ entries, close }: { entries: Entry[]; close: Close<Entry> }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [{ query, index }, setState] = useState({ query: '', index: 0 });
  const found = matching(entries, query)
    .toSorted((left, right) => Number(left.isDisabled ?? false) - Number(right.isDisabled ?? false))
    .slice(0, MOST_SHOWN);
  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, index, query]);

  const finish = (entry: Entry | null): void => {
    // This gives the focus back at once, and Undo acts on whatever has it.
    dialog.current?.close();
    close(entry);
  };
  const choose = (entry: Entry | undefined): void => {
    if (entry && !entry.isDisabled) finish(entry);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (event.nativeEvent.isComposing || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (!step) return choose(found[index]);
    // The arrows go round, and a page stops at the end.
    const wanted = Math.abs(step) === 1 ? (index + step + found.length) % found.length : index + step;
    setState({ query, index: Math.max(0, Math.min(wanted || 0, found.length - 1)) });
  };
  return (
    <dialog
      ref={dialog}
      className="dialog palette"
      aria-label="Command palette"
      closedby="any"
      // The close event comes later, and until then every shortcut would be ignored.
      onCancel={() => finish(null)}
      onClose={() => close(null)}
    >
      <div className="row palette-query">
        <Search />
        <input
          className="fill"
          role="combobox"
          aria-label="Command"
          aria-expanded={found.length > 0}
          aria-controls={id}
          aria-activedescendant={found[index] && `${id}-${index}`}
          placeholder="Type a command, a recent file or a run"
          spellCheck={false}
          autoComplete="off"
          value={query}
          onChange={({ target }) => setState({ query: target.value, index: 0 })}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id={id} className="scroll" role="listbox" aria-label="Commands" hidden={found.length === 0}>
        {found.map((entry, at) => (
          // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- The field takes the keys.
          <div
            key={at}
            id={`${id}-${at}`}
            className="item"
            role="option"
            aria-selected={at === index}
            aria-disabled={entry.isDisabled}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(entry)}
          >
            <small className="palette-group">{entry.group}</small>
            <span className="clip">{entry.label}</span>
            <small className="fill clip">{entry.detail}</small>
            {entry.shortcut && <kbd>{entry.shortcut}</kbd>}
          </div>
        ))}
      </div>
      {found.length === 0 && <output className="muted padded">Nothing matches.</output>}
    </dialog>
  );
}
