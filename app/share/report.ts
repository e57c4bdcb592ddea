// What the HTML and the Markdown report both say.
import { LOG_SOURCES } from '../contract/run-terms.ts';
import type { LogSource } from '../contract/run-terms.ts';
import { SECRET_LABELS } from '../contract/share.ts';
import type { Hidden } from '../contract/share.ts';
import { VERDICT_LABELS } from '../contract/verdicts.ts';
import { formatBytes, formatDuration } from '../contract/wording.ts';
import { visibleText, withoutColours } from '../logs/line-text.ts';
import type { EventOf, RunEvent, StepResult } from '../run/events.ts';
import { fold, startRun } from '../run/fold.ts';
import { fromStoredBytes } from '../run/stored-files.ts';
import { summarise } from '../run/summary.ts';
import type { RunSummary } from '../run/summary.ts';
import { isText } from '../userdata/layers.ts';
import { fromByteText, toByteText, unwrap } from './wrappings.ts';

export interface Report {
  run: RunSummary;
  verdict: string;
  facts: [name: string, value: string][];
  commands: { command: string; result: StepResult | null }[];
  files: { name: string; text: string }[];
  logs: { source: LogSource; title: string; lines: string[] }[];
  redaction: string;
}

const LOG_TITLES: Record<LogSource, string> = {
  output: 'cloud-init-output.log',
  'cloud-init': 'cloud-init.log',
  startup: 'Startup script',
  console: 'Console',
};

/** `hidden` is null if the events are as they were recorded. */
export function buildReport(start: EventOf<'started'>, events: RunEvent[], hidden: Hidden[] | null): Report {
  const run = summarise(events.reduce(fold, startRun(start)));
  const held = events.findLast((event) => event.type === 'delivery')?.data;
  const files = [...start.files, ...(held ? [{ name: "The guest's copy", data: held }] : [])];
  return {
    run,
    verdict: run.outcome ? VERDICT_LABELS[run.outcome.verdict] : 'No verdict',
    facts: factsOf(run),
    commands: [...run.steps.map(({ label, result }) => ({ command: label, result })), ...run.checks],
    files: files.map(({ name, data }) => ({ name, text: shownText(fromStoredBytes(data)) })),
    logs: LOG_SOURCES.filter((source) => run.logs[source].bytes > 0).map((source) => ({
      source,
      title: LOG_TITLES[source],
      lines: linesOf(events, source),
    })),
    redaction: describeRedaction(hidden),
  };
}

function describeRedaction(hidden: Hidden[] | null): string {
  if (hidden === null) return 'Not redacted: it may hold secrets.';
  if (hidden.length === 0) return 'Redacted: nothing was found to hide.';
  const counts = hidden.map(({ kind, count }) => `${SECRET_LABELS[kind].toLowerCase()} (${count})`);
  return `Redacted. Stars stand for: ${counts.join(', ')}.`;
}

/** Without the characters that a terminal obeys or that turn text around. */
export function harmless(text: string): string {
  return withoutColours(text).replace(/\r?\n|[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, (match) =>
    match.endsWith('\n') ? '\n' : '\ufffd',
  );
}

export function shownText(stored: Uint8Array): string {
  const bytes = fromByteText(unwrap(toByteText(stored))?.inner ?? toByteText(stored));
  return isText(bytes) ? bytes.toString() : `(${formatBytes(bytes.length)} that are not text)`;
}

function factsOf(run: RunSummary): Report['facts'] {
  const { startedAt, createdAt, endedAt, delivery } = run;
  const facts: [string, string | null | undefined][] = [
    ['Started', new Date(startedAt).toJSON()],
    ['Took', createdAt && endedAt ? formatDuration(endedAt - createdAt) : null],
    ['Provider', run.provider],
    ['Image', run.image],
    ['Host', run.host],
    ['Simulated fault', run.fault],
    ['Delivery', delivery && `${delivery.status}. ${delivery.message}`],
    ['Stopped', run.aborted?.message ?? (endedAt === null ? 'The recording ends before the run did.' : null)],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function linesOf(events: RunEvent[], source: LogSource): string[] {
  const chunks = events.flatMap((event) =>
    event.type === 'log' && event.source === source ? [fromStoredBytes(event.data)] : [],
  );
  return Buffer.concat(chunks).toString().replace(/\n$/, '').split('\n').map(visibleText);
}
