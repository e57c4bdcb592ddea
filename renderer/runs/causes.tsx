import type { ReactNode } from 'react';
import type { RunView } from '../../app/contract/views.ts';
import { formatPlace } from '../../app/contract/wording.ts';
import type { Cause, StepResult } from '../../app/run/events.ts';
import { attempt } from '../ui/toasts.tsx';
import { Prose, ToneIcon } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';
import { goToCause } from './cause-places.ts';
import { Custody } from './custody.tsx';
import { showInLog } from './store.ts';

export function Causes({ run }: { run: RunView }): ReactNode {
  const { outcome, checks } = run;
  const tone = outcome?.verdict === 'degraded' ? 'warning' : 'bad';
  const notes =
    outcome?.notes ??
    run.notes.map((note) => ({ ...note, file: null, line: null, evidence: '', fix: null, log: null }));
  return (
    <div className="causes fill scroll padded" role="tabpanel" tabIndex={0}>
      <ol className="stack" aria-label="Causes">
        {outcome?.causes.map((cause, index) => (
          <CauseItem key={index} cause={cause} tone={tone} />
        ))}
        {!outcome?.causes.length && (
          <li className="muted">{outcome ? 'Nothing went wrong.' : 'Causes come with the verdict.'}</li>
        )}
        {notes.map((note, index) => (
          <CauseItem key={`note-${index}`} cause={note} tone="info" />
        ))}
      </ol>
      <div className="stack">
        <Custody run={run} />
        <Results title="Steps" rows={run.steps.map(({ label, result }) => ({ command: label, result }))} />
        <Results title="Checks" rows={checks} />
      </div>
    </div>
  );
}

function Results({
  title,
  rows,
}: {
  title: string;
  rows: { command: string; result: StepResult | null }[];
}): ReactNode {
  return (
    <>
      {rows.length > 0 && <h3>{title}</h3>}
      {rows.map(({ command, result }, index) => (
        <div key={index} className="cause">
          <ToneIcon
            tone={!result ? 'idle' : result.exitCode === 0 ? 'good' : 'bad'}
            label={result ? `exit ${result.exitCode}` : 'not run'}
          />
          <code>{command}</code>
          {result?.output && <pre className="code-block">{result.output}</pre>}
        </div>
      ))}
    </>
  );
}

function CauseItem({ cause, tone }: { cause: Cause; tone: Tone }): ReactNode {
  const { code, message, evidence, fix, file, log } = cause;
  return (
    <li className="cause">
      <ToneIcon tone={tone} label={tone === 'info' ? 'note' : 'cause'} />
      <p>
        <Prose text={message} />
      </p>
      {evidence && <pre className="code-block">{evidence}</pre>}
      {fix && (
        <p>
          <strong>Fix:</strong> <Prose text={fix} />
        </p>
      )}
      <div className="row">
        <span className="badge">{code}</span>
        {file && (
          <button type="button" className="link" onClick={() => attempt(goToCause(cause))}>
            {formatPlace(cause)}
          </button>
        )}
        {log && (
          <button type="button" className="link" onClick={() => showInLog(log.source, log.line)}>
            Show in the log
          </button>
        )}
      </div>
    </li>
  );
}
