import { z } from 'zod';
import { STAGES } from '../contract/run-terms.ts';
import type { CloudInitStatus } from './events.ts';

const MAX_MESSAGES = 50;
const MAX_MESSAGE_LENGTH = 2000;

const stageSchema = z.object({
  start: z.number().nullish(),
  finished: z.number().nullish(),
  errors: z.array(z.string()).default([]),
  // cloud-init 22.4 does not list these; its log does.
  recoverable_errors: z.record(z.string(), z.array(z.string())).default({}),
});
type StageRecord = z.output<typeof stageSchema>;

const statusSchema = z.object({
  v1: z
    .looseObject({})
    .pipe(z.object(Object.fromEntries(STAGES.map((stage) => [stage, stageSchema.optional()])))),
});
const resultSchema = z.object({ v1: z.object({ errors: z.array(z.string()) }) });

/** The files in `/run/cloud-init`, each empty if it does not exist. Every boot starts without them. */
export interface StatusFiles {
  result: string;
  status: string;
  instanceId: string;
}

export function readCloudInitStatus(files: StatusFiles): CloudInitStatus {
  const records = parseJson(statusSchema, files.status)?.v1 ?? {};
  const result = parseJson(resultSchema, files.result)?.v1;
  const present = Object.values(records).filter((record) => record !== undefined);
  const warnings = present.flatMap((record) =>
    Object.entries(record.recoverable_errors).flatMap(([level, messages]) =>
      messages.map((message) => `${level}: ${message}`),
    ),
  );
  return {
    presence: 'present',
    instanceId: files.instanceId.trim() || null,
    stages: Object.fromEntries(
      STAGES.map((stage) => [stage, stageState(records[stage])]),
    ) as CloudInitStatus['stages'],
    errors: bounded([...present.flatMap(({ errors }) => errors), ...(result?.errors ?? [])]),
    warnings: bounded(warnings),
    hasEnded: result !== undefined,
  };
}

function stageState(record: StageRecord | undefined): CloudInitStatus['stages']['init'] {
  if (typeof record?.start !== 'number') return 'pending';
  if (typeof record.finished !== 'number') return 'running';
  return record.errors.length > 0 ? 'failed' : 'done';
}

export function bounded(messages: string[]): string[] {
  return [...new Set(messages.map((message) => message.slice(0, MAX_MESSAGE_LENGTH)))].slice(0, MAX_MESSAGES);
}

function parseJson<Output>(schema: z.ZodType<Output>, text: string): Output | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    // A file that is missing or unreadable proves nothing, least of all that cloud-init has ended.
    return undefined;
  }
}
