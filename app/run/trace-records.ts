import type { TraceRecord } from './digest-types.ts';

/** A traced script appends its records to cloud-init.log: the prefix, `start` or `end`, the point, `$?` and the uptime. */
export const TRACE_PREFIX = 'firstboot-trace: ';

/** A loop must not flood the log. */
export const RUNS_PER_COMMAND = 50;

const MAX_RECORDS = 5000;

export function addTraceRecord(records: TraceRecord[], text: string, line: number): void {
  const match = /^(start|end) (\d+) (\d+) ([\d.]*)/.exec(text.slice(TRACE_PREFIX.length));
  if (!match) return;
  const [point, status, time] = match.slice(2).map(Number) as [number, number, number];
  if (match[1] === 'end') {
    const open = records.findLast((record) => record.point === point && record.endedAt === null);
    if (open) Object.assign(open, { endedAt: time, exitCode: status });
    return;
  }
  // The end of a trace is where a failure is.
  if (records.length >= MAX_RECORDS) records.splice(MAX_RECORDS / 2, 1);
  records.push({ point, line, startedAt: time, endedAt: null, exitCode: null });
}
