import type { z } from 'zod';
import { VERDICT_LABELS } from '../../../app/contract/verdicts.ts';
import type { ActiveRun } from '../../runs/active-run.ts';
import type { Recording } from '../../store/recording.ts';
import { parseOrRefuse } from './failure.ts';
import type { ReportFlags, WaitFlags } from './options.ts';
import { paint, say } from './output.ts';
import { readSteps } from './post-boot.ts';
import { Progress } from './progress.ts';

// With more, their lines would be too mixed up to read.
const MOST_MEMBERS_ECHOED = 8;

/** Flags as the options of a run. `projectChecks` come before those on the command line. */
export async function toOptions<Options>(
  schema: z.ZodType<Options>,
  flags: Partial<WaitFlags>,
  projectChecks: string[],
): Promise<Options> {
  return parseOrRefuse(schema, {
    ...flags,
    checks: [...projectChecks, ...(flags.check ?? [])],
    checkRetrySeconds: flags.checkRetry,
    timeoutSeconds: flags.timeout,
    steps: await readSteps(flags.steps ?? []),
  });
}

/**
 * Shows the run's progress until it has ended and cleaned up, and gives the recordings of its members.
 * An abort stops it, and is left to the caller.
 */
export async function waitForRun(
  run: ActiveRun,
  flags: ReportFlags,
  label: string,
  signal: AbortSignal,
): Promise<Map<string, Recording>> {
  const members = new Map<string, Recording>();
  const shown = flags.quiet ? [] : [new Progress(run.recording, label, flags.verbose ?? false)];
  run.onMember = ({ recording }) => {
    const { id, name: ownName } = recording.state;
    const { group, fleetSize, members: listed } = run.recording.state;
    const name = listed.find((member) => member.id === id)?.name || ownName;
    members.set(id, recording);
    if (flags.quiet) return;
    if (flags.verbose || (group?.size ?? fleetSize) <= MOST_MEMBERS_ECHOED)
      shown.push(new Progress(recording, `${label}${name} `, flags.verbose ?? false));
    recording.subscribe(
      (event) =>
        event.type === 'verdict' && say(paint('cyan', `${label}${name} » ${VERDICT_LABELS[event.verdict]}.`)),
    );
  };
  const stop = (): void => run.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    await run.done;
    return members;
  } finally {
    signal.removeEventListener('abort', stop);
    for (const progress of shown) progress.close();
  }
}
