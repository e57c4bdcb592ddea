import { isAscii } from 'node:buffer';
import { UNRECOGNISED, isMangledAsMail, typeFromHeader } from '../userdata/formats.ts';
import { guestName } from '../userdata/parts.ts';
import { replaceMatch } from './edits.ts';
import { looksLikeCloudConfig } from './headers.ts';
import type { Report } from './report.ts';
import { isScriptType } from './scope.ts';
import type { Scope } from './scope.ts';
import { closest, excerpt, lineFinder } from './text.ts';

const HANDLED_TYPES = [
  'text/cloud-config',
  'text/cloud-config-archive',
  'text/cloud-config-jsonp',
  'text/cloud-boothook',
  'text/jinja2',
  'text/part-handler',
  'text/x-include-url',
  'text/x-include-once-url',
  'text/x-shellscript',
  'text/x-shellscript-per-boot',
  'text/x-shellscript-per-instance',
  'text/x-shellscript-per-once',
];
// Agents other than cloud-init pick these out of the same user-data.
const OTHER_AGENTS = /^application\/node\.eks\.aws$|^text\/x-cfninitdata$/;

/** The frame of a MIME document. False if cloud-init finds no parts in it. */
export function checkMimeFrame(text: string, report: Report): boolean {
  const head = text.slice(0, text.search(/\n\r?\n|$/));
  const typeAt = head.search(/^content-type:[ \t]*multipart\//im);
  if (typeAt < 0) return true;
  const lineAt = lineFinder(text);
  const [, quoted, bare] = /boundary=(?:"([^"\n]*)"|([^\s;]+))/i.exec(head) ?? [];
  const boundary = quoted ?? bare;
  const lines = text.split('\n').map((line) => line.trimEnd());
  if (boundary === undefined || !lines.includes(`--${boundary}`)) {
    const problem =
      boundary === undefined
        ? 'names no boundary'
        : `names a boundary, but no line reads ${excerpt(`--${boundary}`)}`;
    report(
      'mime-invalid',
      lineAt(typeAt),
      `This header ${problem}, so cloud-init finds no parts and nothing runs.`,
    );
    return false;
  }
  lines.forEach((line, index) => {
    if (
      line !== `--${boundary}` &&
      /^content-type: *text\//i.test(lines[index + 1] ?? '') &&
      line.trim().startsWith('--') &&
      !text.includes(`=${line.slice(2)}`) &&
      !text.includes(`="${line.slice(2)}"`)
    ) {
      report(
        'mime-invalid',
        index + 1,
        `This is not the boundary ${excerpt(`--${boundary}`)}, so what follows is not a part of its own and does not run as one.`,
        { severity: 'warning' },
      );
    }
  });
  return true;
}

/** A part's label and charset. False if no handler gets the part. */
export function checkLabel(scope: Scope, hasPartHandler: boolean): boolean {
  const { part, text, type, reportInFile } = scope;
  const { declaredType, origin } = part;
  const announced = typeFromHeader(part.content);
  const relabel = (meant: string | null): { edit?: ReturnType<typeof replaceMatch> } =>
    meant && declaredType && origin.container !== 'file'
      ? {
          edit: replaceMatch(
            `Change the type to ${meant}`,
            new RegExp(`(?<=type: *["']?)${declaredType.replace(/\W/g, '\\$&')}`, 'i'),
            meant,
          ),
        }
      : {};
  checkCharset(scope);
  if (type === UNRECOGNISED || type === 'text/plain') return true;

  if (!HANDLED_TYPES.includes(type)) {
    if (hasPartHandler || OTHER_AGENTS.test(type)) return false;
    const meant =
      announced ?? closest(type, HANDLED_TYPES) ?? (looksLikeCloudConfig(text) ? 'text/cloud-config' : null);
    const message = `cloud-init has no handler for ${excerpt(type)}, so it skips this part.${meant ? ` Label it \`${meant}\`.` : ''}`;
    reportInFile('mime-unhandled-type', origin.line, message, {
      severity: meant ? 'error' : 'warning',
      ...relabel(meant),
    });
    return false;
  }
  const runsAnyway =
    announced === 'text/x-shellscript' && (isScriptType(type) || type === 'text/cloud-boothook');
  const isIncludeKind = type.includes('include') && announced?.includes('include');
  // To YAML, a template's header is only a comment.
  const isHarmless = announced === 'text/jinja2' && type === 'text/cloud-config' && !/\{[{%]/.test(text);
  if (announced !== null && announced !== type && !runsAnyway && !isIncludeKind && !isHarmless) {
    const message = `This part is labelled \`${type}\`, but its first line makes it \`${announced}\`. The label wins, so it does not do what it says.`;
    reportInFile('mime-type-mismatch', origin.line, message, relabel(announced));
    return false;
  }
  if (
    announced === null &&
    isScriptType(type) &&
    looksLikeCloudConfig(text) &&
    /^[\w-]+:/.test(text.trimStart())
  ) {
    const message =
      'This part is labelled as a script but holds cloud-config, so cloud-init tries to execute it and fails.';
    reportInFile('mime-type-mismatch', origin.line, message, relabel('text/cloud-config'));
    return false;
  }
  return true;
}

