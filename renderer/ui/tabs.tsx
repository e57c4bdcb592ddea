import type { KeyboardEvent, ReactNode } from 'react';

interface Props<Id> {
  label: string;
  tabs: { id: Id; title: ReactNode }[];
  selected: Id;
  onSelect: (id: Id) => void;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs<Id extends string | number>({ label, tabs, selected, onSelect }: Props<Id>): ReactNode {
  const move = ({ key, currentTarget }: KeyboardEvent, from: number): void => {
    const index = (from + (STEPS[key] ?? Number.NaN) + tabs.length) % tabs.length;
    const tab = tabs[index];
    if (!tab) return;
    onSelect(tab.id);
    (currentTarget.parentElement?.children[index] as HTMLElement | undefined)?.focus();
  };
  return (
    <div className="tabs" role="tablist" aria-label={label}>
      {tabs.map(({ id, title }, index) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === selected}
          tabIndex={id === selected ? 0 : -1}
          onClick={() => onSelect(id)}
          onKeyDown={(event) => move(event, index)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
