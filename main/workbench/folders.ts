import { readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import type { FolderListing } from '../../app/contract/views.ts';
import { expandHome } from '../ssh/user-config.ts';

const MAX_ENTRIES = 2000;

export function resolvePath(path: string): string {
  return resolve(expandHome(path));
}

/** The folder at `path`, or else the nearest one that holds it. */
export async function listFolder(path: string): Promise<FolderListing> {
  let folder = resolvePath(path);
  while (!(await isFolder(folder)) && dirname(folder) !== folder) folder = dirname(folder);

  const names = (await readdir(folder)).toSorted((left, right) => left.localeCompare(right));
  const entries = await Promise.all(
    names.slice(0, MAX_ENTRIES).map(async (name) => {
      const entry = join(folder, name);
      return { name, path: entry, isFolder: await isFolder(entry) };
    }),
  );
  return {
    path: folder,
    parent: dirname(folder) === folder ? null : dirname(folder),
    separator: sep,
    entries: entries.toSorted((left, right) => Number(right.isFolder) - Number(left.isFolder)),
  };
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}
