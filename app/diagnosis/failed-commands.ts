import type { LogSource } from '../contract/run-terms.ts';
import { currentBoots } from '../run/boots.ts';
import type { SeenSign } from '../run/digest-types.ts';
import type { Cause } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { RUNS_PER_COMMAND } from '../run/trace-records.ts';
import { findCulprit } from './blame-command.ts';
import type { Culprit } from './blame-command.ts';
import { NOWHERE, cause, note, quoted } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import type { Command, Script } from './scripts.ts';
import type { Source } from './source.ts';

/** A line of output that reads like a failure, and where it came from. */
export interface Failure {
  sign: SeenSign;
  culprit: Culprit | null;
  log: Cause['log'];
  isInFirstBoot: boolean;
  isVendors: boolean;
}

const FIXES: readonly (readonly [said: RegExp, fix: string])[] = [
  [
    /: \d+: (?:(?:\[\[|source|function|declare|pushd|popd|shopt): not found|Bad substitution|Syntax error: (?:"\(" unexpected|redirection unexpected|Bad for loop))|unexpected operator|Illegal option -o pipefail/,
    'This is bash syntax, and /bin/sh runs it. Write it for plain sh, or put it in a script that starts with #!/bin/bash.',
  ],
  [/syntax error|unexpected EOF/i, 'Check the quotes and the block ends on this line and above it.'],
  [/Do you want to continue/, 'Nobody can answer a question during boot. Pass -y.'],
  [
    /unbound variable|parameter not set/,
    'Set the variable first. User-data runs without a login, so even HOME and USER may be unset.',
  ],
  [/Could not get lock/, 'Another package manager was running. Pass -o DPkg::Lock::Timeout=300.'],
  [
    /Unable to locate package|has no installation candidate/,
    "Run `apt-get update` first, and check the package's name.",
  ],
  [/not found$/, 'Install the program before this line, or give its full path.'],
  [
    /permission denied/i,
    'Check the mode and the owner. A script from write_files needs `permissions: "0755"`.',
  ],
  [/no such file|directory nonexistent|can't cd/i, 'Check the path, and that an earlier step creates it.'],
  [
    /file exists|already exists/i,
    'Make the step safe to repeat, as with `mkdir -p` or `id NAME || useradd NAME`.',
  ],
  [
    /resolve|connect|^curl|ERROR \d{3}/i,
    'Check the address, and that the guest can reach it this early. `curl --retry` rides out a slow network.',
  ],
];

export function findFailures(
  state: RunState,
  source: Source,
  hasFailed: (script: Script) => boolean,
  from: LogSource = fullestOutput(state),
): Failure[] {
  const isStartup = from === 'startup';
  const hasEnded = isStartup
    ? state.startupUnit === 'ended'
    : currentBoots(state, 'cloud-init').some((boot) => boot.hasFinished);
  const vendor = from === 'output' ? state.vendorOutput : null;
  // A job that the user-data left in the background may print at the same time, and its shell then says so.
  const isVendors = ({ line, script }: SeenSign): boolean =>
    Boolean(script?.path.includes('/scripts/vendor/')) ||
    (vendor !== null &&
      line >= vendor.firstLine &&
      line <= vendor.lastLine &&
      !source.scriptAt(script?.path ?? ''));
  const isCleared = clearedByTrace(state);
  // Under `set -e`, a script that ended well has cleared each command that would have stopped it.
  const canHaveFailed = (command: Command): boolean =>
    // Google's runner and cloud-init each have a log of their own.
    (command.script.kind === 'file' || (command.script.kind === 'startup') === isStartup) &&
    !(hasEnded && wouldStopScript(command) && command.script.kind !== 'file' && !hasFailed(command.script)) &&
    !isCleared(command);
  return currentBoots(state, from)
    .filter(({ banner, signs }) => banner !== '' || signs.length > 0)
    .flatMap(({ signs, signal }, index) =>
      signs
        .filter((sign) => (!signal || sign.line < signal.line) && !isPrintedOnPurpose(sign, source))
        .map((sign) => ({
          sign,
          culprit: isVendors(sign) ? null : findCulprit(sign, source, canHaveFailed),
          isVendors: isVendors(sign),
          log: { source: from, line: sign.line },
          isInFirstBoot: index === 0,
        })),
    );
}

/** The console repeats the output, and goes on where a lost login left off. */
function fullestOutput({ digests, isSettled, isConnected, isFromSavedLogs }: RunState): LogSource {
  const isWhole = isSettled || isConnected || isFromSavedLogs;
  return digests.console.boots.length > 0 && (digests.output.bytes === 0 || !isWhole) ? 'console' : 'output';
}

export function wouldStopScript({ isUnderErrexit, isHandled, isMasked, inFunction }: Command): boolean {
  return isUnderErrexit && !isHandled && !isMasked && inFunction === null;
}

/** Tells whether a trace shows that a command never failed. Beyond its limits, a trace clears nothing. */
function clearedByTrace({ trace, tracePoints }: RunState): (command: Command) => boolean {
  const runs = new Map<number, number>();
  for (const { point, exitCode } of trace)
    runs.set(point, (runs.get(point) ?? 0) + (exitCode === 0 ? 1 : Infinity));
  const cleared = new Set(
    tracePoints
      .filter(({ id }) => (runs.get(id) ?? Infinity) < RUNS_PER_COMMAND)
      .map(({ file, line, command }) => `${file}:${line}:${command}`),
  );
  // The status of a command says nothing about those inside it.
  return ({ place, text }) => !/\$\(|`|-c /.test(text) && cleared.has(`${place.file}:${place.line}:${text}`);
}

function isPrintedOnPurpose({ text }: SeenSign, { commands }: Source): boolean {
  return commands.some(({ name, args }) => /^(?:echo|printf)$/.test(name) && args.join(' ').includes(text));
}

/** The evidence, the place and the fix for a failure. */
export function detailsOf({ sign, culprit, log }: Failure, source: Source): Details {
  const details = { ...(culprit?.place ?? NOWHERE), evidence: sign.text, log };
  const started = source.scripts.find((script) => script.kind === 'file' && script.runsAs(sign.program));
  const shebang =
    started && /not found|bad interpreter/.test(sign.text) ? /^#!.*\r?/.exec(started.text)?.[0] : undefined;
  if (started && shebang?.endsWith('\r')) {
    const fix = `${started.name} has Windows line ends, so its interpreter's name ends in a carriage return. Save it with LF.`;
    return { ...details, ...started.placeOf(1), fix };
  }
  if (started && shebang)
    return {
      ...details,
      fix: `Check that the interpreter in ${quoted(shebang)} is installed, and that the file is written before this line runs.`,
    };
  const fix = FIXES.find(([pattern]) => pattern.test(sign.text))?.[1];
  return {
    ...details,
    fix: fix ?? 'Mend the command. If its failure does not matter, say so with `|| true`.',
  };
}

/** The failures that no script ended with. cloud-init knows nothing of them. */
export function observeFailures(failures: Failure[], source: Source): Observation[] {
  return failures.flatMap((failure) => {
    const { sign, culprit, log, isInFirstBoot } = failure;
    const details = detailsOf(failure, source);
    const asNote = { ...details, fix: null };
    if (failure.isVendors)
      return note('vendor-error', "A script of the provider's printed an error.", {
        evidence: sign.text,
        log,
      });
    if (!culprit) {
      // Of a guest that is only watched, the user-data is known and the startup script is not.
      const isKnown = log?.source !== 'startup' || source.scripts.some(({ kind }) => kind === 'startup');
      if (source.isComplete && isKnown)
        return note('other-output', 'Something other than a command of the user-data printed an error.', {
          evidence: sign.text,
          log,
        });
      return cause(
        'command-failed',
        `A command failed: ${quoted(sign.text)}. Without its source, it cannot be told whether the script handles that.`,
        details,
      );
    }
    const what = culprit.command ? quoted(culprit.command.text) : 'A command';
    if (
      culprit.isHandled ||
      (!culprit.script.isShell && culprit.script.kind !== 'file') ||
      isCallHandled(culprit.script, source)
    )
      return note('command-handled', `${what} failed, and the script handles that.`, asNote);
    if (!isInFirstBoot && /exists/i.test(sign.text))
      return note('command-handled', `${what} ran again after a reboot, and found its work done.`, asNote);
    return cause(
      'command-failed',
      `${what} failed, and ${log?.source === 'startup' ? 'the script went on' : 'cloud-init did not notice'}: ${quoted(withoutPlace(sign))}.`,
      details,
    );
  });
}

export function withoutPlace({ text, script }: SeenSign): string {
  return script && text.startsWith(script.path)
    ? text.slice(script.path.length).replace(/^.*?\d+: /, '')
    : text;
}

export function starts({ program, name, args }: Command, script: Script): boolean {
  return (
    script.kind === 'file' &&
    [program, ...(/sh$|^python|^\.$|^source$/.test(name) ? args : [])].some((word) => script.runsAs(word))
  );
}

function isCallHandled(script: Script, { commands }: Source): boolean {
  const calls = commands.filter((command) => starts(command, script));
  return calls.length > 0 && calls.every(({ isHandled }) => isHandled);
}

/** A script that keeps its errors to itself can fail unseen, and a `ready` should say so. */
export function observeRedirects({ trace }: RunState, { commands }: Source): Observation[] {
  const hidesErrors = ({ name, text }: Command): boolean =>
    name === 'exec' && /2>|&>/.test(text) && /> *(?:[/"$]|>\(.*(?:logger|\|))/.test(text);
  const redirect = trace.length === 0 ? commands.find(hidesErrors) : undefined;
  if (!redirect) return [];
  const message =
    'The script sends its errors elsewhere, so a command that fails after this line goes unseen.';
  return [
    note('output-redirected', message, {
      ...redirect.place,
      evidence: redirect.text,
      fix: 'Launch with --trace, or pass the output through `tee`.',
    }),
  ];
}

/** With a trace, even a command that fails in silence shows. */
export function observeTrace({ trace, tracePoints }: RunState, source: Source): Observation[] {
  const points = new Map(tracePoints.map((point) => [point.id, point]));
  const functions = new Set(source.commands.map(({ inFunction }) => inFunction));
  return trace.flatMap(({ point: id, exitCode, isHandled, command, logLine, durationMs }) => {
    const point = points.get(id);
    // A command without a duration ended its script, which has a cause of its own.
    if (!point || !exitCode || isHandled || durationMs === null) return [];
    const { file, line } = point;
    // A function's failure is that of a command inside it.
    if (functions.has(command.split(' ', 1)[0] ?? '')) return [];
    return cause(
      'command-failed',
      `${quoted(command)} exited with ${exitCode}, and cloud-init did not notice.`,
      {
        file,
        line,
        evidence: `Traced: exit status ${exitCode} after ${durationMs} ms.`,
        fix: 'Mend the command. If its failure does not matter, say so with `|| true`.',
        log: { source: 'cloud-init', line: logLine },
      },
    );
  });
}
