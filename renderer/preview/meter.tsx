import type { ReactNode } from 'react';
import type { Measure } from '../../app/contract/preview.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import { info } from '../connection/api.ts';

const NEARLY_FULL = 0.85;

export function describeSize({ provider, countedBytes }: Measure): string {
  const { limit } = info.carriers[provider];
  if (typeof limit === 'string')
    return `${formatBytes(countedBytes)}, ${limit === 'none' ? 'no limit' : 'limit unknown'}`;
  return `${formatBytes(countedBytes).replace(' B', '')} of ${formatBytes(limit.bytes)}`;
}

/** Nothing, where there is no known limit to measure against. */
export function Meter({ provider, countedBytes }: Measure): ReactNode {
  const { limit, label } = info.carriers[provider];
  if (typeof limit === 'string') return null;
  const share = countedBytes / limit.bytes;
  return (
    <progress
      className={`meter ${share > 1 ? 'bad' : share > NEARLY_FULL ? 'warning' : 'busy'}`}
      aria-label={`Share of the limit of ${label}`}
      value={countedBytes}
      max={limit.bytes}
    />
  );
}
