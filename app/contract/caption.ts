// One plain sentence about what a run is doing, for an audience.
import type { Stage, WaitName } from './run-terms.ts';
import type { Verdict } from './verdicts.ts';
import type { RunView } from './views.ts';

const VERDICTS: Record<Verdict, string> = {
  'not-delivered': 'The machine booted, but it did not get the user-data that was sent.',
  failed: 'The machine is running, but its set-up did not work.',
  unreachable: 'There was no way to log in, so nobody knows how the set-up went.',
  'timed-out': 'Time ran out while cloud-init was still at work.',
  degraded: 'cloud-init finished, but something went wrong on the way.',
  ready: 'cloud-init finished, and nothing went wrong. The machine is ready.',
};

const WAITS: Record<WaitName, string> = {
  image: 'The disk image that the machine will boot from is being built.',
  create: 'The provider is asked for a machine, and is handed the user-data.',
  address: 'The machine exists, and is waiting for a network address.',
  ssh: 'The machine is booting. cloud-init reads the user-data before anyone can log in.',
  'cloud-init': 'cloud-init is setting the machine up.',
  'startup-script': 'The startup script is running.',
  reboot: 'The machine is restarting.',
  services: 'cloud-init has finished. The services that it started get a moment to fail.',
  checks: 'cloud-init has finished. The checks test whether the machine does its job.',
  steps: 'cloud-init has finished. The remaining steps are run over SSH.',
  members: 'Each member of the group boots with the same user-data.',
  bake: 'The disk of the machine is being saved as an image.',
  destroy: 'The machine is being destroyed.',
};

const STAGES: Record<Stage, string> = {
  'init-local': 'Stage 1 of 4: cloud-init looks for its data, before there is a network.',
  init: 'Stage 2 of 4: cloud-init reads the user-data, writes files and creates users.',
  'modules-config': 'Stage 3 of 4: cloud-init applies settings, such as the time zone and package sources.',
  'modules-final': 'Stage 4 of 4: cloud-init installs packages and runs your commands.',
};

const MODULES = new Map([
  ['bootcmd', 'Stage 2 of 4: cloud-init runs the commands of bootcmd.'],
  ['package_update_upgrade_install', 'Stage 4 of 4: cloud-init installs packages.'],
  ['scripts_user', 'Stage 4 of 4: cloud-init runs your scripts and the commands of runcmd.'],
]);

export function captionOf(run: RunView): string {
  const { outcome, phase, wait, timeline, cloudInit } = run;
  if (outcome && run.kind !== 'run') return `The worst of the members decides. ${VERDICTS[outcome.verdict]}`;
  if (outcome) return VERDICTS[outcome.verdict];
  if (phase !== 'watching') return 'The run stopped before there was a verdict.';
  if (!wait) return run.kind === 'run' ? 'The launch is starting.' : WAITS.members;
  // After a quick boot, no other wait is announced between the login and cloud-init's end.
  const isLoggedIn = wait.name === 'ssh' && run.isConnected;
  if (wait.name !== 'cloud-init' && !isLoggedIn) return WAITS[wait.name];
  if (cloudInit.hasEnded) return 'cloud-init has finished all four stages.';
  const span = timeline.at(-1)?.findLast(({ endedAt }) => endedAt === null);
  const stage =
    span?.stage ?? (Object.keys(STAGES) as Stage[]).find((name) => cloudInit.stages[name] === 'running');
  return (
    MODULES.get(span?.module?.replaceAll('-', '_') ?? '') ?? (stage ? STAGES[stage] : WAITS['cloud-init'])
  );
}
