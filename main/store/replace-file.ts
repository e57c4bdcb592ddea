import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { cannot } from './system-errors.ts';

type Content = string | Uint8Array | AsyncIterable<Uint8Array>;

export interface NewFile {
  path: string;
  bytes: Content;
  /** Without it, a file that is replaced keeps its own. */
  mode?: number;
}

// The library names a temporary file after its target, with a number added.
const TEMPORARY = /\.\d+$/;

/** A crash or a full disk leaves the old content or the new, never a part. */
export function replaceFile(path: string, bytes: Content, options: { mode?: number } = {}): Promise<void> {
  return replaceFiles([{ path, bytes, ...options }]);
}

/** All are on disk before the first takes its place, which they do in order. So a full disk changes none of them. */
export async function replaceFiles(files: readonly NewFile[]): Promise<void> {
  const last = files.at(-1);
  if (!last) return;
  const { path, bytes, ...options } = last;
  // The library's own write is a single call, whose count it ignores: on a disk that fills up, it would put the
  // start of the content in the place of the whole file, and report success.
  const fill = async (temporary: string): Promise<void> => {
    await writeFile(temporary, bytes);
    await replaceFiles(files.slice(0, -1));
  };
  // A device or a pipe, such as /dev/null, is written to. A rename would put a file in its place.
  const found = await stat(path).catch(() => null);
  const writing =
    found && !found.isFile() && !found.isDirectory()
      ? fill(path)
      : // oxlint-disable-next-line typescript/no-misused-promises -- It is awaited, which the library's types leave out.
        writeFileAtomic(path, '', { ...options, tmpfileCreated: fill });
  await writing.catch((error: unknown) => {
    throw cannot('write', path, error);
  });
}

/** Removes what killed writes have left in a folder of ours: those of one file, or any that are older than a time. */
export async function removeLeftovers(folder: string, { prefix = '', before = Infinity }): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!name.startsWith(prefix) || !TEMPORARY.test(name)) continue;
    const path = join(folder, name);
    const found = await stat(path).catch(() => null);
    if (found?.isFile() && found.mtimeMs < before) await rm(path, { force: true });
  }
}
