import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { ifMissing } from '../store/json-file.ts';

export async function isInside(folder: string, path: string): Promise<boolean> {
  const way = relative(await realLocation(resolve(folder)), await realLocation(resolve(path)));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** With links resolved, as far as the path exists. */
async function realLocation(path: string): Promise<string> {
  const real = await realpath(path).catch(ifMissing(null));
  return real ?? (dirname(path) === path ? path : resolve(await realLocation(dirname(path)), basename(path)));
}
