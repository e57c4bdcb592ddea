import type { ComponentProps, ReactNode } from 'react';

export type Choice<Value extends string = string> = readonly [value: Value, label: string];

interface Labelled {
  label: string;
  hint?: string | undefined;
}

type Valued<Element extends 'input' | 'select' | 'textarea', Value> = Omit<
  ComponentProps<Element>,
  'onChange' | 'value'
> & {
  value: Value;
  onChange: (value: Value) => void;
};

export function TextInput({ onChange, ...rest }: Valued<'input', string>): ReactNode {
  return (
    <input
      className="input"
      spellCheck={false}
      autoComplete="off"
      onChange={({ target }) => onChange(target.value)}
      {...rest}
    />
  );
}

export function TextArea({ onChange, ...rest }: Valued<'textarea', string>): ReactNode {
  return (
    <textarea
      className="input mono"
      spellCheck={false}
      onChange={({ target }) => onChange(target.value)}
      {...rest}
    />
  );
}

export function Select<Value extends string>({
  choices,
  onChange,
  ...rest
}: Valued<'select', Value> & { choices: readonly Choice<Value>[] }): ReactNode {
  // A value from a hand-written project may be none of the usual ones, and must not be lost.
  const all = choices.some(([value]) => value === rest.value)
    ? choices
    : [...choices, [rest.value, rest.value]];
  return (
    <select className="input" onChange={({ target }) => onChange(target.value as Value)} {...rest}>
      {all.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Field({ label, hint, children }: Labelled & { children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Check(props: Labelled & { value: boolean; onChange: (value: boolean) => void }): ReactNode {
  const { label, hint, value, onChange } = props;
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      <span>{label}</span>
      {hint && <small>{hint}</small>}
    </label>
  );
}
