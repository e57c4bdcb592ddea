import { STAGES, STAGE_LABELS } from '../contract/run-terms.ts';
import { currentBoots, pendingPowerChange } from '../run/boots.ts';
import type { RunState } from '../run/fold.ts';
import { openModule, recentLines, runningScript } from '../run/log-digest.ts';
import { placeOfModule } from './module-keys.ts';
import { NOWHERE, cause, quoted } from './observation.ts';
import type { Observation } from './observation.ts';
import type { Source } from './source.ts';
import { wholeScript } from './scripts.ts';
import type { Command } from './scripts.ts';
import { hasOnlyStartupScript, startupScriptStuck } from './startup-script.ts';

const STALLS: readonly (readonly [command: RegExp, fix: string])[] = [
  [
    /cloud-init status .*(?:--wait|-w)/,
    'cloud-init is waiting for this script, and the script for cloud-init. Remove the command, or run it from outside.',
  ],
  [
    /systemctl .*(?:start|--now)/,
    'A unit that is ordered after cloud-init or multi-user.target cannot start until this script ends. Add --no-block.',
  ],
  [
    /\b(?:apt|apt-get|dpkg|debconf|dnf|yum)\b/,
    'It may be waiting for a lock, a mirror or an answer. Set DEBIAN_FRONTEND=noninteractive and pass -y, or raise the timeout.',
  ],
  [/\b(?:curl|wget|git)\b/, "Give the download a time limit, and check the guest's way to the network."],
];
const ANY_STALL =
  'If it is only slow, raise the timeout. A program that never exits belongs in a systemd unit.';

/** Why cloud-init did not come to its end on a guest that could be watched. */
export function observeProgress(state: RunState, source: Source): Observation[] {
  const { presence, hasEnded } = state.cloudInit;
  const isNeeded = !hasOnlyStartupScript(state);
  if (presence === 'absent' && isNeeded) {
    const fix = 'Use an image that has cloud-init, such as the distribution’s cloud image.';
    return [
      cause('cloud-init-absent', 'This image has no cloud-init, so nothing reads the user-data.', { fix }),
    ];
  }
  if (presence === 'disabled' && isNeeded) {
    const fix =
      'Remove /etc/cloud/cloud-init.disabled and cloud-init=disabled on the kernel command line. If neither is there, /run/cloud-init/ds-identify.log says why no datasource was found.';
    return [cause('cloud-init-disabled', 'cloud-init is installed, but did not run in this boot.', { fix })];
  }
  if (presence === 'killed') return [killed(state, source)];
  if (state.isSettled || !state.isConnected) return [];
  if (!hasEnded && presence === 'present') return [stuck(state, source)];
  if (state.startupUnit === 'running') return [startupScriptStuck(state, source)];
  if (state.wait?.name === 'reboot' || pendingPowerChange(state) === 'reboot') {
    return [
      cause(
        'reboot-pending',
        'cloud-init has ended, and the reboot that is due had not come when time ran out.',
        {
          ...source.placeOfKeys(['power_state']),
          evidence: currentBoots(state, 'cloud-init').at(-1)?.powerCommand ?? '',
          fix: 'Shorten the delay of the reboot, or raise the timeout.',
        },
      ),
    ];
  }
  const message = 'cloud-init has ended, but time ran out before its logs and services were looked through.';
  return [cause('log-incomplete', message, { fix: 'Raise the timeout.' })];
}

function killed(state: RunState, source: Source): Observation {
  const boot = currentBoots(state, 'cloud-init').at(-1);
  const module = boot?.signal?.module ?? (boot && openModule(boot));
  const killer = source.commands.find(({ name }) => /^(?:p?kill|killall)$/.test(name));
  return cause(
    'cloud-init-killed',
    `cloud-init was killed${module ? ` in ${module}` : ''}, and wrote no result.`,
    {
      ...(killer?.place ?? (module ? placeOfModule(source, module) : NOWHERE)),
      evidence: lastOutput(state),
      fix: '`journalctl -u cloud-final -u cloud-init-main` and `dmesg` in the guest say what killed it. A lack of memory is the usual reason.',
    },
  );
}

function stuck(state: RunState, source: Source): Observation {
  const { processes, cloudInit } = state;
  const stage = STAGES.findLast((name) => cloudInit.stages[name] !== 'pending');
  if (!stage || cloudInit.stages[stage] !== 'running') {
    const where = stage ? `its next stage after the ${STAGE_LABELS[stage]} one` : 'cloud-init';
    return cause('cloud-init-stuck', `Time ran out before systemd started ${where}.`, {
      fix: '`systemctl list-jobs` in the guest shows the unit that it waits for.',
    });
  }
  const boot = currentBoots(state, 'cloud-init').at(-1);
  const module = boot ? openModule(boot) : null;
  const script = source.scriptAt((boot && runningScript(boot)) ?? '');
  const traced = state.trace.at(-1);
  const point =
    traced?.exitCode === null ? state.tracePoints.find(({ id }) => id === traced.point) : undefined;
  const command = point
    ? { text: point.command, place: { file: point.file, line: point.line } }
    : findRunning(processes, source.commands, script?.commands);
  const waitedFor = command?.text ?? processes.at(-1);
  const span = boot?.spans.findLast(({ endedAt }) => endedAt === null);
  const message = `cloud-init did not end in time. It is in the ${STAGE_LABELS[stage]} stage${module ? `, module ${module}` : ''}${waitedFor ? `, waiting for ${quoted(waitedFor)}` : ''}.`;
  return cause('cloud-init-stuck', message, {
    ...(command?.place ?? (script ? wholeScript(script) : placeOfModule(source, module ?? ''))),
    evidence:
      processes.map((process, depth) => `${'  '.repeat(depth)}${process}`).join('\n') || lastOutput(state),
    fix: STALLS.find(([pattern]) => processes.some((process) => pattern.test(process)))?.[1] ?? ANY_STALL,
    log: span ? { source: 'cloud-init', line: span.line } : null,
  });
}

/** The user's command behind the deepest process that has one. Commands of the running script come first. */
function findRunning(processes: string[], all: Command[], preferred: Command[] = []): Command | undefined {
  for (const process of processes.toReversed()) {
    const words = process.split(' ');
    // An interpreter and its options may stand before the program.
    const programs = words.slice(0, 3).map((word) => word.slice(word.lastIndexOf('/') + 1));
    const likeness = (command: Command): number =>
      command.args.reduce(
        (sum, arg) => sum + (` ${process} `.includes(` ${arg} `) ? 2 : arg.includes('$') ? 0 : -2),
        0,
      ) + (preferred.includes(command) ? 1 : 0);
    const [best] = all
      .filter((command) => programs.includes(command.name) && !command.isBackground && likeness(command) >= 0)
      .toSorted((left, right) => likeness(right) - likeness(left));
    if (best) return best;
  }
  return undefined;
}

function lastOutput({ digests }: RunState): string {
  return recentLines(digests.output)
    .map(({ text }) => text)
    .join('\n');
}
