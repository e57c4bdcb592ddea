import type { z } from 'zod';
import type { ActiveRun } from '../../runs/active-run.ts';
import { usage } from './failure.ts';
import type { WaitFlags } from './options.ts';
import { Progress } from './progress.ts';

/** Flags as the options of a run. `projectChecks` come before those on the command line. */
export function toOptions<Options>(
  schema: z.ZodType<Options>,
  flags: WaitFlags,
  projectChecks: string[],
): Options {
  const parsed = schema.safeParse({
    ...flags,
    checks: [...projectChecks, ...(flags.check ?? [])],
    checkRetrySeconds: flags.checkRetry,
    timeoutSeconds: flags.timeout,
  });
  if (parsed.success) return parsed.data;
  throw usage(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join('; '));
}

/** Shows the run's progress until it has ended and cleaned up. An abort stops it, and is left to the caller. */
export async function waitForRun(
  run: ActiveRun,
  flags: WaitFlags,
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
