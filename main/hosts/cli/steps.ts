import { formatBytes } from '../../../app/contract/wording.ts';
import type { Step } from '../../../app/delivery/steps.ts';
import { paint, say } from './output.ts';

export function saySteps(steps: readonly Step[]): void {
  say(paint('dim', steps.map(({ label, bytes }) => `${label}: ${formatBytes(bytes)}`).join(' → ')));
}
