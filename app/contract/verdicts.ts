/** Worst first. */
export const VERDICTS = ['not-delivered', 'failed', 'unreachable', 'timed-out', 'degraded', 'ready'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const VERDICT_EXIT_CODES: Record<Verdict, number> = {
  'not-delivered': 3,
  failed: 1,
  unreachable: 4,
  'timed-out': 5,
  degraded: 2,
  ready: 0,
};

export const VERDICT_LABELS: Record<Verdict, string> = {
  'not-delivered': 'Not delivered',
  failed: 'Failed',
  unreachable: 'Unreachable',
  'timed-out': 'Timed out',
  degraded: 'Degraded',
  ready: 'Ready',
};

export function worstVerdict(verdicts: readonly Verdict[]): Verdict {
  return VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? 'ready';
}

export function isBetter(verdict: Verdict, than: Verdict): boolean {
  return VERDICTS.indexOf(verdict) > VERDICTS.indexOf(than);
}
