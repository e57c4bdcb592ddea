import { isDeepStrictEqual } from 'node:util';
import { STAGES, STAGE_LABELS } from '../../app/contract/run-terms.ts';
import { findStartedUnits } from '../../app/diagnosis/started-units.ts';
import { currentBoots, pendingPowerChange } from '../../app/run/boots.ts';
import { compareDelivery } from '../../app/run/compare-delivery.ts';
import type { CloudInitStatus } from '../../app/run/events.ts';
import type { RunState } from '../../app/run/fold.ts';
import { openModule } from '../../app/run/log-digest.ts';
import { fromStoredBytes, toStoredBytes } from '../../app/run/stored-files.ts';
import type { GuestShell } from '../ssh/guest-shell.ts';
import { LogTail } from '../ssh/log-tail.ts';
import type { LogChunk } from '../ssh/log-tail.ts';
import {
  LOG_PATHS,
  isAboutToReboot,
  readPresence,
  readStatus,
  readUserData,
  waitForChange,
  waitForCloudInitToExit,
} from '../ssh/probe.ts';
import { readWaitChain } from '../ssh/processes.ts';
import { readTroubledUnits } from '../ssh/units.ts';
import { isLogFull, recordLog } from './record-log.ts';
import { filesOfRun } from './run-files.ts';
import { StartupFollower } from './startup-follower.ts';
import { markVendorOutput } from './vendor-output.ts';
import { addNote, announceWait } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

const SETTLE_MS = 3000;
// The dearer questions are put only when the status has stood still for this long.
const STALL_MS = 1500;

type GuestLog = keyof typeof LOG_PATHS;

/** Follows cloud-init to its end. It keeps its place between connections and across reboots. */
export class Follower {
  private readonly watch: Watch;
  private readonly tails = Object.entries(LOG_PATHS).map(([source, path]) => ({
    source: source as GuestLog,
    tail: new LogTail(path),
  }));
  private status: CloudInitStatus | null = null;
  private lastProbe = 0;
  private startup: StartupFollower | undefined;
  /** A resumed run reads the logs from their start again, and passes over this much that it already has. */
  private readonly recorded: Record<GuestLog, number>;

  constructor(watch: Watch) {
    this.watch = watch;
    const { digests } = watch.recording.state;
    this.recorded = { output: digests.output.bytes, 'cloud-init': digests['cloud-init'].bytes };
  }

  /** Returns once the run is settled. A lost connection throws, and a new one carries on from there. */
  async follow(shell: GuestShell): Promise<void> {
    const { recording } = this.watch;
    this.status = null;
    const bootId = recording.state.login?.bootId ?? '';
    const startup = (this.startup =
      this.startup?.bootId === bootId ? this.startup : new StartupFollower(recording, bootId));
    for (let isFirst = true; ; isFirst = false) {
      // The questions queue up behind the wait, so a change costs no further round trip.
      // The status is read before the logs, so the logs are never behind what it says.
      const [, status] = await Promise.all([
        isFirst || this.backlog() > 0 ? undefined : waitForChange(shell),
        readStatus(shell),
        this.readLogs(shell),
      ]);
      const presence = await this.probe(shell, status);
      const isOver = status.hasEnded || presence !== 'present';
      this.recordStatus({ ...status, presence });
      if (isOver) await this.drainLogs(shell);

      const isStored = isOver || status.stages.init === 'done' || status.stages.init === 'failed';
      if (isStored && !recording.state.delivery) await this.proveDelivery(shell);
      const hasStartupEnded = await startup.catchUp(shell);
      if (!isOver) announceWait(recording, 'cloud-init', describeProgress(recording.state));
      else if (!hasStartupEnded)
        announceWait(recording, 'startup-script', "Google's own unit runs it, apart from cloud-init.");
      else if (await this.settle(shell, status)) return;
    }
  }

  private recordStatus(status: CloudInitStatus): void {
    if (isDeepStrictEqual(status, this.status)) return;
    this.status = status;
    this.lastProbe = performance.now();
    this.watch.recording.append({ type: 'cloud-init', ...status });
  }

  private async probe(shell: GuestShell, status: CloudInitStatus): Promise<CloudInitStatus['presence']> {
    if (status.hasEnded) return 'present';
    const known = this.status?.presence ?? 'present';
    const hasNoStatus = this.status === null && status.stages['init-local'] === 'pending';
    if (!hasNoStatus && (this.status === null || performance.now() - this.lastProbe < STALL_MS)) return known;

    const { recording } = this.watch;
    const [presence, commands] = await Promise.all([readPresence(shell), readWaitChain(shell)]);
    this.lastProbe = performance.now();
    if (!isDeepStrictEqual(commands, recording.state.processes))
      recording.append({ type: 'processes', commands });
    return presence;
  }

