import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';

// Nothing can be read or written by such a path, and the attempt says why.
const LEADS_NOWHERE = new Set(['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP']);

export async function isInside(folder: string, path: string): Promise<boolean> {
  const way = relative(await realLocation(resolve(folder)), await realLocation(resolve(path)));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** With links resolved, as far as the path exists. */
async function realLocation(path: string): Promise<string> {
  const real = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (!LEADS_NOWHERE.has(error.code ?? '')) throw error;
    return null;
  });
  return real ?? (dirname(path) === path ? path : resolve(await realLocation(dirname(path)), basename(path)));
}
