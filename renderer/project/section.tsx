import type { ReactNode } from 'react';

interface Props {
  title: string;
  action?: ReactNode;
  /** Shown while there is nothing in the section. */
  hint: ReactNode;
  children: ReactNode[];
}

export function Section({ title, action, hint, children }: Props): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <header className="row">
        <h3 className="fill">{title}</h3>
        {action}
      </header>
      {children.length === 0 ? <small className="hint">{hint}</small> : <ul>{children}</ul>}
    </section>
  );
}
