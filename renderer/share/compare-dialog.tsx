import { useCallback, useState } from 'react';
import type { ReactNode } from 'react';
import type { ComparedRun, Comparison } from '../../app/contract/share.ts';
import type { RunListing, RunView } from '../../app/contract/views.ts';
import { formatDuration } from '../../app/contract/wording.ts';
import { useAnswer } from '../clouds/use-answer.ts';
import { api } from '../connection/api.ts';
import { describeStatus } from '../runs/status.ts';
import { useRuns } from '../runs/store.ts';
import { formatMilliseconds } from '../runs/timeline.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Diff } from '../ui/diff.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { Notice, Prose, ToneIcon } from '../ui/tone.tsx';
import './share.css';

const BRIEF_MS = 10;

export async function askToCompare(run: RunView): Promise<void> {
  const others = useRuns.getState().runs.filter(({ id }) => id !== run.id);
  // The try before this one is the likeliest.
  const first = others.find(({ startedAt }) => Date.parse(startedAt) < run.startedAt) ?? others[0];
  if (!first) throw new Error('There is no other run to compare it with.');
  await ask((close) => <CompareDialog run={run} others={others} first={first.id} close={close} />);
}

interface Props {
  run: RunView;
  others: RunListing[];
  first: string;
  close: Close<never>;
}

function CompareDialog({ run: { id, name }, others, first, close }: Props): ReactNode {
  const [otherId, setOtherId] = useState(first);
  const { value, problem } = useAnswer(
    useCallback(
      (signal: AbortSignal) => api.history.compare({ ids: [otherId, id] }, { signal }),
      [id, otherId],
    ),
  );
  const choices = others.map((other): Choice => [
    other.id,
    `${other.name} · ${describeStatus(other.verdict, other.phase).label} · ${new Date(other.startedAt).toLocaleString()}`,
  ]);
  return (
    <Dialog title={`Compare ${name}`} close={close} isWide>
      <Field label="With">
        <Select value={otherId} choices={choices} onChange={setOtherId} />
      </Field>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {value ? <Differences {...value} /> : !problem && <Notice tone="busy">Comparing…</Notice>}
    </Dialog>
  );
}

function Differences({ runs, files, modules }: Comparison): ReactNode {
  const notable = modules.filter(({ times }) => times.some((time) => time === null || time >= BRIEF_MS));
  return (
    <>
      <div className="compared">
        <Side label="The other run" run={runs[0]} />
        <Side label="This run" run={runs[1]} />
      </div>
      {files.length === 0 && <p>The user-data is the same.</p>}
      {files.map(({ name, lines }, index) => (
        <section key={index} className="field" aria-label={`Changes in ${name}`}>
          <h3>{name}, from the other run (−) to this one (+)</h3>
          <Diff lines={lines} />
        </section>
      ))}
      {notable.length > 0 && (
        <table className="table" aria-label="Module times">
          <thead>
            <tr>
              <th>Modules of {BRIEF_MS} ms or more</th>
              <th className="number">The other run</th>
              <th className="number">This run</th>
              <th className="number">Change</th>
            </tr>
          </thead>
          <tbody>
            {notable.map(({ name, times: [before, after] }) => (
              <tr key={name}>
                <td>{name}</td>
                <td className="number">{before === null ? 'none' : formatMilliseconds(before)}</td>
                <td className="number">{after === null ? 'none' : formatMilliseconds(after)}</td>
                <td className="number muted">
                  {before !== null &&
                    after !== null &&
                    `${after < before ? '−' : '+'}${formatMilliseconds(Math.abs(after - before))}`}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

function Side({
  label,
  run: { verdict, durationMs, causes },
}: {
  label: string;
  run: ComparedRun;
}): ReactNode {
  const status = describeStatus(verdict, 'ended');
  return (
    <section className="field" aria-label={label}>
      <h3>{label}</h3>
      <p className="row">
        <ToneIcon tone={status.tone} /> <strong>{status.label}</strong>
        {durationMs !== null && <span className="muted">after {formatDuration(durationMs)}</span>}
      </p>
      {causes.map((cause, index) => (
        <small key={index}>
          <Prose text={cause} />
        </small>
      ))}
    </section>
  );
}
