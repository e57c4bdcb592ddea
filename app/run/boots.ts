import type { LogSource } from '../contract/run-terms.ts';
import type { RunState } from './fold.ts';
import type { Boot } from './log-digest.ts';

export type Logs = Pick<RunState, 'digests'> & { cloudInit: Pick<RunState['cloudInit'], 'instanceId'> };

/** The boots of this instance. Those that a golden image's logs still hold are history. */
export function currentBoots({ digests, cloudInit }: Logs, source: LogSource): Boot[] {
  const logged = digests['cloud-init'].boots;
  const instanceId = cloudInit.instanceId ?? logged.findLast((boot) => boot.instanceId !== null)?.instanceId;
  const lastForeign = logged.findLastIndex(
    (boot) => boot.instanceId !== null && boot.instanceId !== instanceId,
  );
  if (source === 'cloud-init') return logged.slice(lastForeign + 1);

  const history = new Set(logged.slice(0, lastForeign + 1).map(({ banner }) => banner));
  const { boots } = digests[source];
  return boots.slice(boots.findLastIndex(({ banner }) => banner !== '' && history.has(banner)) + 1);
}

/** What `power_state` is about to do, if the latest boot announced it. */
export function pendingPowerChange(logs: Logs): 'reboot' | 'power-off' | null {
  const command = currentBoots(logs, 'cloud-init').at(-1)?.powerCommand;
  if (!command) return null;
  return /^reboot|\s-r\b/.test(command) ? 'reboot' : 'power-off';
}
