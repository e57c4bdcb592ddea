import type { ExportFormat, Hidden } from '../contract/share.ts';
import { runEventSchema } from '../run/events.ts';
import type { EventOf } from '../run/events.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';
import { redactEvents } from './redact.ts';
import type { StoredEvent } from './redact.ts';
import { buildReport } from './report.ts';

export interface Exported {
  text: string;
  /** Null if it is not redacted. */
  hidden: Hidden[] | null;
}

/** A report is made from the redacted events, so no format can show what another hides. */
export function exportEvents(stored: StoredEvent[], format: ExportFormat, isRedacted: boolean): Exported {
  const { events, hidden } = isRedacted ? redactEvents(stored) : { events: stored, hidden: null };
  if (format === 'recording') {
    const marked = events.map((event, index) => (index === 0 && hidden ? { ...event, isRedacted } : event));
    return { text: marked.map((event) => `${JSON.stringify(event)}\n`).join(''), hidden };
  }
  const [start, ...rest] = events.map((event) => runEventSchema.parse(event));
  const report = buildReport(start as EventOf<'started'>, rest, hidden);
  return { text: format === 'html' ? toHtml(report) : toMarkdown(report), hidden };
}
