import { z } from 'zod';
import { nameSchema, placementSchema, userNameSchema } from './clouds.ts';
import {
  DEFAULT_CHECK_RETRY_SECONDS,
  DEFAULT_TIMEOUT_SECONDS,
  FAULTS,
  GZIP_MODES,
  MAX_TIMEOUT_SECONDS,
} from './launch-terms.ts';

export type Fault = (typeof FAULTS)[number];

/** What to wait for once cloud-init has ended, and for how long in all. */
export const waitSchema = z.object({
  checks: z.array(z.string().min(1)).max(100).default([]),
  checkUser: userNameSchema.optional(),
  checkRetrySeconds: z.number().min(0).max(MAX_TIMEOUT_SECONDS).default(DEFAULT_CHECK_RETRY_SECONDS),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).default(DEFAULT_TIMEOUT_SECONDS),
  allowEmpty: z.boolean().default(false),
});
export type WaitOptions = z.output<typeof waitSchema>;

export const launchSchema = waitSchema.extend({
  ...placementSchema.shape,
  provider: z.string().default('sandbox'),
  /** The preset that the choices came from. Agreement to its terms is remembered under this name. */
  preset: nameSchema.optional(),
  /** The user agrees to the terms of a paid launch. */
  yes: z.boolean().default(false),
  gzip: z.enum(GZIP_MODES).default('auto'),
  verbatim: z.boolean().default(false),
  trace: z.boolean().default(false),
  force: z.boolean().default(false),
  offline: z.boolean().default(false),
  fault: z.enum(FAULTS).optional(),
});
export type LaunchOptions = z.output<typeof launchSchema>;
