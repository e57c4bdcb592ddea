// What is done on each guest over SSH, once cloud-init has ended and before the checks.
import { z } from 'zod';
import { guestPathSchema, modeSchema } from './project.ts';

// As much as Firstboot reads of any file, in base64.
const MAX_UPLOAD_LENGTH = Math.ceil((8 * 1024 * 1024) / 3) * 4;

export const postBootStepSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('run'), command: z.string().min(1).max(65_536) }),
  z.object({
    kind: z.literal('upload'),
    name: z.string().min(1),
    path: guestPathSchema,
    mode: modeSchema,
    /** In base64. */
    data: z.string().max(MAX_UPLOAD_LENGTH),
  }),
]);
export type PostBootStep = z.output<typeof postBootStepSchema>;

export const LATE_MEMBERS_WARNING =
  'Members that the cloud adds while nobody is watching will not get these steps. Only the user-data reaches them all.';

export function describeStep(step: PostBootStep): string {
  return step.kind === 'run' ? step.command : `upload ${step.name} to ${step.path}`;
}
