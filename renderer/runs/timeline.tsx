import { ChartGantt } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { STAGE_LABELS } from '../../app/contract/run-terms.ts';
import { formatDuration } from '../../app/contract/wording.ts';
import type { Span } from '../../app/run/log-digest.ts';
import { Empty } from '../ui/empty.tsx';
import { Check } from '../ui/fields.tsx';
import { ToneIcon } from '../ui/tone.tsx';
import { showInLog } from './store.ts';

const BRIEF_MS = 10;

export function formatMilliseconds(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : formatDuration(milliseconds);
}

export function Timeline({ boots }: { boots: Span[][] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (boots.length === 0)
    return <Empty icon={ChartGantt}>Stages and modules appear once cloud-init.log has been read.</Empty>;
  const isNotable = ({ module, startedAt, endedAt, hasFailed }: Span): boolean =>
    showsAll || module === null || hasFailed || endedAt === null || endedAt - startedAt >= BRIEF_MS;
  return (
    <div className="fill scroll padded stack" role="tabpanel" aria-label="Timeline">
      {boots.map((spans, index) => (
        <section key={index}>
          {boots.length > 1 && <h3>Boot {index + 1}</h3>}
          <Boot spans={spans.filter(isNotable)} />
        </section>
      ))}
      <Check label={`Show modules that took under ${BRIEF_MS} ms`} value={showsAll} onChange={setShowsAll} />
    </div>
  );
}

function Boot({ spans }: { spans: Span[] }): ReactNode {
  const start = spans[0]?.startedAt ?? 0;
  const end = Math.max(start + 1, ...spans.map(({ startedAt, endedAt }) => endedAt ?? startedAt));
  const share = (milliseconds: number): string => `${(100 * milliseconds) / (end - start)}%`;
  return (
    <ol>
      {spans.map(({ stage, module, line, startedAt, endedAt, hasFailed }, index) => (
        <li key={index}>
          <button
            type="button"
            className={`item span ${module ? 'module' : ''} ${hasFailed ? 'bad' : 'busy'}`}
            onClick={() => showInLog('cloud-init', line)}
          >
            <span className="row">
              <span className="clip">{module ?? `${STAGE_LABELS[stage]} stage`}</span>
              {hasFailed && <ToneIcon tone="bad" label="failed" />}
            </span>
            <span className="muted elapsed">
              {endedAt === null ? 'not ended' : formatMilliseconds(endedAt - startedAt)}
            </span>
            <span className="track">
              <span
                style={{ marginLeft: share(startedAt - start), width: share((endedAt ?? end) - startedAt) }}
              />
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
