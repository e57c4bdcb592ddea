import { STAGE_LABELS } from '../contract/run-terms.ts';
import { formatPlace, plural } from '../contract/wording.ts';
import { levelOf, withoutColours } from '../logs/line-text.ts';
import type { Cause } from '../run/events.ts';
import type { Span } from '../run/log-digest.ts';
import style from '../../assets/report.css?raw';
import { harmless } from './report.ts';
import type { Report } from './report.ts';

// Even if something slipped through unescaped, the page could neither run nor fetch it.
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
// Of a longer log, this many lines are kept at each end and around each cause.
const END_LINES = 10_000;
const CAUSE_LINES = 50;
const BRIEF_MS = 10;

/** Only `markup` makes one, so that any other value is escaped without anyone having to remember it. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}
type Piece = Markup | string | number | null | false | undefined | Piece[];

function markup(fixed: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(fixed.map((text, index) => text + render(pieces[index])).join(''));
}

function render(piece: Piece): string {
  if (piece instanceof Markup) return piece.text;
  if (Array.isArray(piece)) return piece.map(render).join('');
  if (piece === null || piece === undefined || piece === false) return '';
  return harmless(String(piece)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** One file with no script, which loads nothing. */
export function toHtml({ run, verdict, facts, commands, files, logs, redaction }: Report): string {
  const { causes = [], notes = [], verdict: word } = run.outcome ?? {};
  const tone = word === 'ready' ? 'good' : word === 'degraded' ? 'warning' : 'bad';
  const checks = commands.map(
    ({ command, result }) =>
      markup`<p><code>${command}</code>: ${result ? `exit ${result.exitCode ?? 'unknown'}` : 'not run'}</p>
${result?.output && markup`<pre>${result.output}</pre>`}`,
  );
  const userData = files.map(
    ({ name, text }) => markup`<details open><summary>${name}</summary><pre>\n${text}</pre></details>`,
  );
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width">
<meta name="generator" content="Firstboot report 1">
<title>${verdict}: ${run.name}</title>
<style>${new Markup(style)}</style>
<h1><span class="${tone}">${verdict}</span> · ${run.name}</h1>
<p><small>A report of one run, exported by Firstboot. ${redaction}</small></p>
<dl>${facts.map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
${section('Causes', causes.map(showCause))}
${section('Notes', notes.map(showCause))}
${section('Steps and checks', checks)}
${section('Timeline', run.timeline.map(showBoot))}
${section('User-data', userData)}
${section(
  'Logs',
  logs.map((log) => showLog(log, [...causes, ...notes])),
)}
</html>
`.text;
}

function section(title: string, content: Markup[]): Piece {
  return content.length > 0 && markup`<section aria-label="${title}"><h2>${title}</h2>${content}</section>`;
}

function prose(text: string): Piece {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? markup`<code>${piece}</code>` : piece));
}

function showCause(cause: Cause): Markup {
  const { code, message, evidence, fix, log } = cause;
  return markup`<p><strong>${formatPlace(cause)}</strong> ${prose(message)} <small>${code}</small>
${log && markup`<a href="#${log.source}-${log.line}">Show in the log</a>`}</p>
${evidence && markup`<pre>${evidence}</pre>`}${fix && markup`<p><strong>Fix:</strong> ${prose(fix)}</p>`}`;
}

function showBoot(spans: Span[]): Markup {
  const start = spans[0]?.startedAt ?? 0;
  const end = Math.max(start + 1, ...spans.map(({ startedAt, endedAt }) => endedAt ?? startedAt));
  const share = (milliseconds: number): string => ((100 * milliseconds) / (end - start)).toFixed(1);
  const rows = spans
    .filter(
      (span) => !span.module || span.hasFailed || (span.endedAt ?? Infinity) - span.startedAt >= BRIEF_MS,
    )
    .map(
      ({ stage, module, startedAt, endedAt, hasFailed }) =>
        markup`<tr class="${module && 'module'} ${hasFailed && 'bad'}">
<th scope="row">${module ?? `${STAGE_LABELS[stage]} stage`}${hasFailed && ' (failed)'}</th>
<td class="time">${endedAt === null ? 'not ended' : `${endedAt - startedAt} ms`}</td>
<td><div class="bar" style="margin-left:${share(startedAt - start)}%;width:${share((endedAt ?? end) - startedAt)}%"></div></td></tr>`,
    );
  return markup`<table>${rows}</table>`;
}

function showLog({ source, title, lines }: Report['logs'][number], causes: Cause[]): Markup {
  const cited = causes.flatMap(({ log }) => (log?.source === source ? log.line : []));
  const isKept = (line: number): boolean =>
    line <= END_LINES ||
    line > lines.length - END_LINES ||
    cited.some((other) => Math.abs(other - line) <= CAUSE_LINES);
  const rows = lines.map((text, index): Piece => {
    const line = index + 1;
    if (!isKept(line)) return isKept(index) && '… lines are left out here. The recording has them all.\n';
    if (cited.includes(line)) return markup`<strong id="${source}-${line}" class="bad">${text}</strong>\n`;
    const level = levelOf(withoutColours(text));
    const tone = level === 'error' ? 'bad' : level === 'warning' && 'warning';
    return tone ? markup`<span class="${tone}">${text}</span>\n` : `${text}\n`;
  });
  return markup`<details ${(source === 'output' || cited.length > 0) && 'open'}>
<summary>${title} <small>${plural(lines.length, 'line')}</small></summary><pre>\n${rows}</pre></details>`;
}
