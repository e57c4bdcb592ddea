import { z } from 'zod';
import { LOG_SOURCES, STAGES, WAITS } from '../contract/run-terms.ts';
import { VERDICTS } from '../contract/verdicts.ts';

// This is a stored format, described in docs/formats.md. Fields may be added with a default, never changed.
export const RECORDING_VERSION = 1;

const CARRIED = ['user-data', 'startup-script'] as const;

const count = z.number().int().nonnegative();
const base64 = z.string();
const fingerprintSchema = z.object({ bytes: count, sha256: z.string() });

const causeSchema = z.object({
  code: z.string(),
  file: z.string().nullable(),
  line: count.nullable(),
  message: z.string(),
  evidence: z.string(),
  fix: z.string().nullable(),
  log: z.object({ source: z.enum(LOG_SOURCES), line: count }).nullable(),
});

const deliveryStatus = z.enum(['verified', 'missing', 'altered', 'unverified']);

const deliverySchema = z.object({
  status: deliveryStatus,
  message: z.string(),
  sent: fingerprintSchema.nullable(),
  held: fingerprintSchema.nullable(),
});

const hopSchema = z.object({
  hop: z.enum(['request', 'provider']),
  of: z.enum(CARRIED),
  status: deliveryStatus,
  held: fingerprintSchema.nullable(),
});

export const orderedSchema = z.object({
  account: z.string(),
  /** What the provider calls that account, whichever credentials lead to it. */
  scope: z.string().nullish(),
  region: z.string(),
  size: z.string(),
  /** In US dollars. */
  hourlyPrice: z.number().nullable(),
  /** What every resource of the launch is tagged with. */
  mark: z.string(),
  expiresAt: z.string().nullable(),
});

const lineRangeSchema = z.object({ firstLine: count, lastLine: count });

const tracePointSchema = z.object({
  id: count,
  /** The script's file name in the guest. */
  script: z.string(),
  line: count,
  command: z.string(),
  /** The script tests its status, or has a fallback. */
  isHandled: z.boolean(),
});

const storedFileSchema = z.object({
  name: z.string(),
  data: base64,
  type: z.string().optional(),
  merge: z.string().optional(),
  lineMap: z.array(count).optional(),
  /** The commands of this file that were sent with tracing around them. */
  tracePoints: z.array(tracePointSchema).optional(),
});

const sourcesSchema = z.object({
  /** The user's files after their repairs. */
  files: z.array(storedFileSchema),
  /** What the guest should store. Null if nothing in particular is expected. */
  payload: base64.nullable(),
  /** The values of the secret variables, so that an export can find them. */
  secrets: z.array(z.string()).optional(),
});

const stepSchema = z.object({
  /** Null from its start until its end is seen. */
  exitCode: z.number().nullable(),
  output: z.string(),
});

const loginFailureSchema = z.object({
  reason: z.enum(['refused', 'filtered', 'unresolved', 'closed', 'denied', 'host-key']),
  message: z.string(),
});

const cloudInitSchema = z.object({
  presence: z.enum(['present', 'absent', 'disabled', 'killed']),
  instanceId: z.string().nullable(),
  stages: z.record(z.enum(STAGES), z.enum(['pending', 'running', 'done', 'failed'])),
  errors: z.array(z.string()),
  warnings: z.array(z.string()),
  hasEnded: z.boolean(),
});

const checkSchema = z.object({
  command: z.string(),
  /** Null if it had not ended when time ran out. */
  exitCode: z.number().nullable(),
  output: z.string(),
  attempts: count,
});

const unitSchema = z.object({
  name: z.string(),
  trouble: z.enum(['failed', 'restarting']),
  /** It first started once cloud-init's last stage, which runs the user's scripts, had begun. */
  startedInFinalStage: z.boolean(),
  journal: z.string(),
});

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; at: z.ZodNumber } & Shape> {
  return z.object({ type: z.literal(type), at: z.number(), ...shape });
}

