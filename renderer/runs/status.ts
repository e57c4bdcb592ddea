import { VERDICT_LABELS } from '../../app/contract/verdicts.ts';
import type { Verdict } from '../../app/contract/verdicts.ts';
import type { RunListing, RunView } from '../../app/contract/views.ts';
import type { Tone } from '../ui/tone.tsx';

export function describeStatus(
  verdict: Verdict | null,
  phase: RunListing['phase'],
): { tone: Tone; label: string } {
  if (verdict)
    return {
      tone: verdict === 'ready' ? 'good' : verdict === 'degraded' ? 'warning' : 'bad',
      label: VERDICT_LABELS[verdict],
    };
  return phase === 'watching' ? { tone: 'busy', label: 'Watching' } : { tone: 'idle', label: 'No verdict' };
}

/** False for a launch that sent only a startup script. */
export function hasUserData({ sent, startupScript }: RunView): boolean {
  return sent !== null || startupScript === null;
}
