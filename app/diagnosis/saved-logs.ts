import { LOG_SOURCES } from '../contract/run-terms.ts';
import { currentBoots, pendingPowerChange } from '../run/boots.ts';
import type { RunState } from '../run/fold.ts';
import { openModule, runningScript } from '../run/log-digest.ts';
import type { Boot } from '../run/log-digest.ts';
import { isReboot } from './cut-short.ts';
import { placeOfModule } from './module-keys.ts';
import { blame, cause, note } from './observation.ts';
import type { Observation } from './observation.ts';
import { wholeScript } from './scripts.ts';
import type { Source } from './source.ts';

/** What saved logs cannot vouch for. Without another cause, an excerpt must not pass for a boot that went well. */
export function observeSavedLogs(state: RunState, source: Source, hasOtherCause: boolean): Observation[] {
  const logs = LOG_SOURCES.map((name) => currentBoots(state, name)).filter((boots) => boots.length > 0);
  const hasStart = logs.some((boots) => boots.some(({ hasBegun }) => hasBegun));
  const hasEnd = logs.some((boots) => boots.at(-1)?.hasFinished);
  if (!hasEnd) return [unfinished(state, source, !hasOtherCause)];
  if (!hasStart) {
    const message = 'The logs show the end of a boot but not its start, so a failure may have been left out.';
    return [blame(!hasOtherCause, 'log-incomplete', message, { fix: GIVE_ALL })];
  }
  const found = state.digests['cloud-init'].bytes === 0 ? withoutMainLog(logs.flat(), source) : [];
  if (pendingPowerChange(state) === 'reboot')
    found.push(note('reboot-pending', 'The logs end before the reboot that `power_state` announced.'));
  if (state.digests.output.bytes === 0 && state.digests.console.bytes === 0)
    found.push(
      note(
        'output-missing',
        'Without cloud-init-output.log, a command that failed in the middle of a script goes unseen.',
      ),
    );
  return found;
}

const GIVE_ALL =
  'Give all of /var/log/cloud-init.log and /var/log/cloud-init-output.log, or the archive from `cloud-init collect-logs`.';

function withoutMainLog(boots: Boot[], source: Source): Observation[] {
  const message = 'Without cloud-init.log, it cannot be told whether any user-data arrived.';
  const missing = note('main-log-missing', message, { fix: GIVE_ALL });
  if (!boots.some(({ hasBegun, hasFinished }) => hasBegun && !hasFinished)) return [missing];
  const details = { ...source.commands.find(isReboot)?.place, fix: GIVE_ALL };
  return [
    cause('cut-short', 'A boot ended before cloud-init did. cloud-init.log says what was running.', details),
    missing,
  ];
}

function unfinished(state: RunState, source: Source, isCause: boolean): Observation {
  const boot = currentBoots(state, 'cloud-init').at(-1);
  const module = boot ? openModule(boot) : null;
  const path = boot ? runningScript(boot) : null;
  const script = source.scriptAt(path ?? '');
  const where = module ? ` They stop in the module ${module}${path ? `, while it ran ${path}` : ''}.` : '';
  const line = boot?.spans.findLast(({ endedAt }) => endedAt === null)?.line;
  return blame(isCause, 'log-incomplete', `The logs do not show cloud-init's end.${where}`, {
    ...(script ? wholeScript(script) : placeOfModule(source, module ?? '')),
    fix: GIVE_ALL,
    log: line === undefined ? null : { source: 'cloud-init', line },
  });
}