export const runEventSchema = z.discriminatedUnion('type', [
  event('started', {
    version: z.literal(RECORDING_VERSION),
    id: z.string(),
    name: z.string(),
    /** Null for a host that Firstboot only watches. */
    provider: z.string().nullable(),
    image: z.string().nullable(),
    fault: z.string().nullable(),
    ...sourcesSchema.shape,
    /** Set by an export. */
    isRedacted: z.boolean().optional(),
    allowEmpty: z.boolean(),
    checks: z.array(z.string()),
    /** What each post-boot step does, in words. */
    steps: z.array(z.string()).optional(),
    /** Left out for one run. A fleet or a group has no guest of its own, and lists runs. */
    kind: z.enum(['run', 'fleet', 'group']).optional(),
    fleetSize: count.optional(),
    /** The fleet or group that this run is a member of. */
    fleet: z.string().nullish(),
  }),
  event('waiting', { name: z.enum(WAITS), hint: z.string() }),
  /** What a cloud is about to be asked for. */
  event('ordered', orderedSchema.shape),
  /** What a station between the editor and the guest holds. */
  event('hop', hopSchema.shape),
  event('created', { host: z.string() }),
  /** Another process carries on with a run that had no verdict. */
  event('resumed', {}),
  event('provider-state', { state: z.string() }),
  event('login-failed', loginFailureSchema.shape),
  event('connected', {
    user: z.string(),
    hostKey: z.string(),
    isPrivileged: z.boolean(),
    bootId: z.string(),
  }),
  event('disconnected', {}),
  event('log', { source: z.enum(LOG_SOURCES), generation: count, offset: count, data: base64 }),
  event('note', { code: z.string(), message: z.string() }),
  event('cloud-init', cloudInitSchema.shape),
  /** `data` is what the guest holds, unless that equals the payload. */
  event('delivery', { ...deliverySchema.shape, data: base64.nullable() }),
  /** The state of Google's unit, on a guest that has one. */
  event('startup-unit', { state: z.enum(['running', 'ended']) }),
  /** These lines of the output were printed by the provider's scripts. */
  event('vendor-output', lineRangeSchema.shape),
  /** The chain of processes from cloud-init down to the one it waits for. */
  event('processes', { commands: z.array(z.string()) }),
  /** cloud-init has ended, its logs are read to the end, and no reboot is pending. */
  event('settled', { units: z.array(unitSchema) }),
  /** The logs came from files, not from a guest, and this is their end. */
  event('saved-logs', {}),
  event('step', { index: count, ...stepSchema.shape }),
  /** A run of this fleet. A later event for the same run replaces it. */
  event('member', {
    id: z.string(),
    name: z.string(),
    incarnation: z.string().nullable(),
    isOutdated: z.boolean(),
    hasLeft: z.boolean(),
  }),
  event('group', { name: z.string(), size: count, templateId: z.string(), complaint: z.string().nullable() }),
  /** What one of the group's templates should hold. */
  event('template', { id: z.string(), ...sourcesSchema.shape }),
  event('baked', { image: z.string(), template: z.string().nullable() }),
  event('check', checkSchema.shape),
  event('verdict', { verdict: z.enum(VERDICTS), causes: z.array(causeSchema), notes: z.array(causeSchema) }),
  /** The run stopped without a verdict. */
  event('aborted', { code: z.string(), message: z.string() }),
  event('destroyed', {}),
]);

export type RunEvent = z.output<typeof runEventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
export type NewEvent = { [Type in RunEvent['type']]: Omit<EventOf<Type>, 'at'> }[RunEvent['type']];

/** Google carries a startup script beside the user-data. */
export type Carried = (typeof CARRIED)[number];
export type Cause = z.output<typeof causeSchema>;
export type Delivery = z.output<typeof deliverySchema>;
export type HopReport = z.output<typeof hopSchema>;
export type Ordered = z.output<typeof orderedSchema>;
export type LineRange = z.output<typeof lineRangeSchema>;
export type Sources = z.output<typeof sourcesSchema>;
export type StepResult = z.output<typeof stepSchema>;
export type Fingerprint = z.output<typeof fingerprintSchema>;
export type TracePoint = z.output<typeof tracePointSchema>;
export type StoredFile = z.output<typeof storedFileSchema>;
export type LoginFailure = z.output<typeof loginFailureSchema>;
export type CloudInitStatus = z.output<typeof cloudInitSchema>;
export type CheckResult = z.output<typeof checkSchema>;
export type TroubledUnit = z.output<typeof unitSchema>;
export type Outcome = Omit<EventOf<'verdict'>, 'type' | 'at'>;
