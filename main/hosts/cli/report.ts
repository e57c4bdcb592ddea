import { VERDICT_EXIT_CODES, VERDICT_LABELS, isBetter } from '../../../app/contract/verdicts.ts';
import type { Verdict } from '../../../app/contract/verdicts.ts';
import { describeBaked, formatDuration, formatPlace } from '../../../app/contract/wording.ts';
import { chainOfCustody, describeChain, firstBrokenHop } from '../../../app/run/custody.ts';
import type { Hop, HopName } from '../../../app/run/custody.ts';
import type { Carried, Cause, Delivery, Outcome } from '../../../app/run/events.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { indented, paint, print } from './output.ts';

const NEVER_COMPARED: Delivery = {
  status: 'unverified',
  message: "The guest's copy was never read.",
  sent: null,
  held: null,
};

export function exitCodeOf(verdict: Verdict, failOn: Verdict | undefined): number {
  return failOn && isBetter(verdict, failOn) ? 0 : VERDICT_EXIT_CODES[verdict];
}

export function outcomeOf({ outcome, id }: RunState): Outcome {
  if (!outcome) throw new Error(`Run ${id} ended without a verdict.`);
  return outcome;
}

/** One run in the public JSON. Fields may be added, never renamed. */
export function runAsJson(state: RunState): object {
  const { id, host, provider, image, fault, sent, checks, trace, isDestroyed } = state;
  const { verdict, causes, notes } = outcomeOf(state);
  return {
    id,
    host,
    verdict,
    delivery: { ...(state.delivery ?? { ...NEVER_COMPARED, sent }), ...custodyOf(state, 'user-data') },
    startupScript: state.startupScript && custodyOf(state, 'startup-script'),
    causes,
    notes,
    checks: checks.map(
      ({ command, result }) => result ?? { command, exitCode: null, output: '', attempts: 0 },
    ),
    steps: state.steps.map(({ label, result }) => ({
      step: label,
      isStarted: result !== null,
      exitCode: null,
      output: '',
      ...result,
    })),
    baked: state.baked,
    trace,
    provider,
    providerState: state.providerState,
    order: state.order,
    image,
    simulated: fault !== null,
    fault,
    destroyed: isDestroyed,
    durationMs: durationOf(state),
  };
}

function custodyOf(state: RunState, of: Carried): { chain: Hop[]; lostAt: HopName | null } {
  const chain = chainOfCustody(state, of);
  return { chain, lostAt: firstBrokenHop(chain) };
}

function durationOf({ startedAt, createdAt, endedAt }: RunState): number {
  return (endedAt ?? startedAt) - (createdAt ?? startedAt);
}

export function paintVerdict(verdict: Verdict): string {
  const colour = verdict === 'ready' ? 'green' : verdict === 'degraded' ? 'yellow' : 'red';
  return paint([colour, 'bold'], VERDICT_LABELS[verdict], process.stdout);
}

export function printRun(state: RunState): void {
  const { verdict, causes, notes } = outcomeOf(state);
  const simulated = state.fault ? ` (simulated fault: ${state.fault})` : '';
  const duration = state.createdAt === null ? '' : `, after ${formatDuration(durationOf(state))}`;
  print(paintVerdict(verdict), `: ${state.name}${duration}${simulated}`);
  for (const cause of causes) printCause(cause, '');

  const { status, message, held } = state.delivery ?? NEVER_COMPARED;
  const hasUserData = state.sent !== null || state.startupScript === null;
  if (hasUserData && (status === 'verified' || status === 'unverified')) {
    print('  ', `Delivery ${status}. ${message}${held ? ` SHA-256 ${held.sha256.slice(0, 16)}…` : ''}`);
    if (state.hops.length > 0) printChain(state, 'user-data');
  }
  if (state.startupScript) {
    print('  Startup script:');
    printChain(state, 'startup-script');
  }
  for (const { label, result } of state.steps.filter((step) => step.result?.exitCode === 0)) {
    print('  ', `Step done: ${label}`);
    if (result?.output) print(paint('dim', indented(result.output, '    │ '), process.stdout));
  }
  for (const { command, result } of state.checks)
    if (result?.exitCode === 0) print('  ', `Check passed: ${command}`);
  for (const note of notes) printCause(note, 'Note: ');
  if (state.trace.length > 0) printTrace(state.trace);
  if (state.baked) print('', describeBaked(state.baked));
}

function printChain(state: RunState, of: Carried): void {
  print(paint('dim', indented(describeChain(chainOfCustody(state, of)), '    │ '), process.stdout));
}

export function printCause(cause: Cause, lead: string): void {
  const place = formatPlace(cause);
  print('  ', `${lead}${place && `${place}: `}${cause.message} [${cause.code}]`);
  if (cause.evidence) print(paint('dim', indented(cause.evidence, '    │ '), process.stdout));
  if (cause.fix) print('    ', `Fix: ${cause.fix}`);
}

function printTrace(trace: RunState['trace']): void {
  print('  Trace:');
  for (const row of trace) {
    const status = row.exitCode === null ? 'no exit' : `exit ${row.exitCode}`;
    const duration = row.durationMs === null ? '' : `${Math.round(row.durationMs)} ms`;
    print(
      '    ',
      `${status.padEnd(8)} ${duration.padStart(9)}  ${formatPlace(row)}  ${row.command.split('\n')[0]}`,
    );
  }
}
