import { currentBoots } from '../run/boots.ts';
import type { RunState } from '../run/fold.ts';
import { findInterruptions, observeInterruption } from './cut-short.ts';
import { findFailures, observeFailures, observeRedirects, observeTrace } from './failed-commands.ts';
import type { Failure } from './failed-commands.ts';
import { SCRIPT_MODULES, findFailedRuns, scriptFailed } from './failed-scripts.ts';
import type { FailedRun } from './failed-scripts.ts';
import { readPartReport } from './ignored.ts';
import { moduleFailed, stageFailed } from './modules.ts';
import { note } from './observation.ts';
import type { Observation } from './observation.ts';
import { collectReports, failedModuleOf } from './reports.ts';
import type { Report } from './reports.ts';
import type { Source } from './source.ts';
import { observeUnits } from './started-units.ts';
import { readWarning } from './warnings.ts';

// cloud-init says these just before, or instead of, the record that names the failure.
const PREAMBLE =
  /^(?:Failed to run (?:bootcmd )?module |\d+ failed with exceptions|Unexpected error while running command|Exec format error|Boothooks script )/;

/** Everything that the logs, cloud-init's status and systemd hold against the run, in the order in which it happened. */
export function observeLogs(state: RunState, source: Source): Observation[] {
  const reports = collectReports(state);
  const interruptions = findInterruptions(state);
  const allRuns = findFailedRuns(reports, source);
  const wasStopped = (path: string): boolean => interruptions.some(({ script }) => script === path);
  const runs = allRuns.filter(({ path }) => !wasStopped(path));
  const failures = findFailures(state, source, (script) => allRuns.some((run) => run.script === script));
  const explained = new Set<Failure | undefined>();

  const readRun = (run: FailedRun): Observation => {
    const { observation, ending } = scriptFailed(run, {
      state,
      source,
      failures,
      lastOutput: lastOutputOf(run, state),
    });
    explained.add(ending);
    return observation;
  };
  const readModule = (module: string, report: Report): Observation[] => {
    const isScript =
      SCRIPT_MODULES.test(module) ||
      (module === 'bootcmd' && allRuns.some(({ path }) => /\/tmp\w+\.sh$/.test(path)));
    if (isScript && allRuns.length > 0) return [];
    const printed = /^(?:package_|apt_)/.test(module)
      ? failures.filter(({ sign, culprit }) => !culprit && /^(?:apt|dnf)$/.test(sign.program))
      : [];
    for (const failure of printed) explained.add(failure);
    const lead = reports.filter(
      (other) => other.module === module && !PREAMBLE.test(other.text) && other !== report,
    );
    return [
      moduleFailed(
        module,
        report,
        lead,
        printed.map(({ sign }) => sign),
        source,
      ),
    ];
  };
  const failedModules = new Set(reports.map(failedModuleOf).filter((module) => module !== null));
  const read = (report: Report): Observation[] => {
    const module = failedModuleOf(report);
    if (module) return readModule(module, report);
    if (PREAMBLE.test(report.text) || failedModules.has(report.module ?? '')) return [];
    const isError =
      report.text.startsWith('failed stage ') ||
      (report.level === 'ERROR' && state.cloudInit.errors.includes(report.text));
    return (
      readPartReport(report, reports, source) ??
      (isError ? [stageFailed(report, source)] : readWarning(report, source))
    );
  };

  const reported = reports.flatMap((report) => [
    ...runs.filter((run) => run.report === report).map(readRun),
    ...read(report),
  ]);
  return [
    ...reported,
    ...interruptions.flatMap((interruption) => observeInterruption(interruption, source)),
    ...observeUnits(state.units, source),
    ...observeFailures(
      failures.filter((failure) => !explained.has(failure)),
      source,
    ),
    ...observeTrace(state, source),
    ...observeRedirects(state, source),
    ...observeVendorOutput(state),
  ];
}

function observeVendorOutput({ vendorOutput }: RunState): Observation[] {
  if (!vendorOutput) return [];
  const { firstLine, lastLine } = vendorOutput;
  const lines = firstLine === lastLine ? `Line ${firstLine}` : `Lines ${firstLine} to ${lastLine}`;
  const message = `${lines} of the output came from the provider's scripts, not from the user-data.`;
  return [note('vendor-output', message, { log: { source: 'output', line: firstLine } })];
}

/** The output has no marks between scripts, so only the last one's is known: it ends at cloud-init's warning. */
function lastOutputOf({ path }: FailedRun, state: RunState): string[] {
  const isBootcmd = /\/tmp\w+\.sh$/.test(path);
  const warning = isBootcmd
    ? /^Failed to run bootcmd/
    : path.includes('/boothooks/')
      ? /^Boothooks script/
      : /^Failed to run module/;
  const started = currentBoots(state, 'cloud-init').flatMap(({ lastScript }) => lastScript?.path ?? []);
  if (warning.source.includes('module') && started.length > 0 && !started.includes(path)) return [];
  const complaints = [...currentBoots(state, 'output'), ...currentBoots(state, 'console')].flatMap(
    (boot) => boot.complaints,
  );
  return complaints.find(({ text }) => warning.test(text))?.before.map(({ text }) => text) ?? [];
}
