// The calls for history, replay, sharing, presenter mode and lessons.
import { oc, type } from '@orpc/contract';
import { z } from 'zod';
import { draftSchema, pathSchema } from './documents.ts';
import { lessonOptionsSchema } from './lessons.ts';
import type { Lesson, LessonWithProjects } from './lessons.ts';
import { userDataSchema } from './project.ts';
import { replaySourceSchema } from './replay.ts';
import type { ReplayOutline } from './replay.ts';
import { EXPORT_FORMATS } from './share.ts';
import type { Comparison, Hidden } from './share.ts';
import type { RunView } from './views.ts';

const byId = z.object({ id: z.string() });
const byFolder = z.object({ folder: pathSchema });
const destination = { path: pathSchema, overwrite: z.boolean() };

/** The document as an audience may see it. */
export interface MaskedDocument {
  /** For each part, its text with stars, or null if it holds no secret. */
  parts: (string | null)[];
  /** A variable or a check holds one. */
  hasHiddenValues: boolean;
}

export const teachContract = {
  history: {
    compare: oc.input(z.object({ ids: z.tuple([z.string(), z.string()]) })).output(type<Comparison>()),
    /** Gives how many recordings went. */
    clear: oc.output(z.number()),
  },

  replay: {
    open: oc.input(replaySourceSchema).output(type<ReplayOutline>()),
    seek: oc.input(byId.extend({ position: z.number().int().nonnegative() })).output(type<RunView>()),
    close: oc.input(byId),
  },

  share: {
    preview: oc.input(byId).output(type<Hidden[]>()),
    /** False if the file exists and may not be overwritten. */
    save: oc
      .input(byId.extend({ format: z.enum(EXPORT_FORMATS), isRedacted: z.boolean(), ...destination }))
      .output(z.boolean()),
  },

  presenter: {
    /** While it is on, main masks what it sends to this window. */
    set: oc.input(z.object({ isOn: z.boolean() })),
    mask: oc.input(z.object({ userData: draftSchema.shape.project })).output(type<MaskedDocument>()),
  },

  lessons: {
    /** Without a folder, those that ship with Firstboot. */
    list: oc.input(byFolder.partial()).output(type<{ lessons: Lesson[]; problems: string[] }>()),
    open: oc.input(byFolder).output(type<LessonWithProjects>()),
    /** Boots the user-data with the lesson's checks, and gives a run for each member. */
    check: oc
      .input(byFolder.extend({ userData: userDataSchema, options: lessonOptionsSchema }))
      .output(z.array(z.string())),
  },

  images: {
    save: oc.input(z.object({ image: z.string().optional(), ...destination })).output(z.boolean()),
    /** Gives the labels of the images that the file held. */
    load: oc.input(z.object({ path: pathSchema })).output(z.array(z.string())),
  },
};
