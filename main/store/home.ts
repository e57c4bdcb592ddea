import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { FirstbootError } from '../../app/errors.ts';

/** Where everything is stored. `docs/formats.md` describes each file. */
export interface Home {
  root: string;
  ledger: string;
  keys: string;
  runs: string;
  draft: string;
  accounts: string;
  presets: string;
  catalogs: string;
}

export const PRIVATE_FILE = { mode: 0o600 };
export const PRIVATE_FOLDER = { mode: 0o700, recursive: true };

export function findHome(
  root: string = process.env['FIRSTBOOT_HOME'] || envPaths('firstboot', { suffix: '' }).data,
): Home {
  const inRoot = (name: string): string => join(resolve(root), name);
  return {
    root: resolve(root),
    ledger: inRoot('ledger'),
    keys: inRoot('keys'),
    runs: inRoot('runs'),
    draft: inRoot('draft.json'),
    accounts: inRoot('accounts.json'),
    presets: inRoot('presets.json'),
    catalogs: inRoot('catalogs'),
  };
}

/** Ids become file names, so one that could leave its folder is no id. */
export function fileOfRun(folder: string, id: string, extension: string): string {
  if (!/^[\w-]+$/.test(id)) throw unknownRun(id);
  return join(folder, id + extension);
}

export function unknownRun(id: string): FirstbootError {
  return new FirstbootError(
    'usage',
    'unknown-run',
    `There is no run "${id}". "firstboot list --all" shows them.`,
  );
}
