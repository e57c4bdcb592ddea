import { STARTUP_SCRIPT_TYPE } from '../../../app/contract/launch-terms.ts';
import { launchSchema } from '../../../app/contract/launch.ts';
import { readInput, readInputs } from '../../inputs/read-input.ts';
import { dryRun, startLaunch } from '../../runs/launch.ts';
import type { LaunchRequest } from '../../runs/launch.ts';
import { LintRefusal } from '../../runs/lint-gate.ts';
import { findHome } from '../../store/home.ts';
import type { Home } from '../../store/home.ts';
import { findPreset } from '../../store/presets.ts';
import { confirm, hasTerminal } from './ask.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { usage } from './failure.ts';
import { writeFindings } from './findings.ts';
import type { VariableFlags, WaitFlags } from './options.ts';
import { printJson, warn } from './output.ts';
import { placementOf } from './placement.ts';
import { remindIfLeft } from './reminder.ts';
import { exitCodeOf, outcomeOf, printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';
import { saySteps } from './steps.ts';
import { toOptions, waitForRun } from './waiting.ts';

interface Flags extends WaitFlags, VariableFlags, PlacementFlags {
  preset?: string;
  startupScript?: string;
  dryRun?: boolean;
  rm?: boolean;
  force?: boolean;
  verbatim?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const home = findHome();
  const request = await readRequest(home, paths, flags);
  if (flags.dryRun) {
    const { request: call, warnings } = await dryRun(home, request).catch(explainRefusal);
    warnings.forEach(warn);
    printJson({ request: call, warnings });
    return 0;
  }

  // Until the run begins nothing exists, and a signal may end the process as usual.
  const launched = await startLaunch(home, request).catch(explainRefusal);
  return untilSignal(async (signal) => {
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

async function readRequest(home: Home, paths: string[], flags: Flags): Promise<LaunchRequest> {
  if (paths.length === 0 && !flags.startupScript) throw usage("missing required argument 'file'");
  const { checks, ...userData } = await readInputs(paths, flags.var ?? {});
  const scripts = flags.startupScript ? (await readInput(flags.startupScript)).files : [];
  userData.files.push(...scripts.map((file) => ({ ...file, type: STARTUP_SCRIPT_TYPE })));
  const placement = await placementOf(
    flags,
    flags.preset === undefined ? undefined : await findPreset(home, flags.preset),
  );
  return {
    userData,
    options: {
      ...toOptions(launchSchema, { ...flags, ...placement }, checks),
      force: Boolean(flags.force || flags.verbatim),
    },
    removeAfter: flags.rm ?? false,
    isUnattended: !hasTerminal(),
    askConsent: (terms) => confirm(terms, 'Launch it?'),
    onPrepared: ({ steps }, findings) => {
      if (flags.quiet) return;
      writeFindings(findings, process.stderr);
      saySteps(steps);
    },
  };
}

function explainRefusal(error: unknown): never {
  if (error instanceof LintRefusal) {
    writeFindings(error.findings, process.stderr);
    error.message += ' --force launches all the same.';
  }
  throw error;
}
