import { child, isOn, itemsOf, lineInScalar, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap, YamlNode, YamlScalar } from '../cloud-config/yaml-nodes.ts';
import { decodeAsPython } from '../cloud-config/yaml-types.ts';
import { FirstbootError } from '../errors.ts';
import { toText } from '../userdata/bytes.ts';
import { gunzip, isGzip } from '../userdata/encodings.ts';
import { requireSize } from '../userdata/limits.ts';
import { replaceMatch, replaceWord } from './edits.ts';
import { RENDERED } from './jinja-render.ts';
import type { Report } from './report.ts';
import { placeName } from './scope.ts';
import type { Config, Scope } from './scope.ts';
import { readSilences } from './silence.ts';
import { excerpt } from './text.ts';

export interface WrittenFile {
  scope: Scope;
  entry: YamlMap;
  path: string;
  /** After decoding. Null if it is fetched on boot or cannot be decoded. */
  text: string | null;
  isEncoded: boolean;
  /** Null if only the guest can know. */
  mode: number | null;
  isDeferred: boolean;
  appends: boolean;
  /** Takes lines of the file's text. */
  report: Report;
}

const DEFAULT_MODE = 0o644;

/** Reads the entries of `write_files`, and reports what is wrong with each on its own. */
export function readWrittenFiles({ scope, root }: Config, unpacked: { bytes: number }): WrittenFile[] {
  const files: WrittenFile[] = [];
  const firstWrites = new Map<string, WrittenFile>();
  for (const entry of itemsOf(child(root, 'write_files'))) {
    if (entry.kind !== 'map') continue;
    const path = stringOf(child(entry, 'path')) ?? '';
    const node = child(entry, 'content');
    const content = node?.kind === 'scalar' ? node : undefined;
    const encoding = stringOf(child(entry, 'encoding'))?.trim().toLowerCase() ?? '';
    const isEncoded = /^(gz|b64|base64)/.test(encoding) || content?.type === 'binary';
    const text = content ? decode(scope, content, encoding) : null;
    requireSize((unpacked.bytes += text?.length ?? 0), 'The user-data, once unpacked,');
    const file: WrittenFile = {
      scope,
      entry,
      path,
      text,
      isEncoded,
      mode: readMode(scope, child(entry, 'permissions')),
      isDeferred: isOn(child(entry, 'defer')),
      appends: isOn(child(entry, 'append')),
      report: contentReport(scope, content, isEncoded ? (text ?? '') : null),
    };
    checkPath(file);
    if (
      /^(b64|base64)$/.test(encoding) &&
      content?.text.startsWith('H4sI') &&
      !/(gz|\.tar|\.bin)$/.test(path)
    ) {
      const message = `The content is compressed, and \`${encoding}\` leaves it so. To unpack it, use \`gz+b64\`.`;
      scope.report('content-encoding', content.line, message, { severity: 'warning' });
    }
    if (content && !isEncoded) checkPlainContent(file, content);

    const earlier = firstWrites.get(path);
    if (
      earlier &&
      path !== '' &&
      !file.appends &&
      earlier.isDeferred === file.isDeferred &&
      !path.includes(RENDERED)
    ) {
      const message = `${excerpt(path)} is already written on ${placeName(scope, earlier.entry.line)}, and this entry replaces it. Add \`append: true\` to keep both.`;
      scope.report('file-overwritten', entry.line, message);
    }
    firstWrites.set(path, earlier ?? file);
    files.push(file);
  }
  return files;
}

function contentReport(scope: Scope, content: YamlScalar | undefined, decoded: string | null): Report {
  const isEncoded = decoded !== null;
  const isSilenced = readSilences(decoded ?? '');
  return (rule, line, message, details) => {
    if (!content || isSilenced(rule, line)) return;
    if (!isEncoded && content.style === 'literal') {
      scope.report(rule, lineInScalar(content, line ?? 1), message, details);
    } else {
      const place = isEncoded && line !== null ? ` (Line ${line} of the decoded content.)` : '';
      scope.report(rule, content.line, message + place, { severity: details?.severity });
    }
  };
}

