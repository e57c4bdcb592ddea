import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { refused } from '../errors.ts';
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
  if (files.length === 0 && userData.attachments?.length)
    throw refused(
      'startup-script',
      'Attached files are written by cloud-init, so they need user-data beside the startup script.',
    );
  return { rest: { ...userData, files }, script };
}
