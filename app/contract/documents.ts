import { z } from 'zod';
import type { Decoded } from '../userdata/decode.ts';
import { DEFAULT_CHECK_RETRY_SECONDS, DEFAULT_TIMEOUT_SECONDS, FAULTS, GZIP_MODES } from './launch-terms.ts';
import { bytesSchema, fileSchema, variablesSchema } from './project.ts';
import type { Project } from './project.ts';

/** Enough of a file's start to tell what it is. */
export const PEEKED_BYTES = 200;

export const pathSchema = z.string().min(1).max(4096);
export const namedBytesSchema = z.object({ name: z.string().min(1), bytes: bytesSchema });
export type NamedBytes = z.output<typeof namedBytesSchema>;

/** Where a document is saved. A project's path is that of its folder. */
export const locationSchema = z.object({
  kind: z.enum(['file', 'project']),
  path: pathSchema,
  /** The SHA-256 of each file as it was last read or written, to notice a change by another program. */
  hashes: z.record(z.string(), z.string()).default({}),
});
export type Location = z.output<typeof locationSchema>;

export interface Document {
  project: Project;
  location: Location | null;
}

/** Terraform's output may hold several user-data, and then one must be chosen. */
export type Opened = Document | { addresses: string[] };
export type Saved = { location: Location } | { conflicts: string[] };

/** The choices beside the Launch button. */
export const settingsSchema = z.object({
  provider: z.string().default('sandbox'),
  /** The preset that was last chosen, for each cloud. */
  presets: z.record(z.string(), z.string()).default({}),
  /** The sandbox's. */
  image: z.string().default(''),
  /** Empty for any image. In the sandbox, the image decides. */
  target: z.string().default(''),
  gzip: z.enum(GZIP_MODES).default('auto'),
  verbatim: z.boolean().default(false),
  trace: z.boolean().default(false),
  offline: z.boolean().default(false),
  fault: z.enum(FAULTS).optional(),
  user: z.string().default(''),
  checkUser: z.string().default(''),
  checkRetrySeconds: z.number().default(DEFAULT_CHECK_RETRY_SECONDS),
  timeoutSeconds: z.number().default(DEFAULT_TIMEOUT_SECONDS),
});
export type Settings = z.output<typeof settingsSchema>;

/** Looser than a project, because half-typed values must survive a crash too. */
export const draftSchema = z.object({
  project: z.object({
    files: z.array(fileSchema).min(1),
    attachments: z.array(namedBytesSchema.extend({ path: z.string(), mode: z.string() })),
    variables: variablesSchema,
    secrets: z.array(z.string()).optional(),
    checks: z.array(z.string()),
  }),
  location: locationSchema.nullable(),
  isDirty: z.boolean(),
  settings: settingsSchema,
});
export type Draft = z.output<typeof draftSchema>;

export interface DecodedView extends Pick<Decoded, 'layers' | 'problems'> {
  files: Project['files'];
}

export const pickSchema = z.object({
  mode: z.enum(['open', 'save', 'folder']),
  title: z.string(),
  /** A file name or a path to start from. */
  suggestion: z.string().default(''),
});
export type PickRequest = z.output<typeof pickSchema>;
