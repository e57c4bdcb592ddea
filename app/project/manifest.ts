import { z } from 'zod';
import { guestPathSchema, modeSchema, partTypeSchema } from '../contract/project.ts';
import type { Project } from '../contract/project.ts';
import { refused } from '../errors.ts';

export const MANIFEST_VERSION = 1;

const fileNameSchema = z
  .string()
  .min(1)
  .max(4096)
  .refine((name) => !name.includes('\0'), 'must not hold a NUL');

// Strict, because people edit it by hand and a misspelt key would otherwise do nothing without a word.
export const manifestSchema = z.strictObject({
  version: z.literal(MANIFEST_VERSION, `must be the number ${MANIFEST_VERSION}`),
  parts: z
    .array(
      z.strictObject({
        file: fileNameSchema,
        type: partTypeSchema.optional(),
        merge: z.string().optional(),
      }),
    )
    .min(1),
  attachments: z
    .array(z.strictObject({ file: fileNameSchema, path: guestPathSchema, mode: modeSchema.default('0644') }))
    .default([]),
  variables: z
    .record(
      z.string(),
      z.union([z.string(), z.number(), z.boolean()], 'must be text in quotes').transform(String),
    )
    .default({}),
  secrets: z.array(z.string().min(1)).optional(),
  checks: z.array(z.string().min(1)).default([]),
});

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;

/** JSON reads the version 3.10 as 3.1 and rounds a long id, and the guest would get that without a word. */
export function requireExactNumbers(json: string, path: string, variables: Project['variables']): void {
  const asWritten = JSON.parse(
    json.replace(STRING_OR_NUMBER, (token, number?: string) => (number ? `"${number}"` : token)),
  ) as { variables?: Record<string, string | boolean> };
  for (const [name, value] of Object.entries(variables)) {
    const written = String(asWritten.variables?.[name]);
    if (written === value) continue;
    throw refused(
      'damaged-file',
      `The variable ${name} in ${path} is the number ${written}, which JSON reads as ${value}. Write "${written}".`,
    );
  }
}

/** Sorted and indented, so that a change makes a small diff. */
export function formatManifest({ files, attachments, variables, secrets, checks }: Project): string {
  const manifest: z.input<typeof manifestSchema> = {
    version: MANIFEST_VERSION,
    parts: files.map(({ name, type, merge }) => ({ file: name, type, merge })),
    attachments: attachments.map(({ name, path, mode }) => ({ file: name, path, mode })),
    variables: Object.fromEntries(
      Object.entries(variables).toSorted(([left], [right]) => (left < right ? -1 : 1)),
    ),
    secrets: secrets?.length ? secrets.toSorted() : undefined,
    checks,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
