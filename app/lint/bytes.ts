import { isUtf8 } from 'node:buffer';
import { startsWith } from '../userdata/bytes.ts';
import { isGzip, isRuinedGzip } from '../userdata/encodings.ts';
import { typeFromHeader } from '../userdata/formats.ts';
import type { Peeled } from '../userdata/layers.ts';
import { replaceMatch } from './edits.ts';
import type { Report } from './report.ts';
import type { Scope } from './scope.ts';
import { lineFinder } from './text.ts';

const BOM = [0xef, 0xbb, 0xbf];
const REMOVE_BOM = replaceMatch('Remove the byte order mark', /\ufeff/, '');

/** The layers around a whole file. False if nothing inside is worth reading. */
export function checkLayers({ layers, content }: Peeled, report: Report): boolean {
  const count = (kind: string): number => layers.filter((layer) => layer.kind === kind).length;
  if (count('utf-8-bom') > 0) {
    report(
      'byte-order-mark',
      1,
      'The file starts with a byte order mark, which hides its first line, so cloud-init ignores all of it. Firstboot removes the mark when it sends the file; other tools do not. Save it as UTF-8 without BOM.',
      { edit: REMOVE_BOM },
    );
  }
  if (count('utf-16') > 0) {
    report(
      'utf-16',
      null,
      'The file is UTF-16, as `>` in Windows PowerShell writes it, and cloud-init ignores it. Firstboot converts it when it sends the file; other tools do not. Save it as UTF-8 without BOM.',
    );
  }
  if (count('base64') > 0) {
    report(
      'already-base64',
      null,
      `The file is already base64${count('base64') > 1 ? `, ${count('base64')} times over` : ''}. A tool that encodes it again leaves the guest with base64 text, which most datasources ignore. Keep the plain text, which \`firstboot decode\` prints.`,
    );
  }
  if (count('gzip') > 1) {
    report(
      'double-gzip',
      null,
      'The file is compressed twice. cloud-init unpacks it once and ignores the result.',
    );
  }
  if (!isRuinedGzip(content)) return true;
  report(
    'gzip-ruined',
    null,
    'This is gzip that went through a UTF-8 string, which replaced some of its bytes for good. cloud-init ignores it. Start from the original, and pass compressed data as bytes or base64.',
  );
  return false;
}

/** False if the part's other rules would only repeat the fault. */
export function checkPartBytes({ part, text, type, report }: Scope): boolean {
  const { content, origin } = part;
  const isWholeFile = origin.container === 'file';
  if (text.trim() === '') {
    const message = `The ${isWholeFile ? 'file' : 'part'} is empty, so nothing is set up and cloud-init still reports success. A variable that rendered to nothing looks like this.`;
    report('empty-user-data', null, message, { severity: isWholeFile ? 'error' : 'warning' });
    return false;
  }
  if (!type.startsWith('text/')) return true;
  if (startsWith(content, BOM)) {
    // YAML skips the mark, so a part that is typed by its label survives it.
    if (type === 'text/cloud-config') return true;
    const message = 'The part starts with a byte order mark, which hides its first line, so it does not run.';
    report('byte-order-mark', 1, message, { edit: REMOVE_BOM });
    return false;
  }
  if (/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}|^\ufffd{2}(?:.\0|\0.)/s.test(text)) {
    report('utf-16', null, 'This is UTF-16, which cloud-init cannot read. Save it as UTF-8 without BOM.');
    return false;
  }
  if (!isWholeFile && isEncodedUserData(text.trim())) {
    const message =
      'The content of this part is still base64 when it reaches its handler, so it does nothing. Give it as plain text, or in MIME add `Content-Transfer-Encoding: base64`.';
    report('already-base64', null, message);
    return false;
  }
  if (!isUtf8(content)) {
    const line = lineFinder(text)(text.indexOf('\ufffd'));
    report(
      'not-utf-8',
      line,
      'This line is not UTF-8. cloud-init cannot decode it and does not use the content. Save the file as UTF-8.',
    );
    return typeFromHeader(content) !== null;
  }
  if (/^#![^\r\n]*\r[^\r\n]/.test(text)) {
    const message =
      'The lines end in a bare carriage return, so all of the script is one `#!` line and none of it runs. Save it with LF line ends.';
    report('script-crlf', 1, message);
    return false;
  }
  if (/^"?#(?:cloud-config|![\w/ -]{1,60})(?:\\r)?\\n[^\n]*$/.test(text.trim())) {
    const message =
      'Everything is on one line, with `\\n` where the line ends should be, so none of it runs. It was escaped as a JSON or shell string once too often.';
    report('escaped-newlines', 1, message);
    return false;
  }
  return true;
}

function isEncodedUserData(text: string): boolean {
  if (!/^[A-Za-z0-9+/\r\n]{8}/.test(text) || /[^A-Za-z0-9+/=\r\n]/.test(text)) return false;
  const inner = Buffer.from(text.slice(0, 64), 'base64');
  return isGzip(inner) || typeFromHeader(inner) !== null;
}
