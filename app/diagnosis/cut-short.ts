import { plural } from '../contract/wording.ts';
import { currentBoots } from '../run/boots.ts';
import type { RunState } from '../run/fold.ts';
import { openModule, runningScript } from '../run/log-digest.ts';
import type { Boot } from '../run/log-digest.ts';
import { exitCodeOf } from '../run/trace-entries.ts';
import { SCRIPT_MODULES } from './failed-scripts.ts';
import { placeOfModule } from './module-keys.ts';
import { cause, note, quoted } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import { wholeScript } from './scripts.ts';
import type { Command, Script } from './scripts.ts';
import type { Source } from './source.ts';

/** Where a boot was stopped before cloud-init had ended. */
export interface Interruption {
  module: string | null;
  /** The path of the script that was running. */
  script: string | null;
  line: number | null;
}

const USE_POWER_STATE = 'Reboot with `power_state`, which waits until cloud-init has ended.';
const SIGTERM = -15;

export function findInterruptions(state: RunState): Interruption[] {
  const boots = currentBoots(state, 'cloud-init');
  return boots.flatMap((boot, index) => interruptionOf(boot, index < boots.length - 1) ?? []);
}

function interruptionOf(boot: Boot, isFollowed: boolean): Interruption | null {
  // A shutdown may reach the script before it reaches cloud-init.
  const killed = boot.complaints.find((complaint) => complaint.script && exitCodeOf(complaint) === SIGTERM);
  if (killed && (isFollowed || boot.signal)) return killed;
  if (boot.signal) return boot.signal;
  const module = openModule(boot);
  if (!isFollowed || boot.hasFinished || !module) return null;
  return {
    module,
    script: runningScript(boot),
    line: boot.spans.findLast(({ endedAt }) => endedAt === null)?.line ?? null,
  };
}

export function isReboot({ name, args }: Command): boolean {
  if (name === 'systemctl') return args.some((arg) => /^(?:reboot|poweroff|halt|kexec)$/.test(arg));
  return (
    /^(?:reboot|poweroff|halt|shutdown)$/.test(name) ||
    (/^(?:tel)?init$/.test(name) && /^[06]$/.test(args[0] ?? ''))
  );
}

/** cloud-init marks a module as done before it runs it, so the next boot does not take it up again. */
export function observeInterruption(
  { module, script: path, line }: Interruption,
  source: Source,
): Observation[] {
  if (!module) return [];
  const details: Details = {
    evidence: `cloud-init was stopped in ${module}${path ? `, while it ran ${path}` : ''}.`,
    log: line === null ? null : { source: 'cloud-init', line },
  };
  const runsAgain = /^(?:bootcmd|scripts_per_boot|consume_user_data)$/.test(module);
  const isAsked =
    module === 'package_update_upgrade_install' && source.config.entries.has('package_reboot_if_required');
  if (runsAgain || isAsked)
    return [note('rebooted', `The guest went down during ${module}, and the next boot carries on.`, details)];

  const script = path === null ? undefined : source.scriptAt(path);
  if (script) return inScript(script, source, details);
  const place = placeOfModule(source, module);
  const isUsers =
    place.file !== null ||
    (SCRIPT_MODULES.test(module)
      ? module === 'scripts_user' && (!source.isComplete || source.scripts.length > 0)
      : false);
  const message = `The guest went down during ${module}, which does not run again.`;
  if (isUsers)
    return [
      cause('cut-short', message, {
        ...details,
        ...(source.commands.find(isReboot)?.place ?? place),
        fix: USE_POWER_STATE,
      }),
    ];
  return [note('rebooted', `${message} The user-data asks nothing of it.`, details)];
}

function inScript(script: Script, source: Source, details: Details): Observation[] {
  const queue = source.scripts.filter(({ kind }) => kind === 'part' || kind === 'runcmd');
  // cloud-init runs them in the order of their names.
  const neverStarted = queue.includes(script) ? queue.filter(({ name }) => name > script.name) : [];
  const reboot = script.commands.find(isReboot);
  const lost = script.commands.filter(
    (command) =>
      reboot &&
      command.offset > reboot.offset &&
      !isReboot(command) &&
      !/^(?:sleep|exit|true|:)$/.test(command.name) &&
      !/^echo [^>|]*$/.test(command.text),
  );
  const others =
    neverStarted.length > 0 ? ` ${plural(neverStarted.length, 'later script')} never started.` : '';
  if (!reboot) {
    const place = source.commands.find(isReboot)?.place ?? wholeScript(script);
    return [
      cause('cut-short', `The guest went down while this script ran, and it does not resume.${others}`, {
        ...details,
        ...place,
        fix: USE_POWER_STATE,
      }),
    ];
  }
  const isLoss = lost.length > 0 || neverStarted.length > 0;
  const effect = lost[0]
    ? `stopped the script, which does not resume: what follows, from ${quoted(lost[0].text)} on, was cut short.`
    : "was the script's last step.";
  if (!isLoss) return [note('rebooted', `${quoted(reboot.text)} ${effect}`, { ...details, ...reboot.place })];
  return [
    cause('cut-short', `${quoted(reboot.text)} ${effect}${others}`, {
      ...details,
      ...reboot.place,
      fix: USE_POWER_STATE,
    }),
  ];
}
