import { VERDICTS, worstVerdict } from '../contract/verdicts.ts';
import { currentBoots } from '../run/boots.ts';
import type { Cause, Outcome } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { inSavedFile } from '../userdata/source.ts';
import type { SourceFile } from '../userdata/source.ts';
import { CAUSE_VERDICTS } from './codes.ts';
import { cause, note } from './observation.ts';
import type { Observation } from './observation.ts';

/** `files` are the user-data as it was sent, or else as the guest holds it. */
export async function judge(state: RunState, files: SourceFile[]): Promise<Outcome> {
  const observations = observe(state);
  const rank = (item: Observation): number => (item.isNote ? 0 : VERDICTS.indexOf(CAUSE_VERDICTS[item.code]));
  const ranked = observations.toSorted((left, right) => rank(left) - rank(right));
  const publish = ({ isNote: _isNote, ...rest }: Observation): Cause => inSavedFile(rest, files);
  return {
    verdict: worstVerdict(ranked.flatMap((item) => (item.isNote ? [] : CAUSE_VERDICTS[item.code]))),
    causes: ranked.filter(({ isNote }) => !isNote).map(publish),
    notes: ranked.filter(({ isNote }) => isNote).map(publish),
  };
}

function observe(state: RunState): Observation[] {
  const { delivery, cloudInit, checks } = state;
  const found = state.notes.map(({ code, message }) => note(code, message));
  if (delivery?.status === 'missing') found.push(cause('user-data-missing', delivery.message));
  if (delivery?.status === 'altered') found.push(cause('user-data-altered', delivery.message));
  for (const error of cloudInit.errors) found.push(cause('cloud-init-error', error));
  for (const warning of cloudInit.warnings) found.push(cause('cloud-init-warning', warning));
  for (const { text } of currentBoots(state, 'output').flatMap(({ signs }) => signs))
    found.push(cause('command-failed', text));
  if (cloudInit.presence !== 'present')
    found.push(cause(`cloud-init-${cloudInit.presence}`, `cloud-init is ${cloudInit.presence}.`));
  if (!state.login) return [...found, cause('ssh-closed', state.loginFailure?.message ?? 'No login worked.')];
  if (!state.isSettled) return [...found, cause('cloud-init-stuck', 'cloud-init did not end in time.')];
  for (const { command, result } of checks) {
    if (!result || result.exitCode === null) found.push(cause('check-unfinished', `${command} did not end.`));
    else if (result.exitCode !== 0) found.push(cause('check-failed', `${command} failed.`));
  }
  return found;
}
