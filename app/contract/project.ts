import { z } from 'zod';

export const bytesSchema = z.custom<Uint8Array>((value) => value instanceof Uint8Array, 'expected bytes');
export const partTypeSchema = z
  .string()
  .regex(/^[\w.+-]+\/[\w.+-]+$/, 'is not a MIME type such as text/cloud-config');
export const guestPathSchema = z
  .string()
  .regex(/^\/[^\0\n]*[^\0\n/]$/, 'must be the absolute path of a file');
export const modeSchema = z.string().regex(/^[0-7]{3,4}$/, 'must be octal digits in quotes, such as "0644"');
export const variablesSchema = z.record(z.string(), z.string());

export const fileSchema = z.object({
  name: z.string().min(1),
  bytes: bytesSchema,
  type: partTypeSchema.optional(),
  merge: z.string().optional(),
});
const attachmentSchema = z.object({
  name: z.string().min(1),
  path: guestPathSchema,
  mode: modeSchema,
  bytes: bytesSchema,
});

export const userDataSchema = z.object({
  files: z.array(fileSchema),
  attachments: z.array(attachmentSchema).default([]),
  variables: variablesSchema.default({}),
  /** The names of the variables that exports and presenter mode hide. */
  secrets: z.array(z.string()).optional(),
});

export const projectSchema = userDataSchema.extend({ checks: z.array(z.string()).default([]) });
export type Project = z.output<typeof projectSchema>;
