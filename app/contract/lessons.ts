import { z } from 'zod';
import { FAULTS } from './launch-terms.ts';
import type { Project } from './project.ts';
import type { Verdict } from './verdicts.ts';

export const LESSON_VERSION = 1;
const MOST_MEMBERS = 4;

const text = z.string().trim().min(1).max(4000);
/** The launch options that a lesson may set. They apply to the sandbox, and to nothing else. */
export const lessonOptionsSchema = z.strictObject({
  fault: z.enum(FAULTS).optional(),
  verbatim: z.boolean().default(false),
});
export type LessonOptions = z.output<typeof lessonOptionsSchema>;

// A stored format, described in docs/teaching.md. Strict, because it is written by hand.
export const lessonSchema = z.strictObject({
  version: z.literal(LESSON_VERSION, `must be the number ${LESSON_VERSION}`),
  title: text.max(100),
  text,
  goal: text,
  checks: z.array(text).min(1).max(20),
  hint: text,
  explanation: text,
  members: z.number().int().min(1).max(MOST_MEMBERS).default(1),
  start: lessonOptionsSchema.prefault({}),
  solution: lessonOptionsSchema.prefault({}),
});

export interface Lesson extends z.output<typeof lessonSchema> {
  folder: string;
  hasRecording: boolean;
}

export interface LessonWithProjects extends Lesson {
  projects: { start: Project; solution: Project };
}

/** The lesson's checks are part of each launch, so `ready` says that they passed. */
export function meetsGoal({ members }: Pick<Lesson, 'members'>, verdicts: (Verdict | null)[]): boolean {
  return verdicts.length === members && verdicts.every((verdict) => verdict === 'ready');
}
