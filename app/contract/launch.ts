import { z } from 'zod';
import { nameSchema, placementSchema, userNameSchema } from './clouds.ts';
import { resourceNameSchema } from './fleets.ts';
import {
  DEFAULT_CHECK_RETRY_SECONDS,
  DEFAULT_PARALLEL,
  DEFAULT_TIMEOUT_SECONDS,
  FAULTS,
  GZIP_MODES,
  MAX_COUNT,
  MAX_FLEET_SIZE,
  MAX_TIMEOUT_SECONDS,
} from './launch-terms.ts';
import { postBootStepSchema } from './steps.ts';

export type Fault = (typeof FAULTS)[number];

/** What to wait for once cloud-init has ended, and for how long in all. */
export const waitSchema = z.object({
  checks: z.array(z.string().min(1)).max(100).default([]),
  checkUser: userNameSchema.optional(),
  checkRetrySeconds: z.number().min(0).max(MAX_TIMEOUT_SECONDS).default(DEFAULT_CHECK_RETRY_SECONDS),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).default(DEFAULT_TIMEOUT_SECONDS),
  allowEmpty: z.boolean().default(false),
  steps: z.array(postBootStepSchema).max(20).default([]),
  /** How many members of a fleet run their steps at once. */
  parallel: z.number().int().positive().max(MAX_FLEET_SIZE).default(DEFAULT_PARALLEL),
});
export type WaitOptions = z.output<typeof waitSchema>;

export const launchSchema = waitSchema.extend({
  ...placementSchema.shape,
  provider: z.string().default('sandbox'),
  /** The preset that the choices came from. Agreement to its terms is remembered under this name. */
  preset: nameSchema.optional(),
  /** The user agrees to the terms of a paid launch. */
  yes: z.boolean().default(false),
  /** Makes it a fleet, even of one. */
  count: z.number().int().positive().max(MAX_COUNT).optional(),
  /** The cloud's own engine makes the instances, from a template. */
  asGroup: z.boolean().default(false),
  /** Go on watching a group after every member has its verdict. */
  follow: z.boolean().default(false),
  /** The name of the image to make of the instance, if it is ready. */
  bake: resourceNameSchema.optional(),
  gzip: z.enum(GZIP_MODES).default('auto'),
  verbatim: z.boolean().default(false),
  trace: z.boolean().default(false),
  force: z.boolean().default(false),
  offline: z.boolean().default(false),
  fault: z.enum(FAULTS).optional(),
});
export type LaunchOptions = z.output<typeof launchSchema>;
