import { Play, Square, Trash2, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { tallyOf } from '../../app/contract/fleets.ts';
import type { FleetView } from '../../app/contract/fleets.ts';
import { WAIT_LABELS } from '../../app/contract/run-terms.ts';
import type { RunView } from '../../app/contract/views.ts';
import { describeBaked, formatDuration, formatPlace, plural } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { fixAndRelaunch } from '../launch/relaunch.tsx';
import { useReplay } from '../replay/store.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { tabStopIfScrolling } from '../ui/focus.ts';
import { attempt } from '../ui/toasts.tsx';
import { Prose, ToneIcon, toneClass } from '../ui/tone.tsx';
import { goToCause } from './cause-places.ts';
import { describeStatus, hasUserData } from './status.ts';
import { destroyInstance, selectRun } from './store.ts';
import { useNow } from './use-now.ts';

export function VerdictBar({ run }: { run: RunView }): ReactNode {
  // A group that is followed has a verdict for as long as all of its members have one.
  const settled = run.fleetView?.isComplete ? run.fleetView.verdict : null;
  const status = describeStatus(run.outcome?.verdict ?? settled, run.phase);
  const isRemoving = run.isDestroying && run.wait?.name === 'destroy';
  const isWaiting = isRemoving || (run.phase === 'watching' && !settled);
  const tone = isWaiting ? 'busy' : run.aborted && run.aborted.code !== 'interrupted' ? 'bad' : status.tone;
  return (
    <div className={`verdict-bar tinted ${toneClass(tone)}`}>
      <ToneIcon tone={tone} />
      {isWaiting && <Waiting run={run} tally={run.fleetView && tallyOf(run.fleetView)} />}
      {/* It is there all along, because a screen reader announces only the changes of a region that it knows. */}
      <output className={isWaiting ? 'unseen' : 'fill scroll'} ref={isWaiting ? null : tabStopIfScrolling}>
        {isWaiting ? (
          run.wait && WAIT_LABELS[run.wait.name]
        ) : (
          <span data-testid="verdict">
            <strong className="toned">{status.label}</strong> · <Prose text={explain(run)} />
          </span>
        )}
      </output>
      <Actions run={run} />
    </div>
  );
}

function Waiting({ run, tally }: { run: RunView; tally: string | null }): ReactNode {
  const { wait, isReplay, startedAt } = run;
  const [clock, played] = [useNow(500), useReplay(({ time }) => time)];
  const now = isReplay ? startedAt + played : clock;
  return (
    <p className="fill waiting" title={wait?.hint} data-testid="waiting">
      <strong>{wait ? WAIT_LABELS[wait.name] : tally ? 'Watching' : 'Starting'}</strong>{' '}
      {wait && (
        <>
          <span className="muted elapsed">{formatDuration(now - wait.since)}</span> {wait.hint}
        </>
      )}{' '}
      {tally}
    </p>
  );
}

function explain(run: RunView): string {
  const { outcome, aborted, checks, createdAt, endedAt } = run;
  if (run.fleetView) return explainFleet(run, run.fleetView);
  if (!outcome) return aborted?.message ?? 'The process that watched this run ended before it did.';
  const [first, ...others] = outcome.causes;
  if (first) {
    const place = formatPlace(first);
    return `${place && `${place}: `}${first.message}${others.length > 0 ? ` (${others.length} more under Causes)` : ''}`;
  }
  const duration = createdAt && endedAt ? `It took ${formatDuration(endedAt - createdAt)}.` : '';
  return [
    run.baked && describeBaked(run.baked),
    run.notes.find(({ code }) => code === 'not-baked')?.message,
    duration,
    hasUserData(run) && run.delivery?.message,
    run.startupScript && 'The startup script ended well.',
    checks.length > 0 && `${plural(checks.length, 'check')} passed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function explainFleet({ outcome, aborted, phase }: RunView, fleet: FleetView): string {
  const failure = aborted?.code === 'interrupted' && fleet.isComplete ? undefined : aborted?.message;
  const following = phase === 'watching' && 'Members that the cloud adds are watched too.';
  return [failure, outcome?.causes[0]?.message, tallyOf(fleet), following].filter(Boolean).join(' ');
}

function Actions({ run }: { run: RunView }): ReactNode {
  const { id, outcome, phase, exists, isOurs, isDestroying, provider, kind, fleet } = run;
  // A fleet has no ledger entry of its own, so its members are what is resumed.
  const unfinished =
    kind === 'fleet'
      ? (run.fleetView?.members.filter(({ verdict }) => !verdict).map((member) => member.id) ?? [])
      : [id];
  const canResume =
    exists &&
    phase !== 'watching' &&
    !isDestroying &&
    unfinished.length > 0 &&
    (!outcome || kind === 'group');
  const cause = outcome?.causes.find(({ file }) => file !== null);
  return (
    <div className="row actions">
      {cause?.file && (
        <Button onClick={() => attempt(goToCause(cause))}>
          {cause.line ? `Go to line ${cause.line}` : 'Go to file'}
        </Button>
      )}
      {cause?.file && provider && !fleet && !run.isReplay && (
        <Button icon={Wrench} onClick={() => attempt(fixAndRelaunch({ id, provider }, cause))}>
          Fix and relaunch
        </Button>
      )}
      {isOurs && !fleet && phase === 'watching' && (
        <Button icon={Square} onClick={() => attempt(api.runs.stop({ id }))}>
          Stop watching
        </Button>
      )}
      {canResume && (
        <Button
          icon={Play}
          onClick={() => unfinished.forEach((other) => attempt(api.runs.resume({ id: other })))}
        >
          Resume
        </Button>
      )}
      {exists && (
        <Button
          icon={Trash2}
          look="danger"
          isBusy={isDestroying}
          onClick={() => attempt(destroyInstance(id))}
        >
          {isDestroying ? 'Destroying…' : 'Destroy'}
        </Button>
      )}
      {!exists && !fleet && phase !== 'watching' && !run.isReplay && (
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
      { destroys: true },
    ))
  )
    return;
  selectRun(null);
  await api.runs.forget({ id });
}
