import { isBlank, toText } from '../userdata/bytes.ts';
import { isRuinedGzip } from '../userdata/encodings.ts';
import { UNRECOGNISED } from '../userdata/formats.ts';
import { markLayer } from '../userdata/layers.ts';
import { NOWHERE, cause, note, quoted } from './observation.ts';
import type { Details, Observation, Place } from './observation.ts';
import { evidenceOf, exceptionOf } from './reports.ts';
import type { Report } from './reports.ts';
import type { Source, SourcePart } from './source.ts';
import { templateIgnored, unclosedTag, undefinedVariables } from './templates.ts';

interface Scene {
  report: Report;
  source: Source;
  /** The part that the report is about, if the log names it. */
  part: SourcePart | undefined;
  details: Details;
  /** For a report that only repeats an earlier one. */
  reports: Report[];
}

type Reader = (match: RegExpExecArray, scene: Scene) => Observation[];

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/^Unhandled (?:non-multipart|unknown content-type) \((.*?)\) userdata: (.*)/, unhandled],
  [/^(?:Failed loading yaml blob\.|Unexpected failure parsing userdata:) (.*)/, invalidYaml],
  [/^Failed at merging in cloud config part from (.+?)(?:: (empty cloud config))?$/, notMerged],
  [/^Failed calling handler \w+.*\(\S+, (.+), \d\) with frequency/, handlerFailed],
  [/^Ignoring jinja template for (.+?)[:.] (.*)/, templateIgnored],
  [/^Could not render jinja template variables in file '(.+?)': (.*)/, undefinedVariables],
];

/** What cloud-init said as it read the parts. Null if the report is about something else. */
export function readPartReport(report: Report, reports: Report[], source: Source): Observation[] | null {
  for (const [pattern, read] of READERS) {
    const match = pattern.exec(report.text);
    if (!match) continue;
    const details = { evidence: evidenceOf(report), log: report.log };
    if (report.module?.startsWith('consume_vendor_data'))
      return [
        note('cloud-init-warning', "cloud-init could not use some of the provider's vendor-data.", details),
      ];
    return read(match, { report, reports, source, details, part: source.partNamed(report.part) });
  }
  return null;
}

/** cloud-init passes over a blank part without a word. */
export function observeBlankParts({
  parts,
  isBlank: isAllBlank,
  isComplete,
  firstFile,
}: Source): Observation[] {
  if (isAllBlank) return [];
  if (isComplete && parts.length === 0)
    return [
      cause('user-data-empty', 'The user-data holds no parts, so nothing was set up.', {
        file: firstFile,
        fix: 'Check the MIME boundary, or the list of the archive.',
      }),
    ];
  return parts.filter(({ part }) => isBlank(part.content)).map((part) => emptyPart(part, parts.length, {}));
}

function emptyPart(part: SourcePart | undefined, count: number, details: Details): Observation {
  const fix = 'A template that rendered to nothing looks like this. Fill it in, or leave it out.';
  const place = part?.placeOf(null);
  if (count === 1)
    return cause('user-data-empty', 'The cloud-config has no keys, so nothing was set up.', {
      ...details,
      ...place,
      fix,
    });
  return cause('part-empty', `${part ? `The part ${part.name}` : 'A part'} is empty, so it set nothing up.`, {
    ...details,
    ...place,
    fix,
  });
}

