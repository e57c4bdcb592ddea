import { useState } from 'react';
import type { ReactNode } from 'react';
import { matchesWords } from '../../app/contract/wording.ts';
import { TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';

interface Props {
  label: string;
  choices: Choice[];
  value: string;
  onChange: (value: string) => void;
  /** What is typed may be used as it is, for something of the user's own that no list has. */
  takesAnyId?: boolean;
}

const ROWS = 7;

export function Picker({ label, choices, value, onChange, takesAnyId }: Props): ReactNode {
  const [query, setQuery] = useState('');
  const typed = query.trim();
  const matches = choices.filter((choice) => matchesWords(choice.join(' '), typed));
  const own: Choice[] =
    takesAnyId && /^\S+$/.test(typed) && matches.length === 0 ? [[typed, `Use "${typed}" as an id`]] : [];
  // The chosen one is always among them, or the list would seem to have another chosen.
  const isShown = [...matches, ...own].some(([id]) => id === value);
  const chosen: Choice[] = isShown || !value ? [] : [choices.find(([id]) => id === value) ?? [value, value]];
  return (
    <div className="field picker">
      <span>{label}</span>
      <TextInput
        type="search"
        aria-label={`Search for the ${label.toLowerCase()}`}
        placeholder="Search"
        value={query}
        onChange={setQuery}
      />
      <select
        className="input"
        aria-label={label}
        size={ROWS}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      >
        {[...chosen, ...matches, ...own].map(([id, text]) => (
          <option key={id} value={id} title={`${text} (${id})`}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
