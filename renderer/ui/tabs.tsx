import type { KeyboardEvent, ReactNode } from 'react';
import { moveAmongButtons } from './focus.ts';

interface Props<Id> {
  label: string;
  tabs: { id: Id; title: ReactNode }[];
  selected: Id;
  onSelect: (id: Id) => void;
}

export function Tabs<Id extends string | number>({ label, tabs, selected, onSelect }: Props<Id>): ReactNode {
  const move = (event: KeyboardEvent<HTMLButtonElement>): void => {
    const tab = tabs[moveAmongButtons(event, ['ArrowLeft', 'ArrowRight']) ?? -1];
    if (tab) onSelect(tab.id);
  };
  return (
    <div className="tabs" role="tablist" aria-label={label}>
      {tabs.map(({ id, title }) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === selected}
          tabIndex={id === selected ? 0 : -1}
          onClick={() => onSelect(id)}
          onKeyDown={move}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
