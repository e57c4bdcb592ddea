import { LOG_SOURCES } from '../contract/run-terms.ts';
import type { LogSource } from '../contract/run-terms.ts';
import { currentBoots } from './boots.ts';
import { chainOfCustody } from './custody.ts';
import type { Hop } from './custody.ts';
import type { Carried } from './events.ts';
import type { RunState } from './fold.ts';
import { lineCount } from './log-digest.ts';
import type { Span } from './log-digest.ts';

/** What the window gets. It asks for log lines separately, by range. */
export interface RunSummary extends Omit<RunState, 'digests' | 'tracePoints' | 'templates' | 'members'> {
  custody: Record<Carried, Hop[]>;
  logs: Record<LogSource, { lines: number; bytes: number }>;
  /** One list for each boot. */
  timeline: Span[][];
}

export function summarise(state: RunState): RunSummary {
  const { digests, tracePoints: _tracePoints, templates: _templates, members: _members, ...rest } = state;
  const logs = LOG_SOURCES.map((source) => [
    source,
    { lines: lineCount(digests[source]), bytes: digests[source].bytes },
  ]);
  return {
    ...rest,
    custody: {
      'user-data': chainOfCustody(state),
      'startup-script': chainOfCustody(state, 'startup-script'),
    },
    logs: Object.fromEntries(logs) as RunSummary['logs'],
    timeline: currentBoots(state, 'cloud-init')
      .map(({ spans }) => spans)
      .filter((spans) => spans.length > 0),
  };
}
