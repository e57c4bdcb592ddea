import { ChevronDown, ChevronUp, Wrench } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { formatPlace, plural } from '../../app/contract/wording.ts';
import type { Finding } from '../../app/lint/finding.ts';
import { revealLine } from '../document/store.ts';
import { applyFix } from '../document/text.ts';
import { usePreview } from '../preview/store.ts';
import { Button } from '../ui/button.tsx';
import { PANE_KEY } from '../ui/focus.ts';
import { Prose, ToneIcon } from '../ui/tone.tsx';

const TONES = { error: 'bad', warning: 'warning', info: 'info' } as const;
const NOUNS = { error: 'error', warning: 'warning', info: 'tip' };
const SEVERITIES = ['error', 'warning', 'info'] as const;
const MOST_SHOWN = 100;

/** `children` go at the end of its bar. */
export function Problems({ children }: { children: ReactNode }): ReactNode {
  const { findings, failure } = usePreview(({ preview }) => preview);
  const [isOpen, setIsOpen] = useState(true);
  const files = [...new Set(findings.map(({ file }) => file))];
  const inOrder = findings.toSorted(
    (left, right) =>
      files.indexOf(left.file) - files.indexOf(right.file) || (left.line ?? 0) - (right.line ?? 0),
  );
  const groups = SEVERITIES.map((severity) => inOrder.filter((finding) => finding.severity === severity));
  return (
    <section className="problems" aria-label="Problems">
      <div className="row status-bar">
        <button
          type="button"
          className="row"
          aria-expanded={isOpen}
          disabled={findings.length === 0}
          onClick={() => setIsOpen(!isOpen)}
        >
          {findings.length === 0 && (
            <>
              <ToneIcon tone={failure ? 'idle' : 'good'} /> {failure ? 'Cannot be sent' : 'No problems'}
            </>
          )}
          {SEVERITIES.map(
            (severity, index) =>
              groups[index]?.[0] && (
                <span key={severity} className="row count">
                  <ToneIcon tone={TONES[severity]} /> {plural(groups[index].length, NOUNS[severity])}
                </span>
              ),
          )}
          {findings.length > 0 && (isOpen ? <ChevronDown /> : <ChevronUp />)}
        </button>
        <span className="fill spare">
          <small className="way-out">{PANE_KEY} leaves the editor</small>
        </span>
        {children}
      </div>
      {isOpen && findings.length > 0 && (
        <ul className="scroll">
          {groups
            .flat()
            .slice(0, MOST_SHOWN)
            .map((finding, index) => (
              <Problem key={index} finding={finding} />
            ))}
        </ul>
      )}
    </section>
  );
}

function Problem({ finding }: { finding: Finding }): ReactNode {
  const { file, line, severity, message, rule, fix } = finding;
  return (
    <li className="row">
      <button type="button" className="item" onClick={() => revealLine(file, line)}>
        <ToneIcon tone={TONES[severity]} label={severity} />
        <span>
          <Prose text={message} />{' '}
          <small>
            {formatPlace(finding)} · {rule}
          </small>
        </span>
      </button>
      {fix && (
        <Button
          icon={Wrench}
          title={fix.title}
          aria-label={`Fix: ${fix.title}`}
          onClick={() => {
            // The button goes with its problem, and the editor is where the fix is seen and undone.
            if (applyFix(finding)) revealLine(file, line);
          }}
        >
          Fix
        </Button>
      )}
    </li>
  );
}
