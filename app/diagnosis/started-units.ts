import type { TroubledUnit } from '../run/events.ts';
import type { SourceFile } from '../userdata/source.ts';
import { isReboot } from './cut-short.ts';
import { NOWHERE, cause, note } from './observation.ts';
import type { Observation, Place } from './observation.ts';
import type { Command } from './scripts.ts';
import { baseName } from './shell.ts';
import { Source } from './source.ts';

interface Start {
  /** Null if the name is in a variable. */
  unit: string | null;
  place: Place;
  /** Otherwise it is only enabled for the next boot. */
  isNow: boolean;
}

const STARTING_VERB = /^(?:start|restart|reload|try-restart|reload-or-restart)$/;
const UNIT_FILE = /\/systemd\/system\/([^/]+\.service)(?:\.d\/[^/]+)?$/;

const FIXES: readonly (readonly [journal: RegExp, fix: string])[] = [
  [/203\/EXEC/, 'Its ExecStart program does not exist, or is not executable.'],
  [/217\/USER|216\/GROUP/, 'Create its User and Group before it starts.'],
  [/200\/CHDIR/, 'Create its WorkingDirectory before it starts.'],
  [/address already in use/i, 'Something else listens on its port.'],
];

/** Whether it is worth waiting for services to settle, and which ones to look at by name. */
export async function findStartedUnits(
  files: SourceFile[],
): Promise<{ startsAny: boolean; names: string[] }> {
  const source = await Source.read(files);
  const reboots = source.config.entries.has('power_state') || source.commands.some(isReboot);
  const starts = source.commands.flatMap(startsOf).filter(({ isNow }) => isNow || reboots);
  return { startsAny: starts.length > 0, names: [...new Set(starts.flatMap(({ unit }) => unit ?? []))] };
}

function startsOf({ name, args, place }: Command): Start[] {
  const [first = '', ...rest] = args.filter((arg) => !arg.startsWith('-'));
  const start = (unit: string | undefined, isNow = true): Start => ({
    unit: serviceName(unit),
    place,
    isNow,
  });
  if (name === 'service') return STARTING_VERB.test(rest[0] ?? '') ? [start(first)] : [];
  if (name === 'systemd-run') return [start(/(?:--unit[= ]|-u )(\S+)/.exec(args.join(' '))?.[1])];
  if (name !== 'systemctl' || args.includes('--user')) return [];
  if (first === 'enable') return rest.map((unit) => start(unit, args.includes('--now')));
  return STARTING_VERB.test(first) ? rest.map((unit) => start(unit)) : [];
}

/** A timer, socket or path unit stands for the service that it sets off. */
function serviceName(word: string | undefined): string | null {
  const unit = baseName(word ?? '');
  if (!/^[\w@:.\\-]+$/.test(unit)) return null;
  return /\.(?:mount|swap|target)$/.test(unit)
    ? unit
    : `${unit.replace(/\.(?:service|timer|socket|path)$/, '')}.service`;
}

export function observeUnits(units: readonly TroubledUnit[], source: Source): Observation[] {
  const starts = source.commands.flatMap(startsOf);
  return units.map(({ name, trouble, journal, startedInFinalStage }) => {
    const stem = name.replace(/(?:@.*)?\.service$/, '');
    const isWord = (line: string): boolean => !/^\s*#/.test(line) && line.split(/[^\w-]+/).includes(stem);
    const definition = source.placeOfText((line) =>
      line.split(/[\s'"]+/).some((word) => UNIT_FILE.exec(word)?.[1] === name),
    );
    // A package or an installer starts its service too, and the user-data then names it somewhere.
    const places = [
      starts.findLast(({ unit }) => unit === name)?.place,
      definition,
      startedInFinalStage ? source.placeOfText(isWord) : NOWHERE,
    ];
    const place = places.find((candidate) => candidate?.file);
    const state = `${name} ${trouble === 'failed' ? 'has failed' : 'keeps crashing and restarting'}`;
    if (!place && !(startedInFinalStage && !source.isComplete))
      return note('service-failed', `${state}. The user-data does not name it.`, { evidence: journal });
    const fix =
      FIXES.find(([pattern]) => pattern.test(journal))?.[1] ??
      `\`journalctl -u ${name}\` in the guest has its whole log.`;
    return cause('service-failed', `${state}.`, { ...place, evidence: journal, fix });
  });
}
