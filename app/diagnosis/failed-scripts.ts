import type { RunState } from '../run/fold.ts';
import { exitCodeOf } from '../run/trace-entries.ts';
import { detailsOf, starts, withoutPlace, wouldStopScript } from './failed-commands.ts';
import type { Failure } from './failed-commands.ts';
import { NOWHERE, cause, quoted } from './observation.ts';
import type { Details, Observation, Place } from './observation.ts';
import { evidenceOf, failedModuleOf } from './reports.ts';
import type { Report } from './reports.ts';
import { describeScript, wholeScript } from './scripts.ts';
import type { Command, Script } from './scripts.ts';
import { baseName } from './shell.ts';
import type { Source } from './source.ts';

/** A script that cloud-init ran, and that did not exit with 0. */
export interface FailedRun {
  path: string;
  script: Script | undefined;
  report: Report;
}

export const SCRIPT_MODULES = /^scripts_(?:user|vendor|per_\w+)$/;

const CANNOT_FAIL = /^(?:|echo|printf|set|export|sleep|true|:|local|trap|umask|exit|return|date)$/;
const FIND_THE_LINE = 'Launch again with --trace to see the status of each command.';

export function findFailedRuns(reports: Report[], source: Source): FailedRun[] {
  const runs = new Map<string, FailedRun>();
  const add = (path: string, report: Report): void => {
    const name = /\/tmp\w+\.sh$/.test(path) ? 'bootcmd' : path.replace(/^.*\/scripts\//, '');
    if (!runs.has(name)) runs.set(name, { path, script: source.scriptAt(path), report });
  };
  for (const report of reports) {
    const detail = report.detail.join('\n');
    const command = /^Command: \[?(?:'\/bin\/sh', )?'?(\/var\/lib\/cloud\/[^'\n]+|\/\S+\/tmp\w+\.sh)/m.exec(
      detail,
    )?.[1];
    const path = command ?? /^Boothooks script (\S+) execution error/.exec(report.text)?.[1];
    if (path) add(path, report);
    const module = failedModuleOf(report) ?? '';
    if (!SCRIPT_MODULES.test(module)) continue;
    const folder = `/var/lib/cloud/instance/scripts/${module === 'scripts_user' ? '' : `${module.slice('scripts_'.length).replace('_', '-')}/`}`;
    const names = /Runparts: \d+ failures \((.*)\) in/.exec(detail)?.[1]?.split(',');
    const own = source.scripts.filter(({ kind }) => kind === 'part' || kind === 'runcmd');
    const isKnown = [...runs.values()].some((run) => run.report.module === module);
    // The console names no script, which leaves no doubt only if there is just one.
    const guess = isKnown
      ? []
      : [module === 'scripts_user' && own.length === 1 ? (own[0] as Script).name : ''];
    for (const name of names ?? guess) add(`${folder}${name}`, report);
  }
  return [...runs.values()];
}

type Suspect = Pick<Command, 'text' | 'place'>;

interface Scene {
  state: RunState;
  source: Source;
  failures: Failure[];
  /** The script's last lines of output, if it was the last to run. */
  lastOutput: string[];
}

/** Gives the cause, and the failure that it accounts for. */
export function scriptFailed(
  run: FailedRun,
  scene: Scene,
): { observation: Observation; ending: Failure | undefined } {
  const { path, script, report } = run;
  const { source, lastOutput } = scene;
  const status = exitCodeOf(report);
  const isBoothook = path.includes('/boothooks/');
  const subject = script ? describeScript(script) : describePath(path);
  const common = {
    ...(script ? wholeScript(script) : NOWHERE),
    evidence: evidenceOf(report),
    log: report.log,
  };
  const unstartable = whyUnstartable(report, script);
  if (unstartable) {
    const details = { ...common, ...script?.placeOf(1), fix: unstartable.fix };
    return {
      observation: cause(
        isBoothook ? 'user-data-ignored' : 'script-failed',
        `${subject} never ran: ${unstartable.reason}.`,
        details,
      ),
      ending: undefined,
    };
  }

  // cloud-init only warns when a boothook fails.
  const code = isBoothook
    ? 'command-failed'
    : path.includes('/vendor/')
      ? 'vendor-script-failed'
      : 'script-failed';
  const outcome =
    status === null ? 'failed' : status < 0 ? `was killed by signal ${-status}` : `exited with ${status}`;
  const culprit = script && (fromTrace(script, scene.state) ?? deduce(script, status, scene));
  const ending = findEnding(run, culprit?.place, scene);
  const text = ending?.culprit?.command?.text ?? culprit?.text;
  const details: Details = ending
    ? detailsOf(ending, source)
    : {
        ...common,
        ...culprit?.place,
        evidence: [...lastOutput, common.evidence].join('\n'),
        fix: culprit
          ? 'Mend this command, or the step that it depends on.'
          : script?.kind === 'startup'
            ? 'Put `set -x` at its top to see each command.'
            : FIND_THE_LINE,
      };
  if (code === 'vendor-script-failed')
    Object.assign(details, NOWHERE, { fix: 'It is not part of your user-data. Tell the provider.' });
  const message = `${subject} ${outcome}${text ? ` at ${quoted(text)}` : ''}${ending ? `: ${quoted(withoutPlace(ending.sign))}` : ''}.`;
  return { observation: cause(code, message, details), ending };
}

function describePath(path: string): string {
  const name = baseName(path);
  if (name === 'startup-script') return 'The startup script';
  if (path.includes('/vendor/')) return `The provider's script ${name}`.trim();
  if (name === 'runcmd' || /^tmp\w+\.sh$/.test(name)) return name === 'runcmd' ? '`runcmd`' : '`bootcmd`';
  return name === '' ? 'A script' : `The script ${name}`;
}

