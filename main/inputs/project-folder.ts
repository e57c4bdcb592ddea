import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Project } from '../../app/contract/project.ts';
import { refused } from '../../app/errors.ts';
import {
  MANIFEST_VERSION,
  formatManifest,
  manifestSchema,
  requireExactNumbers,
} from '../../app/project/manifest.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import { requireParts, requireSize } from '../../app/userdata/limits.ts';
import { parseStored } from '../store/json-file.ts';
import { replaceFiles } from '../store/replace-file.ts';
import { isInside } from './inside.ts';
import { readLimited, requireUtf8 } from './read-file.ts';

/** Files are named as the manifest names them, relative to its folder. */
export async function readProject(manifestPath: string): Promise<Project> {
  // Strict, because a variable that lost a character would reach the guest that way.
  const text = requireUtf8(await readLimited(manifestPath), manifestPath, 'damaged-file');
  const manifest = parseStored(text, manifestPath, manifestSchema, MANIFEST_VERSION);
  requireExactNumbers(text, manifestPath, manifest.variables);
  requireParts(manifest.parts.length, manifestPath);

  let size = 0;
  const read = async (file: string): Promise<{ name: string; bytes: Uint8Array }> => {
    const bytes = await readLimited(await pathInProject(manifestPath, file));
    requireSize((size += bytes.length), `The project ${manifestPath}`);
    return { name: file, bytes };
  };
  const project: Project = {
    files: [],
    attachments: [],
    variables: manifest.variables,
    ...(manifest.secrets && { secrets: manifest.secrets }),
    checks: manifest.checks,
  };
  for (const { file, ...rest } of manifest.parts) project.files.push({ ...rest, ...(await read(file)) });
  for (const { file, ...rest } of manifest.attachments)
    project.attachments.push({ ...rest, ...(await read(file)) });
  return project;
}

/** Every file that saving the project writes, the manifest last so that it never names a file that is not there. */
export async function projectFiles(
  manifestPath: string,
  project: Project,
): Promise<{ path: string; bytes: Buffer }[]> {
  const files = new Map<string, Buffer>();
  const manifest = { name: resolve(manifestPath), bytes: Buffer.from(formatManifest(project)) };
  for (const { name, bytes } of [...project.files, ...project.attachments, manifest]) {
    const path = await pathInProject(manifestPath, name);
    if (files.get(path)?.equals(bytes) === false)
      throw refused('name-clash', `Two files of the project are both named ${name}. Rename one.`);
    files.set(path, asBuffer(bytes));
  }
  return [...files].map(([path, bytes]) => ({ path, bytes }));
}

export async function writeProject(manifestPath: string, project: Project): Promise<void> {
  await writeUsersFiles(await projectFiles(manifestPath, project));
}

/** On a full disk, none of them is changed. */
export async function writeUsersFiles(files: { path: string; bytes: Buffer }[]): Promise<void> {
  for (const { path } of files) await mkdir(dirname(path), { recursive: true });
  await replaceFiles(files);
}

/** Someone else's project must not be able to send the reader's own files to a server, by a path or by a link. */
async function pathInProject(manifestPath: string, file: string): Promise<string> {
  const folder = resolve(dirname(manifestPath));
  const path = resolve(folder, file);
  if (await isInside(folder, path)) return path;
  throw refused(
    'outside-project',
    `${manifestPath} names ${file}, which is outside the project's folder. Copy it in.`,
  );
}