function checkCharset({ part, text, report }: Scope): void {
  const { origin, headers, content, type } = part;
  const isTakenForMail = origin.container === 'file' && !part.declaredType && isMangledAsMail(content);
  const isRaw =
    isTakenForMail ||
    (origin.container === 'mime' &&
      !/base64|quoted-printable/i.test(headers['content-transfer-encoding'] ?? ''));
  if (!(origin.inGzipPart || isRaw) || !type.startsWith('text/') || isAscii(content)) return;
  // In an archive the characters may have come from escapes, which are safe.
  if (origin.container === 'archive') return;
  // Latin-1 characters make the part undecodable, and the others turn into escapes.
  const fatal = text.search(/[\x80-\xff]/);
  const at = fatal >= 0 ? fatal : text.search(/[^\0-\x7f]/); // oxlint-disable-line no-control-regex
  const isComment = /^\s*#/.test(text.slice(text.lastIndexOf('\n', at) + 1, at));
  const character = String.fromCodePoint(text.codePointAt(at) ?? 0);
  const outcome = fatal >= 0 ? 'the whole part is dropped' : 'it silently becomes a `\\u` escape';
  const advice = origin.inGzipPart
    ? 'Compress the whole document instead of the part.'
    : isTakenForMail
      ? 'The file is read as MIME because `MIME-Version:` is in its first 4,096 bytes: move or split that text.'
      : 'Send the part with `Content-Transfer-Encoding: base64`, as `firstboot encode` does for separate files.';
  report(
    'mime-non-ascii',
    lineFinder(text)(at),
    `cloud-init mangles ${excerpt(character)} in ${origin.inGzipPart ? 'a gzip' : 'an unencoded'} MIME part: ${outcome}. ${advice}`,
    {
      severity: fatal < 0 && isComment ? 'warning' : 'error',
    },
  );
}

/** Scripts are saved under their file names in one folder, and run in the order of those names. */
export function checkScriptNames(scopes: Scope[]): void {
  const seen = new Map<string, Scope>();
  let previous = '';
  for (const scope of scopes) {
    if (!isScriptType(scope.type)) continue;
    const { part, index, type, reportInFile } = scope;
    const name = guestName(part, index)
      .replaceAll('/', '_')
      .replace(/[^\w.()-]/g, '');
    const earlier = seen.get(type + name);
    seen.set(type + name, scope);
    if (earlier) {
      const message = `An earlier script is also named ${excerpt(name)}. This one is saved over it, so the earlier one never runs.`;
      reportInFile('part-overwritten', part.origin.line, message);
    } else if (type === 'text/x-shellscript' && name < previous) {
      const message = `Scripts run in the order of their file names, so ${excerpt(name)} runs before ${excerpt(previous)}, although it comes after it here. Number the names if the order matters.`;
      reportInFile('script-order', part.origin.line, message);
    }
    if (type === 'text/x-shellscript') previous = name;
  }
}
