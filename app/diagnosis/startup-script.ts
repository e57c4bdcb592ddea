// Google's startup script, which runs beside cloud-init and of which cloud-init knows nothing.
import { chainOfCustody, describeChain, firstBrokenHop } from '../run/custody.ts';
import type { RunState } from '../run/fold.ts';
import { recentLines } from '../run/log-digest.ts';
import { findFailures, observeFailures } from './failed-commands.ts';
import { scriptFailed } from './failed-scripts.ts';
import { cause } from './observation.ts';
import type { Observation } from './observation.ts';
import type { Report } from './reports.ts';
import { wholeScript } from './scripts.ts';
import type { Script } from './scripts.ts';
import type { Source } from './source.ts';

/** Then neither user-data nor cloud-init is needed. */
export function hasOnlyStartupScript({ sent, startupScript, digests }: RunState): boolean {
  return sent === null && (startupScript !== null || Boolean(digests.startup.startupRuns.search?.isFound));
}

export function observeStartupScript(state: RunState, source: Source): Observation[] {
  const script = startupScriptIn(source);
  const { failure } = state.digests.startup.startupRuns;
  const failures = findFailures(state, source, () => failure !== null, 'startup');
  if (!failure)
    return [...observeArrival(state, script), ...observeEnd(state), ...observeFailures(failures, source)];

  const { text, line, status, before } = failure;
  const report: Report = {
    level: 'ERROR',
    logger: '',
    text,
    detail: status === null ? [] : [`Exit code: ${status}`],
    module: null,
    part: null,
    script: null,
    before,
    log: { source: 'startup', line },
  };
  const scene = { state, source, failures, lastOutput: before.map((other) => other.text) };
  const { observation, ending } = scriptFailed({ path: 'startup-script', script, report }, scene);
  return [
    ...observeArrival(state, script),
    observation,
    ...observeFailures(
      failures.filter((other) => other !== ending),
      source,
    ),
  ];
}

export function startupScriptStuck({ digests }: RunState, source: Source): Observation {
  const script = startupScriptIn(source);
  const recent = recentLines(digests.startup);
  const hasBegun = digests.startup.startupRuns.search !== null;
  return cause('startup-script-stuck', `The startup script did not ${hasBegun ? 'end' : 'start'} in time.`, {
    ...(script && wholeScript(script)),
    evidence: recent.map(({ text }) => text).join('\n'),
    fix: 'If it is only slow, raise the timeout. A program that never exits belongs in a systemd unit of its own.',
    log: { source: 'startup', line: recent.at(-1)?.line ?? 1 },
  });
}

/** That no failure was seen does not show that there was none. */
function observeEnd({ digests, isSettled }: RunState): Observation[] {
  if (!isSettled || !digests.startup.startupRuns.isOpen) return [];
  const message =
    'The startup script has ended, but the journal does not say how. It drops lines when a script prints very many.';
  const fix = "Send the script's bulk output to a file.";
  return [
    cause('log-incomplete', message, { fix, log: { source: 'startup', line: digests.startup.newlines } }),
  ];
}

/** The runner keeps no copy of the script, so the provider's copy and the runner's word are all that there is. */
function observeArrival(state: RunState, script: Script | undefined): Observation[] {
  if (!state.startupScript) return [];
  const { search } = state.digests.startup.startupRuns;
  const chain = chainOfCustody(state, 'startup-script');
  const broken = chain.find(({ hop }) => hop === firstBrokenHop(chain));
  const details = { file: script?.placeOf(null).file ?? null, evidence: describeChain(chain) };
  if (broken?.status === 'altered')
    return [
      cause(
        'user-data-altered',
        `The ${broken.hop} holds another startup script than the one in the editor.`,
        details,
      ),
    ];
  if (search?.isFound || !state.isSettled) return [];
  if (search) {
    const where = broken ? `at the ${broken.hop}` : 'between the provider and the guest';
    const message = `A startup script was sent, and the guest found none: it was dropped ${where}.`;
    return [
      cause('user-data-missing', message, { ...details, log: { source: 'startup', line: search.line } }),
    ];
  }
  const isUnread = state.startupUnit !== null;
  const message = isUnread
    ? "The journal does not show that Google's runner found the startup script."
    : 'This image does not run google-startup-scripts.service, so nothing reads the startup script.';
  const fix = isUnread
    ? 'Log in as a user who has sudo, and check that the image keeps a journal.'
    : "Use an image that has Google's guest environment.";
  return [cause('user-data-ignored', message, { file: details.file, fix })];
}

function startupScriptIn({ scripts }: Source): Script | undefined {
  return scripts.find(({ kind }) => kind === 'startup');
}
