// Reading what the providers' own tools have stored.
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { z } from 'zod';
import { refused } from '../../app/errors.ts';
import { ifMissing } from '../store/json-file.ts';
import type { Credentials, FoundAccount } from './cloud.ts';

/** Where programs written in Go keep their settings. */
export function configFolder(): string {
  if (process.platform === 'win32') return process.env['APPDATA'] ?? homedir();
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  return process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config');
}

/** YAML or JSON. Null if there is no such file. */
export async function readSettings<Output>(path: string, schema: z.ZodType<Output>): Promise<Output | null> {
  const text = await readFile(path, 'utf8').catch(ifMissing(null));
  if (text === null) return null;
  try {
    return schema.parse(parse(text, { schema: 'core', logLevel: 'error' }) ?? {});
  } catch {
    // The parser's own message would quote the file, secrets and all.
    throw refused('damaged-file', `${path} is not in the form that its tool writes.`);
  }
}

/** The account called `env`, if the variable is set. */
export function fromVariable(variable: string, field: string, more: Credentials = {}): FoundAccount[] {
  const value = process.env[variable]?.trim();
  return value ? [{ name: 'env', origin: variable, credentials: { [field]: value, ...more } }] : [];
}
