import type { LogSource } from '../contract/run-terms.ts';
import { currentBoots } from '../run/boots.ts';
import type { Cause } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { SIGNAL } from '../run/log-digest.ts';
import type { Boot, Complaint } from '../run/log-digest.ts';
import { moduleName } from '../run/log-record.ts';

/** Something that cloud-init complained of, wherever that was read. */
export interface Report extends Omit<Complaint, 'line'> {
  log: Cause['log'];
}

const MODULE_FAILED = /^Running module (\S+) .*failed$/;
// Python's spelling of a pair: the module's name and its exception.
const STATUS_ERROR = /^\('([\w-]+)', (?:(\w+)\(['"]?(.*?)['"]?\)\)$)?/s;

export function failedModuleOf({ text }: Report): string | null {
  const name = MODULE_FAILED.exec(text)?.[1];
  return name === undefined ? null : moduleName(name);
}

/** cloud-init.log says the most. The other logs and the status add what it lacks, or all if it cannot be read. */
export function collectReports(state: RunState): Report[] {
  const logged = currentBoots(state, 'cloud-init');
  const reports = logged.flatMap((boot) => reportsOf(boot, 'cloud-init'));
  const isWhole = (banner: string): boolean =>
    logged.some((boot) => boot.banner === banner && boot.hasFinished);
  const identity = (report: Report): string => failedModuleOf(report) ?? report.text.trim();
  const add = (more: Report[]): void => {
    const known = new Set(reports.map(identity));
    reports.push(...more.filter((report) => !known.has(identity(report))));
  };
  for (const source of ['output', 'console'] as const)
    add(currentBoots(state, source).flatMap((boot) => (isWhole(boot.banner) ? [] : reportsOf(boot, source))));

  const wasStopped = [logged, currentBoots(state, 'output')].flat().some(({ signal }) => signal);
  const hasFailedStage = reports.some(({ text }) => text.startsWith('failed stage '));
  for (const error of state.cloudInit.errors.map(fromStatusError)) {
    const same = reports.find((report) => identity(report) === identity(error));
    if (same?.detail.length === 0) same.detail = error.detail;
    // A stage that a signal ends leaves its exit status as its error.
    const isExplained =
      failedModuleOf(error) === null &&
      (hasFailedStage || (wasStopped && /^\d*$|^sys\.exit\(/.test(error.text)));
    if (!same && !isExplained && !(wasStopped && isAfterSignal(error, logged))) reports.push(error);
  }
  const warnings = state.cloudInit.warnings.map(fromStatusWarning);
  add(
    warnings.filter(
      (warning) => !(wasStopped && isAfterSignal(warning, logged)) && !SIGNAL.test(warning.text),
    ),
  );
  return reports;
}

/** What goes wrong once cloud-init is being stopped is told as work that was cut short. */
function reportsOf({ complaints, signal }: Boot, source: LogSource): Report[] {
  const reports = complaints
    .filter(({ line }) => !signal || line < signal.line)
    .map(({ line, ...rest }) => ({ ...rest, log: { source, line } }));
  if (source === 'cloud-init') return reports;
  // The other logs do not mark modules, but a module says what failed just before it gives up.
  let failing: string | null = null;
  for (const report of reports.toReversed()) {
    failing = failedModuleOf(report) ?? (/^Fail|^\d+ failed/.test(report.text) ? failing : null);
    report.module = failing;
  }
  return reports;
}

function isAfterSignal({ text }: Report, boots: Boot[]): boolean {
  return boots.some(({ complaints }) => complaints.some((other) => other.text === text));
}

function bare(level: string, text: string, detail: string[]): Report {
  return { level, logger: '', text, detail, module: null, part: null, script: null, before: [], log: null };
}

function fromStatusError(error: string): Report {
  const [whole, module, kind, reason] = STATUS_ERROR.exec(error) ?? [];
  if (!whole) return bare('ERROR', error, []);
  const detail = kind ? `${kind}: ${reason}`.replaceAll("\\'", "'").split('\\n') : [error];
  return bare('WARNING', `Running module ${module} failed`, detail);
}

function fromStatusWarning(warning: string): Report {
  const [, level = 'WARNING', message = warning] = /^([A-Z]+): (.*)$/s.exec(warning) ?? [];
  const [text = '', ...detail] = message.split('\n');
  return bare(level, text, detail);
}

/** The record and what follows it, less Python's noise. */
export function evidenceOf({ text, detail }: Report): string {
  const lines = [text.replace(/ \(<module .*>\)/, ''), ...detail.filter((line) => !/^\w+: -$/.test(line))];
  return [...new Set(lines)].join('\n');
}

/** The last exception in the traceback, which is the one that cloud-init gave up on. */
export function exceptionOf({ detail }: Report): string | null {
  const line = detail.findLast((text) => /^[\w.]+(?:Error|Exception)\b/.test(text));
  return line?.replace(/^[\w.]+: /, '') ?? null;
}