function decode(scope: Scope, content: YamlScalar, encoding: string): string | null {
  const fail = (why: string): null => {
    scope.report(
      'content-encoding',
      content.line,
      `${why}, so this file and the ones after it are not written.`,
    );
    return null;
  };
  let data = content.value instanceof Uint8Array ? content.value : content.text;
  if (/^((gz|gzip)\+)?(b64|base64)$/.test(encoding)) {
    const text = typeof data === 'string' ? data : toText(data);
    // A placeholder has a rule of its own.
    if (text.includes(RENDERED) || /^\s*(\$\{|\{\{)/.test(text)) return null;
    if (/[^\w\s+/=-]/.test(text)) {
      const message = `The content is not base64, although \`encoding\` says so. The file gets garbage, or writing it fails.`;
      // Only a warning for an ellipsis, because samples shorten their content and Python skips the dots.
      const isShortened = /^[A-Za-z0-9+/]+\.{3}$/.test(text);
      scope.report('content-encoding', content.line, message, {
        severity: isShortened ? 'warning' : 'error',
      });
      return null;
    }
    const decoded = decodeAsPython(text);
    if (!decoded) {
      return fail(
        'The content is not complete base64: it is cut short, lacks its `=` padding or is plain text',
      );
    }
    data = decoded;
  }
  if (/^(gz|gzip)(\+(b64|base64))?$/.test(encoding)) {
    if (typeof data === 'string')
      return fail('The content is text, not gzip bytes (for base64 of gzip, use `gz+b64`)');
    try {
      data = gunzip(data, `A file in ${scope.part.origin.file}`);
    } catch (error) {
      if (!(error instanceof FirstbootError) || error.code !== 'gzip-damaged') throw error;
      return fail('The content is not intact gzip, although `encoding` says so');
    }
  }
  if (typeof data === 'string') return data;
  return isGzip(data) ? null : toText(data);
}

function readMode(scope: Scope, node: YamlNode | undefined): number | null {
  if (!node) return DEFAULT_MODE;
  if (node.kind !== 'scalar' || node.type === 'null') {
    const message = "`permissions` must be text such as '0644'. cloud-init warns, and uses 0644.";
    scope.report('wrong-type', node.line, message);
    return DEFAULT_MODE;
  }
  const { text, value, line } = node;
  if (typeof value === 'number') {
    const quoted = `'${text.padStart(4, '0')}'`;
    const edit = /^[0-7]{3,5}$/.test(text) ? replaceWord(`Change to ${quoted}`, text, quoted) : undefined;
    // 420 and 493 are what tools that write YAML make of 0644 and 0755.
    const isMeant =
      text.startsWith('0') ||
      [256, 288, 292, 320, 360, 365, 384, 416, 420, 432, 436, 448, 488, 493].includes(value);
    const octal = Math.trunc(value).toString(8);
    if (isMeant) {
      const message = `This gives mode ${octal}, but cloud-init wants text here and ends degraded. Write '${octal.padStart(4, '0')}'.`;
      const fixed = `'${octal.padStart(4, '0')}'`;
      scope.report('value-changes-type', line, message, {
        edit: replaceWord(`Change to ${fixed}`, text, fixed),
      });
      return value;
    }
    const message = `Unquoted ${text} is a decimal number, so the file gets mode ${octal}. Write the mode in quotes, as in ${edit ? quoted : "'0644'"}.`;
    scope.report('permissions-decimal', line, message, { edit });
    return null;
  }
  if (/^\s*(0o)?[0-7]{1,6}\s*$/i.test(text)) return Number.parseInt(text.replace(/0o/i, ''), 8);
  if (!text.includes(RENDERED) && !/^[“‘$]/.test(text)) {
    scope.report(
      'permissions-invalid',
      line,
      `${excerpt(text)} is not an octal mode such as '0644', so the file does not get it.`,
    );
  }
  return null;
}

function checkPath({ scope, entry, path }: WrittenFile): void {
  const line = child(entry, 'path')?.line ?? entry.line;
  if (/^(~|\$HOME\b)/.test(path)) {
    const message = `Nothing expands the start of ${excerpt(path)}, so the file lands in a folder of that very name under /. Give the full path.`;
    scope.report('path-invalid', line, message, { severity: 'error' });
  } else if (path.endsWith('/')) {
    scope.report(
      'path-invalid',
      line,
      `${excerpt(path)} names a folder, but \`write_files\` writes a file there, or fails if the folder exists.`,
    );
  } else if (/^[\w.]/.test(path) && !path.startsWith(RENDERED)) {
    scope.report('path-invalid', line, `${excerpt(path)} is relative, so the file lands under /.`, {
      severity: 'info',
    });
  }
}

function checkPlainContent({ scope, path }: WrittenFile, { style, text, line, lastLine }: YamlScalar): void {
  if (/^(IyEv|H4sI)[A-Za-z0-9+/=\s]{8,}$/.test(text.slice(0, 4096)) && !/\.(b64|base64)$/.test(path)) {
    const encoding = text.startsWith('H4sI') ? 'gz+b64' : 'b64';
    const message = `The content is base64, but without \`encoding: ${encoding}\` it is written as it stands.`;
    scope.report('content-encoding', line, message, { severity: 'warning' });
  }
  const isMultiline = style !== 'literal' && lastLine > line + (style === 'folded' ? 1 : 0);
  const isJoined = /^(#! ?\/\S*(?:env \w+|sh)(?: -\w+)?|\[[A-Z]\w+\]|-----BEGIN [A-Z ]+-----) [^-\s]/.test(
    text,
  );
  if (isMultiline && isJoined) {
    scope.report(
      'lines-joined',
      line,
      `YAML joins the lines of this content into one, so ${excerpt(path)} does not work. Use a \`|\` block.`,
      {
        edit: style === 'folded' ? replaceMatch('Keep the lines with |', />(?=[+-]?\s*$)/, '|') : undefined,
      },
    );
  }
}
