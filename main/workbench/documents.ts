import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PEEKED_BYTES } from '../../app/contract/documents.ts';
import type { Location, NamedBytes, Opened, Saved } from '../../app/contract/documents.ts';
import type { Project } from '../../app/contract/project.ts';
import { FirstbootError, refused } from '../../app/errors.ts';
import { AddressNeeded } from '../../app/project/terraform.ts';
import { asBuffer, sha256 } from '../../app/userdata/bytes.ts';
import { MAX_BYTES, requireSize } from '../../app/userdata/limits.ts';
import { isInside } from '../inputs/inside.ts';
import { projectFiles, readProject, writeUsersFiles } from '../inputs/project-folder.ts';
import { readLimited } from '../inputs/read-file.ts';
import { MANIFEST_NAME, fromTerraformOrItself, manifestOf } from '../inputs/read-input.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { resolvePath } from './folders.ts';

// Logs and Terraform plans are larger than any user-data.
const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** The data folder holds launch keys, which must never reach the window, and the ledger, which it must not spoil. */
export async function usersPath(home: Home, typed: string): Promise<string> {
  const path = resolvePath(typed);
  if (!(await isInside(home.root, path))) return path;
  throw refused('private-folder', `${path} is in Firstboot's own data folder. Choose another place.`);
}

export async function readUsersFile(home: Home, typed: string, mayBeLarge: boolean): Promise<NamedBytes> {
  const path = await usersPath(home, typed);
  return { name: basename(path), bytes: await readLimited(path, mayBeLarge ? MAX_FILE_BYTES : MAX_BYTES) };
}

/** Null if there is no such file or project. */
export async function peek(home: Home, typed: string): Promise<string | null> {
  const path = await usersPath(home, typed);
  const file = manifestOf(path) ?? path;
  const found = await stat(file).catch(ifMissing(null));
  if (!found) return null;
  // Reading a pipe might never end.
  if (!found.isFile()) throw refused('unreadable-file', `Cannot read ${file}: it is not a regular file.`);
  return text(createReadStream(file, { end: PEEKED_BYTES - 1 }));
}

export async function openPath(home: Home, typed: string, address: string | undefined): Promise<Opened> {
  const path = await usersPath(home, typed);
  const manifest = manifestOf(path);
  if (manifest) {
    // Read first, so that a change in between is noticed. Saving would format it anew, so its own bytes count.
    const asFound = { path: manifest, bytes: await readLimited(manifest) };
    const project = await readProject(manifest);
    const files = await projectFiles(manifest, project);
    for (const file of files) await usersPath(home, file.path);
    return { project, location: locate('project', dirname(manifest), [...files, asFound]) };
  }
  const file = await readUsersFile(home, path, true);
  const opened = openBytes(file, address);
  const isTheFileItself = 'project' in opened && opened.project.files[0]?.name === file.name;
  return isTheFileItself
    ? { ...opened, location: locate('file', path, [{ path, bytes: file.bytes }]) }
    : opened;
}

export function openBytes({ name, bytes }: NamedBytes, address: string | undefined): Opened {
  try {
    const file = fromTerraformOrItself(name, bytes, address);
    requireSize(file.bytes.length, name);
    return { project: { files: [file], attachments: [], variables: {}, checks: [] }, location: null };
  } catch (error) {
    if (error instanceof AddressNeeded && error.addresses.length > 0) return { addresses: error.addresses };
    throw error;
  }
}

export async function saveDocument(
  home: Home,
  project: Project,
  location: Location,
  overwrite: boolean,
): Promise<Saved> {
  const target = resolvePath(location.path);
  const files =
    location.kind === 'project'
      ? await projectFiles(join(target, MANIFEST_NAME), project)
      : [{ path: target, bytes: asBuffer(onlyFile(project)) }];

  const conflicts: string[] = [];
  for (const { path, bytes } of files) {
    const onDisk = await hashOf(await usersPath(home, path));
    if (onDisk !== null && onDisk !== location.hashes[path] && onDisk !== sha256(bytes)) conflicts.push(path);
  }
  if (conflicts.length > 0 && !overwrite) return { conflicts };

  await writeUsersFiles(files);
  return { location: locate(location.kind, target, files) };
}

function onlyFile({ files: [file, ...others] }: Project): Uint8Array {
  if (file && others.length === 0) return file.bytes;
  throw new FirstbootError('usage', 'needs-project', 'Several parts are saved as a project.');
}

async function hashOf(path: string): Promise<string | null> {
  return readFile(path).then(sha256, ifMissing(null));
}

function locate(
  kind: Location['kind'],
  path: string,
  files: { path: string; bytes: Uint8Array }[],
): Location {
  return { kind, path, hashes: Object.fromEntries(files.map((file) => [file.path, sha256(file.bytes)])) };
}