  private async readLogs(shell: GuestShell): Promise<void> {
    const { recording } = this.watch;
    await Promise.all(
      this.openTails().map(async ({ source, tail }) => {
        const chunk = await tail.read(shell);
        if (chunk) recordLog(recording, source, this.withoutRecorded(source, chunk));
        if (tail.isReadable) return;
        addNote(
          recording,
          'logs-unreadable',
          "This login has no sudo and cannot read cloud-init's logs, so failed commands inside scripts and earlier boots go unseen.",
        );
      }),
    );
  }

  private withoutRecorded(source: GuestLog, { generation, offset, bytes }: LogChunk): LogChunk {
    const known = Math.min(this.recorded[source], bytes.length);
    this.recorded[source] -= known;
    return { generation, offset: offset + known, bytes: bytes.subarray(known) };
  }

  /** To where the logs ended just now: a background job may go on writing for ever. */
  private async drainLogs(shell: GuestShell): Promise<void> {
    const { state } = this.watch.recording;
    const goals = this.openTails().map(({ source, tail }) => ({
      source,
      tail,
      bytes: state.digests[source].bytes + tail.backlog,
    }));
    const isBehind = ({ source, tail, bytes }: (typeof goals)[number]): boolean =>
      tail.backlog > 0 &&
      !isLogFull(this.watch.recording, source) &&
      this.watch.recording.state.digests[source].bytes < bytes;
    do await this.readLogs(shell);
    while (goals.some(isBehind));
  }

  private openTails(): { source: GuestLog; tail: LogTail }[] {
    return this.tails.filter(({ source }) => !isLogFull(this.watch.recording, source));
  }

  private backlog(): number {
    return this.openTails().reduce((sum, { tail }) => sum + tail.backlog, 0);
  }

  private async proveDelivery(shell: GuestShell): Promise<void> {
    const { recording } = this.watch;
    const { payload } = recording.start;
    const held = await readUserData(shell);
    const delivery = await compareDelivery(payload === null ? null : fromStoredBytes(payload), held);
    const isAsSent = delivery.held?.sha256 === delivery.sent?.sha256;
    recording.append({ type: 'delivery', ...delivery, data: held && !isAsSent ? toStoredBytes(held) : null });
  }

  /** False while a reboot is still to come. */
  private async settle(shell: GuestShell, status: CloudInitStatus): Promise<boolean> {
    const { recording } = this.watch;
    const powerChange = status.hasEnded ? pendingPowerChange(recording.state) : null;
    if (powerChange === 'power-off') {
      addNote(
        recording,
        'powering-off',
        'The user-data powers the machine off now that cloud-init has ended.',
      );
      recording.append({ type: 'settled', units: [] });
      return true;
    }
    const isRebooting = async (): Promise<boolean> => {
      const answer = powerChange === 'reboot' || (await isAboutToReboot(shell));
      if (answer)
        announceWait(
          recording,
          'reboot',
          'The guest is about to reboot. The verdict and the checks come after that.',
        );
      return answer;
    };
    // Without the log, a pending power_state shows only once it has acted.
    const isLogUnread = isLogFull(recording, 'cloud-init') || this.tails.some(({ tail }) => !tail.isReadable);
    if (status.hasEnded && isLogUnread) await waitForCloudInitToExit(shell);
    if (await isRebooting()) return false;

    await markVendorOutput(shell, recording);
    const started = await findStartedUnits(filesOfRun(recording));
    if (started.startsAny) {
      announceWait(recording, 'services', 'A service that crashes as it starts needs a moment to show it.');
      for (const end = performance.now() + SETTLE_MS; performance.now() < end; await this.readLogs(shell))
        await waitForChange(shell);
      if (await isRebooting()) return false;
    }
    recording.append({ type: 'settled', units: await readTroubledUnits(shell, started.names) });
    return true;
  }
}

function describeProgress(state: RunState): string {
  const stage = STAGES.findLast((name) => state.cloudInit.stages[name] !== 'pending');
  if (!stage) return 'cloud-init has not started yet.';
  if (state.cloudInit.stages[stage] !== 'running')
    return `The ${STAGE_LABELS[stage]} stage is over, and the next one waits for systemd.`;
  const boot = currentBoots(state, 'cloud-init').at(-1);
  const module = boot ? openModule(boot) : null;
  const command = state.processes.at(-1);
  return `In the ${STAGE_LABELS[stage]} stage${module ? `, module ${module}` : ''}${command ? `, running: ${command}` : '.'}`;
}
