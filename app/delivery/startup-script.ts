import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { refused } from '../errors.ts';
import type { Attachment } from '../project/attachments.ts';
import { asBuffer, toBytes, toText } from '../userdata/bytes.ts';
import { quote } from '../userdata/quote.ts';
import type { SourceFile } from '../userdata/source.ts';
import type { UserData } from './assemble.ts';
import type { CarrierId } from './carriers.ts';

/** Only Google has a field for it. Elsewhere, and so in a rehearsal in the sandbox, cloud-init runs it. */
export function splitStartupScript(
  userData: UserData,
  provider: CarrierId,
): { rest: UserData; script: SourceFile | null } {
  const isScript = ({ type }: SourceFile): boolean => type === STARTUP_SCRIPT_TYPE;
  const [script, another] = userData.files.filter(isScript);
  if (provider !== 'google' || !script) {
    const files = userData.files.map((file) =>
      isScript(file) ? { ...file, type: 'text/x-shellscript' } : file,
    );
    return { rest: { ...userData, files }, script: null };
  }
  if (another)
    throw refused(
      'startup-script',
      `An instance has one startup script, and both ${script.name} and ${another.name} are marked as it.`,
    );
  const files = userData.files.filter((file) => file !== script);
  return { rest: { ...userData, files }, script };
}

/**
 * The script is not ordered after cloud-init, so it cannot count on `write_files` and writes the files itself.
 * They come right after the `#!` line, and causes still name the lines of the user's own file.
 */
export function withAttachments(script: SourceFile, attachments: readonly Attachment[]): SourceFile {
  const lines = toText(script.bytes).split('\n');
  const start = lines[0]?.startsWith('#!') ? 1 : 0;
  if (start === 1 && !/\b(?:ba|da|a|k|z)?sh(?:\s|$)/.test(lines[0] ?? ''))
    throw refused(
      'startup-script',
      `Attached files travel inside the startup script, so ${script.name} must be a shell script.`,
    );
  const writes = attachments.map(({ path, mode, bytes }) => {
    const file = quote(path);
    return `install -D -m ${mode} /dev/null ${file} && base64 -d >${file} <<'FIRSTBOOT_END' || exit 1\n${asBuffer(bytes).toString('base64')}\nFIRSTBOOT_END`;
  });
  const added = writes.join('\n').split('\n');
  const lineMap = script.lineMap ?? lines.map((_, index) => index + 1);
  return {
    ...script,
    bytes: toBytes(lines.toSpliced(start, 0, ...added).join('\n')),
    lineMap: lineMap.toSpliced(start, 0, ...added.map(() => 1)),
  };
}
