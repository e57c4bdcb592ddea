import type { ReactNode } from 'react';

const LOOKS: Record<string, string> = { '+': 'tinted good', '-': 'tinted bad', '@': 'muted' };

/** The lines of a unified diff. */
export function Diff({ lines }: { lines: string[] }): ReactNode {
  return (
    <pre className="code-block diff" data-testid="diff">
      {lines.map((line, index) => (
        <div key={index} className={LOOKS[line.charAt(0)]}>
          {line}
        </div>
      ))}
    </pre>
  );
}
