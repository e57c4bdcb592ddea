import type { RunState } from '../run/fold.ts';
import { cause, lastLines, quoted } from './observation.ts';
import type { Observation } from './observation.ts';

const OUTPUT_LINES = 8;

/** The first step that did not succeed. Those after it were not started. */
export function observeSteps({ steps, isSettled }: RunState): Observation[] {
  const step = steps.find(({ result }) => result?.exitCode !== 0);
  // What kept cloud-init from being seen to its end has a cause of its own.
  if (!step || (!step.result && !isSettled)) return [];
  const { label, result } = step;
  const evidence = lastLines(result?.output ?? '', OUTPUT_LINES);
  if (result && result.exitCode !== null)
    return [
      cause('step-failed', `The step ${quoted(label)} exited with ${result.exitCode}.`, {
        evidence,
        fix: 'Mend the step, and run it again.',
      }),
    ];
  const message = `The step ${quoted(label)} ${result ? 'was started, and its end was not seen' : 'had not started when the run ended'}.`;
  const fix =
    'A step is never repeated by itself. Make sure that it ends and asks for no input, or raise the timeout or --parallel.';
  return [cause('step-unfinished', message, { evidence, fix })];
}
