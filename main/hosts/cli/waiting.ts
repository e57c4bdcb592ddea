import type { z } from 'zod';
import type { ActiveRun } from '../../runs/active-run.ts';
import { parseOrRefuse } from './failure.ts';
import type { ReportFlags, WaitFlags } from './options.ts';
import { Progress } from './progress.ts';

/** Flags as the options of a run. `projectChecks` come before those on the command line. */
export function toOptions<Options>(
  schema: z.ZodType<Options>,
  flags: WaitFlags,
  projectChecks: string[],
): Options {
  return parseOrRefuse(schema, {
    ...flags,
    checks: [...projectChecks, ...(flags.check ?? [])],
    checkRetrySeconds: flags.checkRetry,
    timeoutSeconds: flags.timeout,
  });
}

/** Shows the run's progress until it has ended and cleaned up. An abort stops it, and is left to the caller. */
export async function waitForRun(
  run: ActiveRun,
  flags: ReportFlags,
  label: string,
  signal: AbortSignal,
): Promise<void> {
  const progress = flags.quiet ? null : new Progress(run.recording, label, flags.verbose ?? false);
  const stop = (): void => run.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    await run.done;
  } finally {
    signal.removeEventListener('abort', stop);
    progress?.close();
  }
}
