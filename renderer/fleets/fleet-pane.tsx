import { ListPlus, Scaling, Upload } from 'lucide-react';
import { memo, useState } from 'react';
import type { ReactNode } from 'react';
import { describeShare, durationOfMember, slowestMembers } from '../../app/contract/fleets.ts';
import type { FleetView, MemberView, SharedCause } from '../../app/contract/fleets.ts';
import type { RunView } from '../../app/contract/views.ts';
import { formatDuration, formatPlace, plural } from '../../app/contract/wording.ts';
import { Billing } from '../runs/billing.tsx';
import { describeStatus } from '../runs/status.ts';
import { selectRun, useRuns } from '../runs/store.ts';
import { useNow } from '../runs/use-now.ts';
import { VerdictBar } from '../runs/verdict-bar.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Notice, Prose, ToneIcon, toneClass } from '../ui/tone.tsx';
import { askForSteps, askToResize, updateGroup } from './fleet-dialogs.tsx';
import './fleets.css';

export function FleetPane({ run, fleet }: { run: RunView; fleet: FleetView }): ReactNode {
  const [filter, setFilter] = useState<string | null>(null);
  const chosen = fleet.causes.find((cause) => keyOf(cause) === filter);
  const members = fleet.members.filter(({ id }) => chosen?.memberIds.includes(id) ?? true);
  return (
    <>
      <Heading run={run} fleet={fleet} />
      <VerdictBar run={run} />
      <div className="fleet fill scroll padded">
        <ul className="members" aria-label="Members">
          {members.map((member) => (
            <Member key={member.id} member={member} />
          ))}
          {members.length === 0 && <li className="muted">No member yet.</li>}
        </ul>
        <div className="stack">
          {fleet.causes.length > 0 && <h3>Failures, by cause</h3>}
          <ul aria-label="Failures">
            {fleet.causes.map((cause) => (
              <li key={keyOf(cause)}>
                <button
                  type="button"
                  className="item shared-cause"
                  title="Show only these members"
                  aria-current={cause === chosen}
                  onClick={() => setFilter(cause === chosen ? null : keyOf(cause))}
                >
                  <ToneIcon tone={describeStatus(cause.verdict, 'ended').tone} />
                  <span>
                    <strong>
                      {describeShare(cause, fleet)}: {formatPlace(cause)}
                    </strong>{' '}
                    <Prose text={cause.message} />
                  </span>
                </button>
              </li>
            ))}
          </ul>
          {run.notes.map(({ code, message }) => (
            <Notice key={code} tone="warning">
              {message}
            </Notice>
          ))}
          <Slowest fleet={fleet} />
        </div>
      </div>
    </>
  );
}

function keyOf({ code, file, line, message }: SharedCause): string {
  return [code, file, line ?? message].join(' ');
}

function Heading({ run, fleet }: { run: RunView; fleet: FleetView }): ReactNode {
  const listing = useRuns(({ runs }) => runs.find(({ id }) => id === run.id));
  const isOwnGroup = run.exists && run.kind === 'group';
  const update = async (): Promise<void> => {
    const text =
      'It goes into a new template, for the members that the cloud makes from now on. Those that there are stay as they are.';
    if (await confirm('Use the user-data in the editor?', text, 'Update the group')) await updateGroup(run);
  };
  const present = fleet.members.filter(({ hasLeft }) => !hasLeft).length;
  return (
    <div className="bar run-heading fleet-heading">
      <strong className="clip" title={run.id}>
        {run.name}
      </strong>
      <small className="clip fill" title={run.group?.name}>
        {run.group
          ? `${present} of ${plural(run.group.size, 'member')} · template ${run.group.templateId}`
          : plural(present, 'member')}
      </small>
      {listing?.exists && listing.order && (
        <Billing order={listing.order} usage={listing.usage} since={run.startedAt} />
      )}
      <div className="row">
        {run.exists && (
          <Button icon={ListPlus} look="quiet" onClick={() => attempt(askForSteps(run))}>
            Steps…
          </Button>
        )}
        {isOwnGroup && (
          <Button icon={Scaling} look="quiet" onClick={() => attempt(askToResize(run))}>
            Resize…
          </Button>
        )}
        {isOwnGroup && (
          <Button icon={Upload} look="quiet" onClick={() => attempt(update())}>
            Update…
          </Button>
        )}
      </div>
    </div>
  );
}

// Every answer has new objects, and of hundreds of members only a few have changed.
const Member = memo(MemberTile, (before, after) => JSON.stringify(before) === JSON.stringify(after));

function MemberTile({ member }: { member: MemberView }): ReactNode {
  const { id, name, host, stage, verdict, isWatched, isOutdated, hasLeft, counts, steps } = member;
  const { tone, label } = counts
    ? describeStatus(verdict, isWatched ? 'watching' : 'ended')
    : { tone: 'idle' as const, label: 'Removed before its verdict' };
  const passed = steps.filter(({ result }) => result?.exitCode === 0).length;
  const status = verdict || !counts ? label : stage;
  return (
    <li>
      <button
        type="button"
        className={`item member tinted ${toneClass(tone)}`}
        data-left={hasLeft}
        title={[name, host, status].filter(Boolean).join('\n')}
        onClick={() => selectRun(id)}
      >
        <ToneIcon tone={tone} />
        <span className="fill">
          <span className="clip tail">
            <bdi>{name}</bdi>
          </span>
          <small className="clip">{status}</small>
          {(isOutdated || (hasLeft && counts) || steps.length > 0) && (
            <small className="clip">
              {[
                steps.length > 0 && `${passed} of ${plural(steps.length, 'step')}`,
                isOutdated && 'older user-data',
                hasLeft && counts && 'left',
              ]
                .filter(Boolean)
                .join(' · ')}
            </small>
          )}
        </span>
      </button>
    </li>
  );
}

function Slowest({ fleet }: { fleet: FleetView }): ReactNode {
  const now = useNow(1000);
  const slowest = slowestMembers(fleet, now);
  if (slowest.length === 0) return null;
  return (
    <div>
      <h3>Slowest</h3>
      <ol aria-label="Slowest">
        {slowest.map((member) => (
          <li key={member.id}>
            <button type="button" className="item" onClick={() => selectRun(member.id)}>
              <span className="clip tail fill">
                <bdi>{member.name}</bdi>
              </span>
              <span className="muted elapsed">{formatDuration(durationOfMember(member, now))}</span>
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}
