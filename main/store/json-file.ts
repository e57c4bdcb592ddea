import { mkdir, readFile, readdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { FirstbootError, messageOf, refused } from '../../app/errors.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from './home.ts';
import { LOCK_STALE_MS, waitForLock } from './lock.ts';
import { replaceFile } from './replace-file.ts';
import { cannot } from './system-errors.ts';

/** Turns "no such file" into `fallback`, and lets every other error through. */
export function ifMissing<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return fallback;
    throw error;
  };
}

/** Parses one stored document, telling a damaged one from one that a later release wrote. */
export function parseStored<Output>(
  text: string,
  path: string,
  schema: z.ZodType<Output>,
  version: number,
): Output {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refused('damaged-file', `${path} is damaged: ${messageOf(error)}`);
  }
  const stored = (value as { version?: unknown } | null)?.version;
  if (typeof stored === 'number' && stored > version) {
    throw refused(
      'newer-format',
      `${path} was written by a newer Firstboot (format ${stored}). Upgrade to open it.`,
    );
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw refused('damaged-file', `${path} is damaged:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** Null if there is no such file. */
export function readStoredBytes(path: string): Promise<Buffer | null> {
  return readFile(path)
    .catch(ifMissing(null))
    .catch((error: unknown) => {
      throw unreadable(path, error);
    });
}

export async function readStored<Output>(
  path: string,
  schema: z.ZodType<Output>,
  version: number,
): Promise<Output | null> {
  const bytes = await readStoredBytes(path);
  // TextDecoder drops the byte order mark that an editor may have added.
  return bytes && parseStored(new TextDecoder().decode(bytes), path, schema, version);
}

export function unreadable(path: string, error: unknown): unknown {
  return (error as NodeJS.ErrnoException).code === 'EISDIR'
    ? refused('damaged-file', `${path} is damaged: it is a folder.`)
    : cannot('read', path, error);
}

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, PRIVATE_FOLDER).catch(async (error: unknown) => {
    // A recursive mkdir reports most failures as "no such file", and a plain one gives the reason.
    throw cannot('write', path, await whyNotMade(path, error));
  });
}

async function whyNotMade(path: string, error: unknown): Promise<unknown> {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || dirname(path) === path) return error;
  return mkdir(path, PRIVATE_FOLDER.mode).then(
    () => error,
    (reason: NodeJS.ErrnoException) => whyNotMade(dirname(path), reason),
  );
}

/** A crash leaves the old content or the new, never a mixture. */
export async function writePrivate(path: string, content: string): Promise<void> {
  await makePrivateFolder(dirname(path));
  await replaceFile(path, content, PRIVATE_FILE);
}

/** For a file that the window and the CLI both change. `change` must read it afresh. */
export async function updateStored(path: string, change: () => Promise<object>): Promise<void> {
  await makePrivateFolder(dirname(path));
  const patience = AbortSignal.timeout(3 * LOCK_STALE_MS);
  const release = await waitForLock(path, patience).catch((error: unknown) => {
    if (!patience.aborted) throw error;
    throw new FirstbootError(
      'provider',
      'file-in-use',
      `Another Firstboot process is changing ${path}. Try again.`,
    );
  });
  try {
    await writePrivate(path, JSON.stringify(await change(), null, 2));
  } finally {
    await release();
  }
}

export async function idsIn(folder: string, extension: string): Promise<string[]> {
  const names = await readdir(folder).catch(ifMissing([]));
  return names.filter((name) => name.endsWith(extension)).map((name) => name.slice(0, -extension.length));
}