function unhandled(
  [, type = '', start = '']: RegExpExecArray,
  { source, part: known, details }: Scene,
): Observation[] {
  const part = known ?? source.parts.find((other) => other.type === type);
  const subject = source.parts.length > 1 ? 'this part' : 'the user-data';
  if (type !== UNRECOGNISED && type !== 'text/plain') {
    const fix = 'Label a cloud-config text/cloud-config and a script text/x-shellscript.';
    const place = part ? labelOf(part, type, source) : NOWHERE;
    return [
      cause('user-data-ignored', `cloud-init ignored ${subject}: it has no handler for the type ${type}.`, {
        ...details,
        ...place,
        fix,
      }),
    ];
  }
  const content =
    part?.part.content ?? Buffer.from(start.replace(/^'b['"]|['"]?\.\.\.'$/g, '').replaceAll('\\\\', '\\'));
  const { reason, fix, isOnFirstLine } = whyUnrecognised(content);
  const place = part && isOnFirstLine ? part.placeOf(1) : { file: part?.part.origin.file ?? null };
  return [
    cause('user-data-ignored', `cloud-init ignored ${subject}: ${reason}.`, { ...details, ...place, fix }),
  ];
}

/** The line that gives a part its type. */
function labelOf(part: SourcePart, type: string, source: Source): Place {
  const { file, line, contentLine } = part.part.origin;
  const headers = source.linesOf(file).slice(line - 1, contentLine ?? line + 8);
  return {
    file,
    line:
      line +
      Math.max(
        0,
        headers.findIndex((header) => header.includes(type)),
      ),
  };
}

/** `content` is the part, or else its start as the log escapes it. */
function whyUnrecognised(content: Uint8Array): { reason: string; fix: string; isOnFirstLine: boolean } {
  const text = toText(content.subarray(0, 400));
  const mark = markLayer(content.subarray(0, 4))?.kind;
  const about = (reason: string, fix: string, isOnFirstLine = false): ReturnType<typeof whyUnrecognised> => ({
    reason,
    fix,
    isOnFirstLine,
  });
  if (mark === 'utf-8-bom' || text.startsWith('\\ufeff'))
    return about(
      'an invisible byte order mark stands before its header',
      'Save it as UTF-8 without a byte order mark.',
      true,
    );
  if (mark === 'utf-16' || /^\\udcf[ef]/.test(text))
    return about('it is UTF-16', 'Save it as UTF-8. Windows PowerShell writes UTF-16 with `>`.');
  if (isRuinedGzip(content) || text.startsWith('\\x1f\\ufffd'))
    return about(
      'it is gzip that was damaged by passing through a UTF-8 string',
      'Carry gzip as bytes or as base64, never as text.',
    );
  if (/^[A-Za-z0-9+/]{16,}={0,2}\r?$/m.test(text.split('\n', 1)[0] ?? ''))
    return about(
      'it arrived as base64, which means that it was encoded once too often',
      'Pass it plain to a tool that does the encoding itself.',
    );
  const firstLine = text.trim().split('\n', 1)[0] ?? '';
  const fix = /^#\s*cloud.?config/i.test(firstLine)
    ? 'Write the first line exactly as `#cloud-config`.'
    : 'Start a cloud-config with `#cloud-config`, and a script with `#!/bin/sh`.';
  return about(`its first line, ${quoted(firstLine)}, is not a header that it knows`, fix, true);
}

function invalidYaml([whole, reason = '']: RegExpExecArray, scene: Scene): Observation[] {
  const { report, reports, source, details } = scene;
  // 25.1 parses the user-data early too, and then says the same again with the part's name.
  const isEarly = whole.startsWith('Unexpected');
  if (isEarly && reports.some(({ text }) => text.startsWith('Failed loading yaml blob'))) return [];
  if (/allows \(<class 'list'>/.test(reason)) {
    const archive = source.parts.find(({ type }) => type === 'text/cloud-config-archive');
    const fix = 'Start each part with `- `.';
    return [
      cause('user-data-ignored', 'cloud-init ignored the archive: it must be a list of parts.', {
        ...details,
        ...archive?.placeOf(firstContentLine(archive.text)),
        fix,
      }),
    ];
  }
  const isBroken = ({ yaml }: SourcePart): boolean =>
    Boolean(yaml?.error ?? (yaml?.root && yaml.root.kind !== 'map'));
  const part =
    scene.part ??
    source.parts.find(isBroken) ??
    source.parts.find(({ type }) => type.startsWith('text/cloud-config'));
  const kind = /root types, but got (\w+)/.exec(reason)?.[1];
  if (kind) {
    const message = `cloud-init dropped the cloud-config: it is ${kind === 'list' ? 'a list' : 'one value'} instead of keys.`;
    const fix = 'Write top-level keys as `key: value`, with a space after the colon and no `-` before them.';
    return [
      cause('yaml-invalid', message, { ...details, ...part?.placeOf(firstContentLine(part.text)), fix }),
    ];
  }
  const said = [reason, ...report.detail].join('\n');
  const loggedLine = Number(/line (\d+)/.exec(said)?.[1]) || null;
  // A template is parsed without its header line.
  const line = part?.yaml?.error?.line ?? (loggedLine && loggedLine + (part?.isTemplate ? 1 : 0));
  const problem =
    said
      .split('\n')
      .findLast((text) => !/^\s/.test(text))
      ?.replace(/^Invalid format.*?: "/, '') ?? reason;
  const where = part || !loggedLine ? '' : ` on line ${loggedLine}`;
  return [
    cause(
      'yaml-invalid',
      `cloud-init dropped the whole cloud-config, because its YAML is invalid${where}: ${problem}.`,
      {
        ...details,
        ...part?.placeOf(line),
        fix: said.includes("'\\t'")
          ? 'Indent with spaces, not tabs.'
          : 'Check the indentation, and quote any value that holds `: ` or ` #`, or starts with a special character.',
      },
    ),
  ];
}

function firstContentLine(text: string): number {
  return text.split('\n').findIndex((line) => /^\s*[^#\s]/.test(line)) + 1 || 1;
}

function notMerged(
  [, name, isEmpty]: RegExpExecArray,
  { report, reports, source, details }: Scene,
): Observation[] {
  const part = source.partNamed(name);
  if (!isEmpty) {
    const message = `cloud-init dropped a cloud-config that it could not merge: ${exceptionOf(report) ?? name}.`;
    return [
      cause('user-data-ignored', message, {
        ...details,
        ...part?.placeOf(null),
        fix: 'Check its `merge_how` or Merge-Type.',
      }),
    ];
  }
  // YAML that does not parse is reported as empty too.
  const followsError = reports[reports.indexOf(report) - 1]?.text.startsWith('Failed loading yaml blob');
  return followsError || part?.yaml?.error ? [] : [emptyPart(part, source.parts.length, details)];
}

function handlerFailed([, name]: RegExpExecArray, { report, source, details }: Scene): Observation[] {
  const part = source.partNamed(name);
  const reason = exceptionOf(report) ?? 'its handler failed';
  if (/codec can't/.test(reason)) {
    const line = (part?.text.split('\n').findIndex((text) => /[^\0-\x7f]/.test(text)) ?? -1) + 1; // oxlint-disable-line no-control-regex
    const message = `cloud-init dropped the part ${name}: text other than ASCII was mangled as the MIME document was read.`;
    const fix = 'Encode the part as base64, with `Content-Transfer-Encoding: base64`.';
    return [cause('user-data-ignored', message, { ...details, ...part?.placeOf(line || null), fix })];
  }
  const place = part?.isTemplate ? part.placeOf(unclosedTag(part)) : part?.placeOf(null);
  const fix = part?.isTemplate ? 'Mend the Jinja syntax.' : "Check the part's type and content.";
  return [
    cause('user-data-ignored', `cloud-init dropped the part ${name}: ${reason}.`, {
      ...details,
      ...place,
      fix,
    }),
  ];
}
