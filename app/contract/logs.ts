import { z } from 'zod';
import { LOG_SOURCES, STAGES } from './run-terms.ts';

export const LEVELS = ['debug', 'info', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

export const MAX_ROWS_PER_READ = 5000;

export const searchSchema = z.object({ text: z.string().min(1).max(1000), isRegex: z.boolean() });
export type Search = z.output<typeof searchSchema>;

export const logFilterSchema = z.object({
  /** The least that is shown. */
  level: z.enum(LEVELS).default('debug'),
  stage: z.enum(STAGES).nullable().default(null),
  module: z.string().nullable().default(null),
  search: searchSchema.nullable().default(null),
  /** The first lines of the tracebacks whose frames are shown. */
  unfolded: z.union([z.literal('all'), z.array(z.number()).max(1000)]).default('all'),
  /** Leaves out what every boot prints, whatever its user-data. */
  hidesRoutine: z.boolean().default(false),
  /** Only lines that themselves tell of a warning or an error, without those that continue them. */
  problemsOnly: z.boolean().default(false),
});
export type LogFilter = z.output<typeof logFilterSchema>;

/** One log of one run, seen through a filter. Its rows count from 0, and the log's own lines from 1. */
export const logViewSchema = z.object({
  id: z.string(),
  source: z.enum(LOG_SOURCES),
  filter: logFilterSchema,
  /** The last line that a replay has reached. */
  upTo: z.number().int().nonnegative().optional(),
});
export type LogView = z.output<typeof logViewSchema>;

export interface LogRow {
  line: number;
  /** With its colour codes. Of a progress bar, the last state. */
  text: string;
  level: Level | null;
  startsTraceback: boolean;
}

export interface LogHit {
  line: number;
  /** Counts from 1. */
  position: number;
  total: number;
}
