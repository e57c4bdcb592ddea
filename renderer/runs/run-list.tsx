import type { ReactNode } from 'react';
import type { RunListing } from '../../app/contract/views.ts';
import { formatDuration } from '../../app/contract/wording.ts';
import { Section } from '../project/section.tsx';
import { ClearHistory } from '../share/run-tools.tsx';
import { Notice, ToneIcon } from '../ui/tone.tsx';
import { Billing } from './billing.tsx';
import { describeStatus } from './status.ts';
import { selectRun, useRuns } from './store.ts';
import { useNow } from './use-now.ts';

const MINUTE_MS = 60_000;

export function RunList(): ReactNode {
  const all = useRuns((state) => state.runs);
  // A fleet stands for its members.
  const runs = all.filter(({ fleet }) => !all.some(({ id }) => id === fleet));
  const problems = useRuns((state) => state.problems);
  const running = runs.filter(({ exists }) => exists);
  return (
    <>
      <Section
        title="Runs"
        action={
          <>
            {running.length > 0 && (
              <span className="badge warning">
                {running.reduce((sum, { usage }) => sum + usage.instances, 0)} running
              </span>
            )}
            <ClearHistory />
          </>
        }
        hint="Launches and watched hosts appear here."
      >
        {/* What may still cost money comes first. */}
        {[...running, ...runs.filter(({ exists }) => !exists)].map((run) => (
          <RunItem key={run.id} run={run} />
        ))}
      </Section>
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
    </>
  );
}

function RunItem({ run }: { run: RunListing }): ReactNode {
  const { id, name, verdict, phase, exists, startedAt, order } = run;
  const isSelected = useRuns(({ selectedId, run: shown }) => selectedId === id || shown?.fleet === id);
  const age = useNow(MINUTE_MS / 4) - Date.parse(startedAt);
  const { tone, label } = describeStatus(verdict, phase);
  return (
    <li>
      <button type="button" className="item run-item" aria-current={isSelected} onClick={() => selectRun(id)}>
        <ToneIcon tone={tone} />
        <span className="fill">
          <span className="clip">{name}</span>
          <small className="clip">
            {label} · {age < 2 * MINUTE_MS ? 'just now' : `${formatDuration(age)} ago`}
          </small>
          {exists && order && <Billing order={order} usage={run.usage} since={Date.parse(startedAt)} />}
        </span>
        {exists && !order && <span className="badge warning">running</span>}
      </button>
    </li>
  );
}
