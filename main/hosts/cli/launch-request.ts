import { STARTUP_SCRIPT_TYPE } from '../../../app/contract/launch-terms.ts';
import { launchSchema } from '../../../app/contract/launch.ts';
import { readInput, readInputs } from '../../inputs/read-input.ts';
import type { LaunchRequest } from '../../runs/launch.ts';
import { LintRefusal } from '../../runs/lint-gate.ts';
import type { Home } from '../../store/home.ts';
import { confirm, hasTerminal } from './ask.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { usage } from './failure.ts';
import { writeFindings } from './findings.ts';
import type { VariableFlags, WaitFlags } from './options.ts';
import { placementOf } from './placement.ts';
import { saySteps } from './steps.ts';
import { toOptions } from './waiting.ts';

export interface LaunchFlags extends WaitFlags, VariableFlags, PlacementFlags {
  startupScript?: string;
  dryRun?: boolean;
  rm?: boolean;
  force?: boolean;
  verbatim?: boolean;
}

/** The files and the flags of any command that sends user-data somewhere. */
export async function readRequest(home: Home, paths: string[], flags: LaunchFlags): Promise<LaunchRequest> {
  if (paths.length === 0 && !flags.startupScript) throw usage("missing required argument 'file'");
  const { checks, ...userData } = await readInputs(paths, flags.var ?? {});
  const scripts = flags.startupScript ? (await readInput(flags.startupScript)).files : [];
  userData.files.push(...scripts.map((file) => ({ ...file, type: STARTUP_SCRIPT_TYPE })));
  const options = await toOptions(launchSchema, { ...flags, ...(await placementOf(home, flags)) }, checks);
  return {
    userData,
    options: { ...options, force: Boolean(flags.force || flags.verbatim) },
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

export function explainRefusal(error: unknown): never {
  if (error instanceof LintRefusal) {
    writeFindings(error.findings, process.stderr);
    error.message += ' --force launches all the same.';
  }
  throw error;
}
