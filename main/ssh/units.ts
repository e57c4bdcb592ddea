import type { TroubledUnit } from '../../app/run/events.ts';
import type { GuestShell } from './guest-shell.ts';
import { quote } from '../../app/userdata/quote.ts';

const MAX_UNITS = 20;
const JOURNAL_LINES = 12;
const RESTARTS_THAT_ARE_A_LOOP = 3;
// A service that has run for this long has got over its restarts.
const STABLE_SECONDS = 60;
const PROPERTIES =
  'Id,ActiveState,SubState,Result,NRestarts,InactiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic';

/** The services that have failed or keep restarting. `named` are looked at even if they seem to run just now. */
export async function readTroubledUnits(
  shell: GuestShell,
  named: readonly string[],
): Promise<TroubledUnit[]> {
  const listing = await shell.text(
    'systemctl list-units --type=service --state=failed,auto-restart --plain --no-legend --full',
  );
  const listed = listing.match(/^\S+\.service/gm) ?? [];
  // cloud-init's own units fail when a module does, which is already reported with its cause.
  const names = [...new Set([...named, ...listed])]
    .filter((name) => !/^cloud-(?:init|config|final)/.test(name))
    .slice(0, MAX_UNITS);
  if (names.length === 0) return [];

  const [final, ...units] = await Promise.all(
    ['cloud-final.service', ...names].map((name) => showUnit(shell, name)),
  );
  const finalStageStart = Number(final?.['InactiveExitTimestampMonotonic']) || Infinity;
  const uptime = Number.parseFloat(await shell.text('cat /proc/uptime'));
  const troubled: TroubledUnit[] = [];
  for (const unit of units) {
    const name = unit['Id'];
    const trouble = troubleOf(unit, uptime);
    if (!name || !trouble) continue;
    const journal = await shell.text(
      `journalctl --boot --no-pager --quiet --output=cat --lines=${JOURNAL_LINES} --unit=${quote(name)} | head -c 4000`,
    );
    troubled.push({
      name,
      trouble,
      startedInFinalStage: Number(unit['InactiveExitTimestampMonotonic']) >= finalStageStart,
      journal: journal.trim(),
    });
  }
  return troubled;
}

async function showUnit(shell: GuestShell, name: string): Promise<Record<string, string | undefined>> {
  const reply = await shell.text(`systemctl show --property=${PROPERTIES} -- ${quote(name)}`);
  return Object.fromEntries([...reply.matchAll(/^(\w+)=(.*)/gm)].map(([, key = '', value]) => [key, value]));
}

function troubleOf(unit: Record<string, string | undefined>, uptime: number): TroubledUnit['trouble'] | null {
  if (unit['ActiveState'] === 'failed') return 'failed';
  const isDown = unit['SubState']?.startsWith('auto-restart') && unit['Result'] !== 'success';
  const secondsUp = uptime - Number(unit['ActiveEnterTimestampMonotonic']) / 1e6;
  const isLooping = Number(unit['NRestarts']) >= RESTARTS_THAT_ARE_A_LOOP && !(secondsUp > STABLE_SECONDS);
  return isDown || (isLooping && unit['ActiveState'] !== 'inactive') ? 'restarting' : null;
}
