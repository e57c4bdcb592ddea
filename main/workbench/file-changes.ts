import { EventEmitter } from 'node:events';
import { stat } from 'node:fs/promises';
import type { Polled } from '../../app/contract/views.ts';
import { whenChanged } from './long-poll.ts';

/**
 * Gives the paths that are missing. They are looked at by name at intervals: a watch on a file is lost when an
 * editor saves by renaming, and gets no events on network and WSL drives.
 */
export async function whenFilesChange(
  paths: string[],
  tag: string | null,
  signal: AbortSignal,
): Promise<Polled<string[]>> {
  const polled = await whenChanged(() => Promise.all(paths.map(stampOf)), tag, new EventEmitter(), signal);
  return { tag: polled.tag, value: paths.filter((_path, index) => polled.value[index] === null) };
}

async function stampOf(path: string): Promise<number[] | null> {
  const found = await stat(path).catch(() => null);
  return found && [found.ino, found.size, found.mtimeMs, found.ctimeMs];
}
