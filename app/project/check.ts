import type { UserData } from '../delivery/assemble.ts';
import type { CarrierId } from '../delivery/carriers.ts';
import type { Finding } from '../lint/finding.ts';
import { lint } from '../lint/lint.ts';
import type { TargetId } from '../lint/targets.ts';
import { toText } from '../userdata/bytes.ts';
import { inSavedFile } from '../userdata/source.ts';
import type { SourceFile } from '../userdata/source.ts';
import { attachmentsPart, inAttachment } from './attachments.ts';
import { describeUnfilled, fillVariables } from './variables.ts';
import type { Unfilled } from './variables.ts';

/** Lints the files as they are saved, with their variables filled in and their attachments written. */
export async function checkUserData(
  userData: UserData,
  target: TargetId | undefined,
  provider?: CarrierId,
): Promise<Finding[]> {
  const filled = userData.files.map((file) => fillVariables(file, userData.variables ?? {}));
  const files = filled.map(({ file }) => file);
  const unfilled = filled.flatMap((result) => result.unfilled).map(toFinding);
  const isAboutAGap = ({ file, line }: Finding): boolean =>
    unfilled.some((gap) => gap.file === file && gap.line === line);
  const { attachments = [] } = userData;
  const attached = attachments.length > 0 ? [attachmentsPart(attachments)] : [];
  const findings = (await lint([...files, ...attached], { target, provider }))
    .map((finding) => inSaved(finding, files, userData.files))
    .map((finding) => inAttachment(finding, attachments))
    .filter((finding) => !isAboutAGap(finding));
  return [...unfilled, ...findings];
}

function toFinding(unfilled: Unfilled): Finding {
  const { file, line } = unfilled;
  return { file, line, severity: 'error', rule: 'variable-not-set', message: describeUnfilled(unfilled) };
}

/** A fix to a line that held a variable would write its value into the file, so it is not offered. */
function inSaved({ fix, ...finding }: Finding, filled: SourceFile[], saved: SourceFile[]): Finding {
  const moved = inSavedFile(finding, filled);
  const index = filled.findIndex(({ name }) => name === finding.file);
  const savedFile = saved[index];
  if (!fix || !savedFile) return moved;
  if (savedFile === filled[index]) return { ...moved, fix };

  const { line } = inSavedFile({ file: finding.file, line: fix.line }, filled);
  const lines = toText(savedFile.bytes).split(/\r?\n/);
  const stillApplies = fix.before.every((text, offset) => lines[line - 1 + offset] === text);
  return stillApplies ? { ...moved, fix: { ...fix, line } } : moved;
}

/** What a provider cannot carry. Empty user-data is left out, because lint reports it in its own words. */
export function refusalAsFindings(
  refusal: { code: string; message: string } | null,
  file: string,
): Finding[] {
  if (!refusal || refusal.code === 'empty-user-data') return [];
  return [{ file, line: null, severity: 'error', rule: refusal.code, message: refusal.message }];
}
