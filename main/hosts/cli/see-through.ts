import { toText } from '../../../app/userdata/bytes.ts';
import type { ActiveRun } from '../../runs/active-run.ts';
import { filesOfRun } from '../../runs/run-files.ts';
import type { Home } from '../../store/home.ts';
import type { Recording } from '../../store/recording.ts';
import { fleetAsJson, printFleet, readFleet } from './fleet-report.ts';
import type { ReportFlags } from './options.ts';
import { indented, print, printJson } from './output.ts';
import { remindIfLeft } from './reminder.ts';
import { exitCodeOf, outcomeOf, printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';
import { waitForRun } from './waiting.ts';

interface Manner {
  /** One run is given in JSON as a fleet of one. */
  isList?: boolean;
  showsUserData?: boolean;
}

/** Waits for a run or a fleet, reports it and gives the exit code. */
export function seeThrough(
  home: Home,
  run: ActiveRun,
  flags: ReportFlags,
  { isList, showsUserData }: Manner = {},
): Promise<number> {
  const heldBy = (recording: Recording | undefined): string | undefined => {
    const [held] = showsUserData && recording ? filesOfRun(recording) : [];
    return held && toText(held.bytes);
  };
  const printHeld = (recording: Recording | undefined): void => {
    const held = heldBy(recording)?.trimEnd();
    if (held) print('  The guest holds:\n', indented(held, '    │ '));
  };

  return untilSignal(async (signal) => {
    try {
      const members = await waitForRun(run, flags, '', signal);
      const { state } = run.recording;
      if (state.kind !== 'run') {
        const fleet = await readFleet(home, state, members);
        // A signal is the only way to end --follow, and by then there is a result.
        if (!fleet.verdict) signal.throwIfAborted();
        if (flags.json) printJson(fleetAsJson(fleet, (id) => ({ userData: heldBy(members.get(id)) })));
        else printFleet(fleet, (id) => printHeld(members.get(id)));
        return exitCodeOf(fleet.verdict ?? outcomeOf(state).verdict, flags.failOn);
      }
      if (!state.outcome) signal.throwIfAborted();
      const { verdict } = outcomeOf(state);
      const asJson = { ...runAsJson(state), userData: heldBy(run.recording) };
      if (flags.json) printJson(isList ? { verdict, runs: [asJson] } : asJson);
      else {
        printRun(state);
        printHeld(run.recording);
      }
      return exitCodeOf(verdict, flags.failOn);
    } finally {
      await remindIfLeft(home, run.recording.state);
    }
  });
}
