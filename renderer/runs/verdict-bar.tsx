import { Play, Square, Trash2, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { WAIT_LABELS } from '../../app/contract/run-terms.ts';
import type { RunView } from '../../app/contract/views.ts';
import { formatDuration, formatPlace, plural } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { fixAndRelaunch } from '../launch/relaunch.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Prose, ToneIcon, toneClass } from '../ui/tone.tsx';
import { goToCause } from './cause-places.ts';
import { describeStatus, hasUserData } from './status.ts';
import { destroyInstance, selectRun } from './store.ts';
import { useNow } from './use-now.ts';

export function VerdictBar({ run }: { run: RunView }): ReactNode {
  const status = describeStatus(run.outcome?.verdict ?? null, run.phase);
  const isRemoving = run.isDestroying && run.wait?.name === 'destroy';
  const tone = isRemoving ? 'busy' : run.aborted && run.aborted.code !== 'interrupted' ? 'bad' : status.tone;
  return (
    <div className={`verdict-bar tinted ${toneClass(tone)}`}>
      <ToneIcon tone={tone} />
      {run.phase === 'watching' || isRemoving ? (
        <Waiting wait={run.wait} />
      ) : (
        <output className="fill scroll" data-testid="verdict">
          <strong className="toned">{status.label}</strong> · <Prose text={explain(run)} />
        </output>
      )}
      <Actions run={run} />
    </div>
  );
}

function Waiting({ wait }: Pick<RunView, 'wait'>): ReactNode {
  const now = useNow(500);
  return (
    <p className="fill clip" title={wait?.hint} data-testid="waiting">
      <strong>{wait ? WAIT_LABELS[wait.name] : 'Starting'}</strong>{' '}
      {wait && (
        <>
          <span className="muted elapsed">{formatDuration(now - wait.since)}</span> {wait.hint}
        </>
      )}
    </p>
  );
}

function explain(run: RunView): string {
  const { outcome, aborted, checks, createdAt, endedAt } = run;
  if (!outcome) return aborted?.message ?? 'The process that watched this run ended before it did.';
  const [first, ...others] = outcome.causes;
  if (first) {
    const place = formatPlace(first);
    return `${place && `${place}: `}${first.message}${others.length > 0 ? ` (${others.length} more under Causes)` : ''}`;
  }
  const duration = createdAt && endedAt ? `It took ${formatDuration(endedAt - createdAt)}.` : '';
  return [
    duration,
    hasUserData(run) && run.delivery?.message,
    run.startupScript && 'The startup script ended well.',
    checks.length > 0 && `${plural(checks.length, 'check')} passed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function Actions({ run }: { run: RunView }): ReactNode {
  const { id, outcome, phase, exists, isOurs, isDestroying, provider } = run;
  const cause = outcome?.causes.find(({ file }) => file !== null);
  return (
    <div className="row actions">
      {cause?.file && (
        <Button onClick={() => attempt(goToCause(cause))}>
          {cause.line ? `Go to line ${cause.line}` : 'Go to file'}
        </Button>
      )}
      {cause?.file && provider && (
        <Button icon={Wrench} onClick={() => attempt(fixAndRelaunch({ id, provider }, cause))}>
          Fix and relaunch
        </Button>
      )}
      {isOurs && phase === 'watching' && (
        <Button icon={Square} onClick={() => attempt(api.runs.stop({ id }))}>
          Stop watching
        </Button>
      )}
      {exists && !outcome && phase !== 'watching' && !isDestroying && (
        <Button icon={Play} onClick={() => attempt(api.runs.resume({ id }))}>
          Resume
        </Button>
      )}
      {exists && (
        <Button
          icon={Trash2}
          look="danger"
          disabled={isDestroying}
          onClick={() => attempt(destroyInstance(id))}
        >
          {isDestroying ? 'Destroying…' : 'Destroy'}
        </Button>
      )}
      {!exists && phase !== 'watching' && (
        <Button look="quiet" onClick={() => attempt(forget(run))}>
          Delete recording
        </Button>
      )}
    </div>
  );
}

async function forget({ id, name }: RunView): Promise<void> {
  if (
    !(await confirm(
      `Delete the recording of ${name}?`,
      'Its logs and its verdict are gone for good.',
      'Delete',
    ))
  )
    return;
  selectRun(null);
  await api.runs.forget({ id });
}
