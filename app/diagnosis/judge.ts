import { LOG_SOURCES } from '../contract/run-terms.ts';
import { VERDICTS, worstVerdict } from '../contract/verdicts.ts';
import type { Cause, Outcome } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { withLastLine } from '../run/log-digest.ts';
import { inSavedFile } from '../userdata/source.ts';
import type { SourceFile } from '../userdata/source.ts';
import { observeAccess } from './access.ts';
import { observeChecks } from './checks.ts';
import { CAUSE_VERDICTS } from './codes.ts';
import { observeDelivery } from './delivery.ts';
import { observeBlankParts } from './ignored.ts';
import { observeLogs } from './logs.ts';
import { note } from './observation.ts';
import type { Observation } from './observation.ts';
import { observeProgress } from './progress.ts';
import { observeSavedLogs } from './saved-logs.ts';
import { Source } from './source.ts';
import { observeStartupScript } from './startup-script.ts';
import { observeSteps } from './steps.ts';

const MAX_CAUSES = 30;
const MAX_NOTES_OF_A_KIND = 5;
const MAX_EVIDENCE_LENGTH = 4000;

/** `files` are the user-data as it was sent, or else as the guest holds it. */
export async function judge(state: RunState, files: SourceFile[]): Promise<Outcome> {
  const digests = { ...state.digests };
  for (const source of LOG_SOURCES) digests[source] = withLastLine(digests[source], source);
  const observations = distinct(await observe({ ...state, digests }, files));
  const causes = observations.filter((item) => !item.isNote);
  // Among equals, what the user can mend comes before what the provider must.
  const rank = ({ code }: (typeof causes)[number]): number =>
    code === 'no-user-data'
      ? -1
      : VERDICTS.indexOf(CAUSE_VERDICTS[code]) + (code === 'vendor-script-failed' ? 0.5 : 0);
  const notes = observations.filter(({ isNote }) => isNote);
  const isAmongFirst = (item: Observation): boolean =>
    notes.filter(({ code }) => code === item.code).indexOf(item) < MAX_NOTES_OF_A_KIND;
  const publish = ({ isNote: _isNote, ...rest }: Observation): Cause =>
    inSavedFile({ ...rest, evidence: rest.evidence.slice(0, MAX_EVIDENCE_LENGTH) }, files);
  return {
    verdict: worstVerdict(causes.map(({ code }) => CAUSE_VERDICTS[code])),
    causes: causes
      .toSorted((left, right) => rank(left) - rank(right))
      .slice(0, MAX_CAUSES)
      .map(publish),
    notes: notes.filter(isAmongFirst).map(publish),
  };
}

async function observe(state: RunState, files: SourceFile[]): Promise<Observation[]> {
  const sent = await Source.read(files);
  const delivery = observeDelivery(state, sent);
  // What the guest ran instead has no line in the user's files.
  const isOther = delivery.some(({ code }) => code === 'user-data-missing' || code === 'user-data-altered');
  const source = isOther ? await Source.read([]) : sent;
  const found = [...delivery, ...observeLogs(state, source), ...observeStartupScript(state, sent)];
  if (state.delivery?.held) found.push(...observeBlankParts(source));
  const excused = found.map((item) =>
    state.allowEmpty && /^(?:user-data|part)-empty$/.test(item.code)
      ? { ...item, isNote: true as const }
      : item,
  );

  const rest = state.isFromSavedLogs
    ? observeSavedLogs(
        state,
        source,
        excused.some(({ isNote }) => !isNote),
      )
    : [
        ...observeAccess(state, source),
        ...observeProgress(state, source),
        ...observeSteps(state),
        ...observeChecks(state),
      ];
  const notes = state.notes.filter(({ code }) => !rest.some((other) => other.code === code));
  return [...excused, ...rest, ...notes.map(({ code, message }) => note(code, message))];
}

/** cloud-init repeats itself, and one line needs one cause: the first, which says the most. */
function distinct(observations: Observation[]): Observation[] {
  const byPlace = new Map<string, Observation[]>();
  return observations.filter((item) => {
    const place = `${item.file}:${item.line}`;
    const earlier = byPlace.get(place) ?? [];
    if (earlier.some((other) => isRepeat(item, other))) return false;
    byPlace.set(place, [...earlier, item]);
    return true;
  });
}

function isRepeat(item: Observation, earlier: Observation): boolean {
  if (earlier.isNote && !item.isNote) return false;
  if (item.code === earlier.code && item.message === earlier.message) return true;
  return (
    item.line !== null && /^(?:command-failed|command-handled|cloud-init-warning|part-empty)$/.test(item.code)
  );
}
