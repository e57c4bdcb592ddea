import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';

const OURS = /^(?:package\.json$|LICENSE$|dist\/|node_modules\/@napi-rs\/keyring)/;
const FOR_DEVELOPERS = /\.(?:test|spec|bench)\b|\.(?:map|tsx?)$|\/\./;

/** At any depth, relative to the folder. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
}

/** What a package has no reason to hold: sources, tests, maps, stamps and other modules. */
export function strangersAmong(files: string[]): string[] {
  return files.filter((name) => !OURS.test(name) || (name.startsWith('dist/') && FOR_DEVELOPERS.test(name)));
}