function whyUnstartable(report: Report, script: Script | undefined): { reason: string; fix: string } | null {
  const said = [report.text, ...report.detail].join('\n');
  if (said.includes('Exec format error')) {
    const isLate = script?.text.trimStart().startsWith('#!');
    if (isLate)
      return {
        reason: 'its `#!` is not the very first thing in it',
        fix: 'Remove the blank line or the spaces before `#!`.',
      };
    return { reason: 'it has no `#!` line', fix: 'Put `#!/bin/sh` above its first command.' };
  }
  if (/^Reason: \[Errno 2\]/m.test(said))
    return {
      reason: 'the interpreter that its `#!` line names does not exist',
      fix: 'Name an interpreter that the image has, or install it with `packages`.',
    };
  if (/^Reason: \[Errno 13\]/m.test(said))
    return {
      reason: 'it may not be executed',
      fix: 'Check its `#!` line, and that /var/lib/cloud is not mounted noexec.',
    };
  return null;
}

function fromTrace(script: Script, { trace, tracePoints }: RunState): Suspect | undefined {
  const own = new Map(
    tracePoints.filter((point) => point.script === script.name).map((point) => [point.id, point]),
  );
  const entries = trace.filter(({ point }) => own.has(point));
  // An `exit` says less than the command that was waiting for it, as in `step || die`.
  const waiting = entries.findLast(
    ({ command, durationMs }) => durationMs === null && !/^exit\b/.test(command),
  );
  const last = /^exit\b/.test(entries.at(-1)?.command ?? '') && waiting ? waiting : entries.at(-1);
  const point = last && last.exitCode !== 0 ? own.get(last.point) : undefined;
  return point && { text: point.command, place: { file: point.file, line: point.line } };
}

/** The command that a script ended with, where its text and its output leave only one. */
function deduce(script: Script, status: number | null, { failures, lastOutput }: Scene): Suspect | undefined {
  const { commands } = script;
  const fatal = failures.findLast(({ culprit, sign }) => {
    const command = culprit?.script === script ? culprit.command : undefined;
    const stops = command && (command.isFatal || (command.isUnderErrexit && !command.isHandled));
    return (
      stops ||
      (culprit?.script === script &&
        /syntax error|bad substitution|unbound variable|parameter not set|illegal option/i.test(sign.text))
    );
  })?.culprit;
  if (fatal) return { text: fatal.command?.text ?? '', place: fatal.place };

  const isEchoed = ({ name, args }: Command): boolean =>
    name === 'echo' && lastOutput.includes(args.join(' '));
  const xtraced = /^\++ (.*)/
    .exec(lastOutput.findLast((line) => line.startsWith('+')) ?? '')?.[1]
    ?.replaceAll("'", '');
  const shown = commands.filter(({ program, args }) => [program, ...args].join(' ') === xtraced);
  if (shown.length === 1) return shown[0];

  // It got past the last `echo` that was seen, and not as far as the next.
  const rest = commands.slice(commands.findLastIndex(isEchoed) + 1);
  const isMilestone = (command: Command): boolean =>
    command.name === 'echo' && command.offset === command.statementOffset && !/[$`>|]/.test(command.text);
  const reached =
    lastOutput.length > 0 && rest.some(isMilestone) && rest.length < commands.length
      ? rest.slice(0, rest.findIndex(isMilestone))
      : rest;
  const exits = reached.filter(
    ({ name, args }) =>
      name === 'exit' &&
      (status === null ? args[0] !== '0' : args[0] === String(status) || /\$/.test(args[0] ?? '$')),
  );
  const certain = exits.find((exit) => exit.offset === exit.statementOffset && !exit.isUnderErrexit);
  if (certain && exits.length === 1) return certain;
  const stoppers = reached.filter(
    (command) =>
      command.isUnderErrexit && !command.isHandled && !command.isMasked && !CANNOT_FAIL.test(command.name),
  );
  const lastStatement = reached.filter(
    (command) =>
      command.statementOffset === commands.at(-1)?.statementOffset && !CANNOT_FAIL.test(command.name),
  );
  const named = lastStatement.find((command) =>
    failures.some(({ culprit }) => culprit?.command === command && !culprit.isHandled),
  );
  if (named) return named;
  // A status other than 1 is seldom a coincidence.
  const suspects =
    exits.length > 0 && status !== 1
      ? exits
      : [...new Set([...exits, ...stoppers, ...lastStatement.slice(0, 1)])];
  const [first] = suspects;
  const starter = suspects.find(
    (command) =>
      wouldStopScript(command) && failures.some(({ culprit }) => culprit && starts(command, culprit.script)),
  );
  return starter ?? (suspects.every(({ line }) => line === first?.line) ? first : undefined);
}

/** The line of output with which the script ended. */
function findEnding(
  { script, path }: FailedRun,
  place: Place | undefined,
  { failures, lastOutput }: Scene,
): Failure | undefined {
  if (!script)
    return (
      failures.findLast(({ sign }) => sign.script?.path === path) ??
      failures.find(({ sign }) => sign.text === lastOutput.at(-1))
    );
  if (!script.isShell) return failures.findLast(({ culprit }) => culprit?.script === script);
  const onLine = script.commands.filter((command) => command.place.line === place?.line);
  const isThere = ({ culprit }: Failure): boolean =>
    culprit?.script === script && culprit.place.line === place?.line;
  const isInside = ({ culprit }: Failure): boolean =>
    Boolean(culprit && !culprit.isHandled && onLine.some((command) => starts(command, culprit.script)));
  return failures.find(isThere) ?? failures.findLast(isInside);
}
