import type { ReactNode } from 'react';
import { STAGES, STAGE_LABELS } from '../../app/contract/run-terms.ts';
import type { RunView } from '../../app/contract/views.ts';
import { ToneIcon } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';
import { hasUserData } from './status.ts';

interface Milestone {
  label: string;
  tone: Tone;
  detail?: ReactNode;
  title?: string | undefined;
}

const TONE_WORDS: Record<Tone, string> = {
  good: 'done',
  warning: 'with warnings',
  bad: 'failed',
  busy: 'under way',
  idle: 'not reached',
  info: 'unknown',
};
const DELIVERIES = {
  verified: { label: 'Delivered', tone: 'good' },
  unverified: { label: 'Delivery unverified', tone: 'info' },
  missing: { label: 'Dropped', tone: 'bad' },
  altered: { label: 'Altered', tone: 'bad' },
} as const;

export function Milestones({ run }: { run: RunView }): ReactNode {
  return (
    <ol className="milestones" aria-label="Progress">
      {milestonesOf(run).map(({ label, tone, detail, title }, index) => (
        <li key={index} title={title} className={tone === 'idle' ? 'muted' : ''}>
          <ToneIcon tone={tone} label={TONE_WORDS[tone]} />
          {label}
          {detail}
        </li>
      ))}
    </ol>
  );
}

function milestonesOf(run: RunView): Milestone[] {
  const { host, login, wait, outcome } = run;
  const isLive = run.phase === 'watching';
  const waitingFor = (...names: string[]): Tone | null =>
    isLive && names.includes(wait?.name ?? '') ? 'busy' : null;
  const created: Milestone = {
    label: 'Created',
    tone: host ? 'good' : (waitingFor('image', 'create', 'address') ?? 'idle'),
    title: host ?? undefined,
  };
  return [
    ...(run.provider ? [created] : []),
    {
      label: 'SSH',
      tone:
        outcome?.verdict === 'unreachable'
          ? 'bad'
          : (waitingFor('ssh', 'reboot') ?? (login ? 'good' : 'idle')),
      title: login ? `${login.user}@${host}, host key ${login.hostKey}` : run.loginFailure?.message,
    },
    ...(hasUserData(run)
      ? [deliveryMilestone(run), cloudInitMilestone(run, waitingFor('cloud-init', 'services'))]
      : []),
    ...(run.startupScript ? [startupMilestone(run)] : []),
    ...(run.checks.length > 0 ? [checksMilestone(run, waitingFor('checks'))] : []),
  ];
}

function deliveryMilestone({ delivery }: RunView): Milestone {
  return {
    ...(delivery ? DELIVERIES[delivery.status] : { label: 'Delivered', tone: 'idle' }),
    detail: delivery?.status === 'verified' && (
      <code className="muted">{delivery.held?.sha256.slice(0, 8)}</code>
    ),
    title: delivery?.message,
  };
}

function startupMilestone({ startupUnit, phase, outcome }: RunView): Milestone {
  const hasCause = outcome?.causes.some(({ log }) => log?.source === 'startup');
  const running = phase === 'watching' && startupUnit ? 'busy' : 'idle';
  const troubled = outcome?.verdict === 'degraded' ? 'warning' : 'bad';
  return { label: 'Startup script', tone: hasCause ? troubled : startupUnit === 'ended' ? 'good' : running };
}

function cloudInitMilestone({ cloudInit, outcome }: RunView, busy: Tone | null): Milestone {
  const { stages, errors, hasEnded, presence } = cloudInit;
  const current = STAGES.findLast((stage) => stages[stage] !== 'pending');
  const hasFailed =
    errors.length > 0 || presence !== 'present' || (outcome?.verdict === 'timed-out' && !hasEnded);
  const word =
    presence === 'present'
      ? hasEnded
        ? errors.length > 0
          ? 'error'
          : 'done'
        : current && STAGE_LABELS[current]
      : presence;
  return {
    label: 'cloud-init',
    tone: busy ?? (hasFailed ? 'bad' : hasEnded ? 'good' : 'idle'),
    detail: (
      <>
        <span className="stages">
          {STAGES.map((stage) => (
            <span key={stage} data-state={stages[stage]} title={`${STAGE_LABELS[stage]}: ${stages[stage]}`} />
          ))}
        </span>
        <span className="muted">{word}</span>
      </>
    ),
  };
}

function checksMilestone({ checks }: RunView, busy: Tone | null): Milestone {
  const passed = checks.filter(({ result }) => result?.exitCode === 0).length;
  return {
    label: 'Checks',
    tone: busy ?? (passed === checks.length ? 'good' : checks.some(({ result }) => result) ? 'bad' : 'idle'),
    detail: (
      <span className="muted">
        {passed} of {checks.length}
      </span>
    ),
  };
}
