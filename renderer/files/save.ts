import type { Location } from '../../app/contract/documents.ts';
import { api, info } from '../connection/api.ts';
import { currentProject, freeName, useDocument } from '../document/store.ts';
import { confirm } from '../ui/dialog.tsx';
import { toast } from '../ui/toasts.tsx';
import { pickPath } from './picker.tsx';

function needsProject(): boolean {
  const { parts, attachments } = useDocument.getState();
  return parts.length > 1 || attachments.length > 0 || parts.some(({ type, merge }) => type ?? merge);
}

export async function save(): Promise<void> {
  const { location } = useDocument.getState();
  await (location && (location.kind === 'project' || !needsProject()) ? saveTo(location, false) : saveAs());
}

export async function saveAs(): Promise<void> {
  const { parts, location } = useDocument.getState();
  if (needsProject() || location?.kind === 'project') return saveAsProject();
  const path = await pickPath('save', 'Save as', location?.path ?? parts[0]?.name);
  // The system's own dialog has already asked before replacing a file.
  if (path) await saveTo({ kind: 'file', path, hashes: {} }, info.hasNativeDialogs);
}

export async function saveAsProject(): Promise<void> {
  const path = await pickPath('folder', "Choose the project's folder");
  if (path) await saveTo({ kind: 'project', path, hashes: {} }, false);
}

async function saveTo(location: Location, overwrite: boolean): Promise<void> {
  const before = useDocument.getState();
  const project = currentProject();
  const saved = await api.files.save({ project, location, overwrite });
  if ('conflicts' in saved) {
    const text = `What is on disk is not what Firstboot last read or wrote:\n${saved.conflicts.join('\n')}`;
    if (await confirm('Replace it?', text, 'Replace')) await saveTo(location, true);
    return;
  }

  const { kind, path } = saved.location;
  useDocument.setState((now) => ({
    location: saved.location,
    isDirty: (['parts', 'attachments', 'variables', 'checks'] as const).some(
      (field) => now[field] !== before[field],
    ),
    parts: now.parts.map((part, index) =>
      kind === 'file' && index === 0 ? { ...part, name: freeName(path, []) } : part,
    ),
  }));
  const leftOut = kind === 'file' && project.checks.length + Object.keys(project.variables).length > 0;
  toast('good', `Saved ${path}.${leftOut ? ' Only a project keeps checks and variables.' : ''}`);
}
