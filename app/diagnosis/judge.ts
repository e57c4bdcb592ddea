import { VERDICTS, worstVerdict } from '../contract/verdicts.ts';
import { currentBoots } from '../run/boots.ts';
import type { Cause, Outcome } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { inSavedFile } from '../userdata/source.ts';
import type { SourceFile } from '../userdata/source.ts';
import { observeAccess } from './access.ts';
import { observeChecks } from './checks.ts';
import { observeDelivery } from './delivery.ts';
import { observeProgress } from './progress.ts';
import { Source } from './source.ts';
import { CAUSE_VERDICTS } from './codes.ts';
import { cause, note } from './observation.ts';
import type { Observation } from './observation.ts';

/** `files` are the user-data as it was sent, or else as the guest holds it. */
export async function judge(state: RunState, files: SourceFile[]): Promise<Outcome> {
  const observations = observe(state, await Source.read(files));
  const rank = (item: Observation): number => (item.isNote ? 0 : VERDICTS.indexOf(CAUSE_VERDICTS[item.code]));
  const ranked = observations.toSorted((left, right) => rank(left) - rank(right));
  const publish = ({ isNote: _isNote, ...rest }: Observation): Cause => inSavedFile(rest, files);
  return {
    verdict: worstVerdict(ranked.flatMap((item) => (item.isNote ? [] : CAUSE_VERDICTS[item.code]))),
    causes: ranked.filter(({ isNote }) => !isNote).map(publish),
    notes: ranked.filter(({ isNote }) => isNote).map(publish),
  };
}

function observe(state: RunState, source: Source): Observation[] {
  const { cloudInit } = state;
  const found = [
    ...observeDelivery(state, source),
    ...observeAccess(state, source),
    ...observeProgress(state, source),
  ];
  for (const error of cloudInit.errors) found.push(cause('cloud-init-error', error));
  for (const warning of cloudInit.warnings) found.push(cause('cloud-init-warning', warning));
  for (const { text } of currentBoots(state, 'output').flatMap(({ signs }) => signs))
    found.push(cause('command-failed', text));
  const notes = state.notes.filter(({ code }) => !found.some((other) => other.code === code));
  return [...found, ...observeChecks(state), ...notes.map(({ code, message }) => note(code, message))];
}
