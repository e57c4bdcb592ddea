import { info } from '../connection/api.ts';
import { confirm } from '../ui/dialog.tsx';
import { toast } from '../ui/toasts.tsx';
import { pickPath } from './picker.tsx';

/** `write` gives false if the file exists and may not be overwritten. The system's own dialog has asked about that. */
export async function saveAsFile(
  title: string,
  suggestion: string,
  write: (path: string, overwrite: boolean) => Promise<boolean>,
): Promise<boolean> {
  const path = await pickPath('save', title, suggestion);
  if (!path) return false;
  const isSaved =
    (await write(path, info.hasNativeDialogs)) ||
    ((await confirm('Replace it?', `${path} exists.`, 'Replace', { destroys: true })) &&
      (await write(path, true)));
  if (isSaved) toast('good', `Saved ${path}.`);
  return isSaved;
}
