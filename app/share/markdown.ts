import { STAGE_LABELS } from '../contract/run-terms.ts';
import { formatDuration, formatPlace } from '../contract/wording.ts';
import type { Cause } from '../run/events.ts';
import { harmless } from './report.ts';
import type { Report } from './report.ts';

// An issue tracker takes some 65,000 characters.
const LAST_LINES = 60;
const LONGEST_BLOCK = 12_000;

export function toMarkdown({ run, verdict, facts, commands, files, logs, redaction }: Report): string {
  const { causes = [], notes = [] } = run.outcome ?? {};
  const stages = run.timeline.flat().filter(({ module, hasFailed }) => module === null || hasFailed);
  const blocks = [
    `# ${verdict}: ${inline(run.name)}`,
    facts.map(([name, value]) => `- **${name}:** ${inline(value)}`).join('\n'),
    ...section('Causes', causes.flatMap(describeCause)),
    ...section('Notes', notes.flatMap(describeCause)),
    ...section(
      'Steps and checks',
      commands.flatMap(({ command, result }) => [
        `${inline(command)}: ${result ? `exit ${result.exitCode ?? 'unknown'}` : 'not run'}`,
        ...(result?.output ? [fenced(result.output)] : []),
      ]),
    ),
    ...section('Timeline', [
      stages
        .map(({ stage, module, startedAt, endedAt, hasFailed }) => {
          const time = endedAt === null ? 'not ended' : formatDuration(endedAt - startedAt);
          return `- ${module ? inline(module) : `${STAGE_LABELS[stage]} stage`}: ${time}${hasFailed ? ', failed' : ''}`;
        })
        .join('\n'),
    ]),
    ...section(
      'User-data',
      files.flatMap(({ name, text }) => [`### ${inline(name)}`, fenced(text)]),
    ),
    ...section(
      'Logs',
      logs.flatMap(({ title, lines }) => [
        `### ${title}${lines.length > LAST_LINES ? `, the last ${LAST_LINES} of ${lines.length} lines` : ''}`,
        fenced(lines.slice(-LAST_LINES).join('\n').slice(-LONGEST_BLOCK)),
      ]),
    ),
    `Exported by Firstboot. ${redaction}`,
  ];
  return `${blocks.join('\n\n')}\n`;
}

function section(title: string, blocks: string[]): string[] {
  return blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];
}

function describeCause(cause: Cause): string[] {
  const { code, message, evidence, fix } = cause;
  const place = formatPlace(cause);
  return [
    `### ${inline(code)}${place && ` at ${inline(place)}`}`,
    fenced([message, evidence, fix && `Fix: ${fix}`].filter(Boolean).join('\n\n')),
  ];
}

/** All that a user or a guest wrote is set as code, where no markup, link or mention takes effect. */
function inline(text: string): string {
  const line = harmless(text).replace(/\s+/g, ' ');
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line || ' '}\``;
}

function fenced(text: string): string {
  const shown = harmless(text.length > LONGEST_BLOCK ? `${text.slice(0, LONGEST_BLOCK)}…` : text).trimEnd();
  const fence = fenceFor(shown, 3);
  return `${fence}text\n${shown}\n${fence}`;
}

function fenceFor(text: string, least: number): string {
  return '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least),
  );
}
