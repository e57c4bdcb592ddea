import type { Verdict } from './verdicts.ts';

export const EXPORT_FORMATS = ['html', 'markdown', 'recording'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const SECRET_LABELS = {
  variable: 'Secret variables',
  'private-key': 'Private keys',
  password: 'Passwords',
  token: 'Tokens',
  address: 'Public addresses',
  encoded: 'Encoded data that holds a secret or cannot be read',
  checksum: 'Checksums of user-data that holds a secret',
} as const;
export type SecretKind = keyof typeof SECRET_LABELS;

/** What an export leaves out. It never holds the secret itself. */
export interface Hidden {
  kind: SecretKind;
  count: number;
  places: string[];
  /** The first few lines, as they read once masked. */
  samples: string[];
}

/** A variable with such a name is secret without being marked. */
export function hasSecretName(name: string): boolean {
  return /pass(?:word|wd|phrase)|secret|token|(?:api|private|auth|access)[_-]?key/i.test(name);
}

export interface ComparedRun {
  name: string;
  verdict: Verdict | null;
  durationMs: number | null;
  causes: string[];
}

export interface Comparison {
  runs: [ComparedRun, ComparedRun];
  /** Only the files that differ. A line starts with `+`, `-`, a space, or `@` where lines are left out. */
  files: { name: string; lines: string[] }[];
  /** The largest change first. Null where a run did not finish the module. */
  modules: { name: string; times: [number | null, number | null] }[];
}
