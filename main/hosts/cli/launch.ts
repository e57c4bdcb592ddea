import { launchSchema } from '../../../app/contract/launch.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { readInputs } from '../../inputs/read-input.ts';
import type { ActiveRun } from '../../runs/active-run.ts';
import { startLaunch } from '../../runs/launch.ts';
import type { LaunchRequest } from '../../runs/launch.ts';
import { LintRefusal } from '../../runs/lint-gate.ts';
import { findHome } from '../../store/home.ts';
import type { Home } from '../../store/home.ts';
import { hasLedgerEntry } from '../../store/ledger.ts';
import { writeFindings } from './findings.ts';
import type { VariableFlags, WaitFlags } from './options.ts';
import { printJson, say } from './output.ts';
import { exitCodeOf, outcomeOf, printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';
import { saySteps } from './steps.ts';
import { toOptions, waitForRun } from './waiting.ts';

interface Flags extends WaitFlags, VariableFlags {
  rm?: boolean;
  force?: boolean;
  verbatim?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const home = findHome();
  const { checks, ...userData } = await readInputs(paths, flags.var ?? {});
  const options = {
    ...toOptions(launchSchema, flags, checks),
    force: Boolean(flags.force || flags.verbatim),
  };
  const onPrepared: LaunchRequest['onPrepared'] = ({ steps }, findings) => {
    if (flags.quiet) return;
    writeFindings(findings, process.stderr);
    saySteps(steps);
  };

  return untilSignal(async (signal) => {
    const launched = await start(home, { userData, options, removeAfter: flags.rm ?? false, onPrepared });
    try {
      await waitForRun(launched, flags, '', signal);
      const { state } = launched.recording;
      if (!state.outcome) signal.throwIfAborted();
      if (flags.json) printJson(runAsJson(state));
      else printRun(state);
      return exitCodeOf(outcomeOf(state).verdict, flags.failOn);
    } finally {
      await remindIfLeft(home, launched.recording.state);
    }
  });
}

async function start(home: Home, request: LaunchRequest): Promise<ActiveRun> {
  try {
    return await startLaunch(home, request);
  } catch (error) {
    if (error instanceof LintRefusal) {
      writeFindings(error.findings, process.stderr);
      error.message += ' --force launches all the same.';
    }
    throw error;
  }
}

/** Even under --quiet: an instance that nobody remembers is the second worst thing that can happen. */
async function remindIfLeft(home: Home, { id }: RunState): Promise<void> {
  if (await hasLedgerEntry(home, id))
    say(`The instance is still running. To remove it: firstboot destroy ${id}`);
}
