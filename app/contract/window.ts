// What the window remembers from one start to the next, and what its frame shows.
import { oc } from '@orpc/contract';
import { z } from 'zod';
import { COMMANDS } from './commands.ts';
import { locationSchema } from './documents.ts';

const percent = z.number().positive().max(100);
const pixels = z.number().int();

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  /** The sidebar is in pixels. The run pane has one height with a run in it, and an `idle` one without. */
  panes: z.object({ sidebar: z.number().positive(), editor: percent, run: percent, idle: percent }).partial(),
  /** The latest first. */
  recent: z.array(locationSchema.pick({ kind: true, path: true })),
  /** Of Electron's window, when it is not maximised. */
  bounds: z
    .object({
      x: pixels,
      y: pixels,
      width: pixels.positive(),
      height: pixels.positive(),
      isMaximized: z.boolean(),
    })
    .nullable(),
});
export type Preferences = z.output<typeof preferencesSchema>;
export type Recent = Preferences['recent'][number];

export const frameSchema = z.object({
  name: z.string(),
  path: z.string().nullable(),
  hasUnsavedWork: z.boolean(),
  /** The commands that have nothing to act on just now. */
  unavailable: z.array(z.enum(COMMANDS.map(({ id }) => id))),
});
export type Frame = z.output<typeof frameSchema>;

export const windowContract = {
  /** Changes the fields that are given. */
  remember: oc.input(preferencesSchema.partial()),
  /** The first call also says that the page listens for the desktop's requests. */
  show: oc.input(frameSchema),
  reveal: oc,
  quit: oc,
};
