import { worstVerdict } from '../../../app/contract/verdicts.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { needsResuming, resumeRun } from '../../runs/resume.ts';
import { findHome } from '../../store/home.ts';
import type { Home } from '../../store/home.ts';
import { ledgerIds } from '../../store/ledger.ts';
import { throwFirst } from './failure.ts';
import { fleetAsJson, printFleet, readFleet } from './fleet-report.ts';
import type { FleetReport } from './fleet-report.ts';
import type { ReportFlags } from './options.ts';
import { print, printJson, say } from './output.ts';
import { remindIfLeft } from './reminder.ts';
import { exitCodeOf, printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';
import { waitForRun } from './waiting.ts';

export async function run(named: string[], flags: ReportFlags): Promise<number> {
  const home = findHome();
  const ids = named.length > 0 ? [...new Set(named)] : await unfinished(home);
  const fleets = new Map<string, FleetReport>();
  const states = await untilSignal(async (signal) => {
    const results = await Promise.allSettled(
      ids.map((id) => resume(home, id, flags, ids.length > 1 ? `${id} ` : '', signal)),
    );
    throwFirst(results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : [])));
    signal.throwIfAborted();
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  });

  const judged = states.filter(({ outcome }) => outcome);
  const verdict =
    judged.length > 0 ? worstVerdict(judged.flatMap(({ outcome }) => outcome?.verdict ?? [])) : null;
  const destroyed = states.filter(({ isDestroyed }) => isDestroyed).map(({ id }) => id);
  for (const state of judged)
    if (state.kind !== 'run') fleets.set(state.id, await readFleet(home, state, new Map()));
  const runs = judged.filter(({ id }) => !fleets.has(id)).map(runAsJson);
  if (flags.json)
    printJson({ verdict, runs, groups: [...fleets.values()].map((fleet) => fleetAsJson(fleet)), destroyed });
  else if (states.length === 0) say('There is nothing to resume.');
  else for (const state of states) printResult(state, fleets.get(state.id));
  return verdict ? exitCodeOf(verdict, flags.failOn) : 0;
}

async function unfinished(home: Home): Promise<string[]> {
  const ids = await ledgerIds(home);
  // One that cannot be read is resumed, so that its error is seen.
  const needs = await Promise.all(ids.map((id) => needsResuming(home, id, true).catch(() => true)));
  return ids.filter((_, index) => needs[index]);
}

async function resume(
  home: Home,
  id: string,
  flags: ReportFlags,
  label: string,
  signal: AbortSignal,
): Promise<RunState> {
  const resumed = await resumeRun(home, id);
  try {
    await waitForRun(resumed, flags, label, signal);
    return resumed.recording.state;
  } finally {
    await remindIfLeft(home, resumed.recording.state);
  }
}

function printResult(state: RunState, fleet: FleetReport | undefined): void {
  if (fleet) printFleet(fleet);
  else if (state.outcome) printRun(state);
  else print('', `${state.id}: ${state.aborted?.message ?? 'It has no verdict.'} Nothing of it is left.`);
}
