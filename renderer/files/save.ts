import type { Location } from '../../app/contract/documents.ts';
import { api, info } from '../connection/api.ts';
import { baseName, currentProject, useDocument } from '../document/store.ts';
import { confirm } from '../ui/dialog.tsx';
import { toast } from '../ui/toasts.tsx';
import { pickPath } from './picker.tsx';

function needsProject(): boolean {
  const { parts, attachments } = useDocument.getState();
  return parts.length > 1 || attachments.length > 0 || parts.some(({ type, merge }) => type ?? merge);
}

/** Each of these is false if the user backs out. */
export async function save(): Promise<boolean> {
  const { location } = useDocument.getState();
  return location && (location.kind === 'project' || !needsProject()) ? saveTo(location, false) : saveAs();
}

export async function saveAs(): Promise<boolean> {
  const { parts, location } = useDocument.getState();
  if (needsProject() || location?.kind === 'project') return saveAsProject();
  const path = await pickPath('save', 'Save as', location?.path ?? parts[0]?.name);
  // The system's own dialog has already asked before replacing a file.
  return path ? saveTo({ kind: 'file', path, hashes: {} }, info.hasNativeDialogs) : false;
}

export async function saveAsProject(): Promise<boolean> {
  const path = await pickPath('folder', "Choose the project's folder");
  return path ? saveTo({ kind: 'project', path, hashes: {} }, false) : false;
}

async function saveTo(location: Location, overwrite: boolean): Promise<boolean> {
  useDocument.setState({ isSaving: true });
  const conflicts = await write(location, overwrite).finally(() => useDocument.setState({ isSaving: false }));
  if (conflicts.length === 0) return true;
  const text = `What is on disk is not what Firstboot last read or wrote:\n${conflicts.join('\n')}`;
  return (await confirm('Replace it?', text, 'Replace', { destroys: true })) && saveTo(location, true);
}

/** Gives the files that are in the way. */
async function write(location: Location, overwrite: boolean): Promise<string[]> {
  const before = useDocument.getState();
  const project = currentProject();
  const saved = await api.files.save({ project, location, overwrite });
  if ('conflicts' in saved) return saved.conflicts;

  const { kind, path } = saved.location;
  useDocument.setState((now) => ({
    location: saved.location,
    isOnlyCopy: false,
    isDirty: (['parts', 'attachments', 'variables', 'checks'] as const).some(
      (field) => now[field] !== before[field],
    ),
    parts: now.parts.map((part, index) =>
      kind === 'file' && index === 0 ? { ...part, name: baseName(path) } : part,
    ),
  }));
  const leftOut = kind === 'file' && project.checks.length + Object.keys(project.variables).length > 0;
  toast('good', `Saved ${path}.${leftOut ? ' Only a project keeps checks and variables.' : ''}`);
  return [];
}
