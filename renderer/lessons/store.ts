import { create } from 'zustand';
import type { LessonOptions, LessonWithProjects } from '../../app/contract/lessons.ts';
import { api } from '../connection/api.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { replaceDocument } from '../files/open.tsx';
import { rememberSources, selectRun } from '../runs/store.ts';

interface LessonState {
  lesson: LessonWithProjects | null;
  /** The runs of the latest try at the goal, one for each member. */
  runIds: string[];
  isStarting: boolean;
  showsSolution: boolean;
}

const NO_LESSON = { lesson: null, runIds: [], isStarting: false, showsSolution: false };

export const useLesson = create<LessonState>(() => NO_LESSON);

export async function startLesson(folder: string): Promise<void> {
  await showProject(await api.lessons.open({ folder }), 'start');
}

export async function showProject(lesson: LessonWithProjects, which: 'start' | 'solution'): Promise<void> {
  // With no location, so that saving cannot overwrite the lesson.
  const project = { ...lesson.projects[which], checks: lesson.checks };
  if (!(await replaceDocument({ project, location: null }))) return;
  useSettings.setState({ provider: 'sandbox' });
  setOptions(lesson[which]);
  useLesson.setState({ ...NO_LESSON, lesson, showsSolution: which === 'solution' });
}

/** A simulated fault must not outlive the lesson that switched it on. */
export function leaveLesson(): void {
  setOptions({ verbatim: false });
  useLesson.setState(NO_LESSON);
}

export async function tryGoal({ folder }: LessonWithProjects): Promise<void> {
  const { fault, verbatim } = useSettings.getState();
  const { parts } = useDocument.getState();
  useLesson.setState({ runIds: [], isStarting: true });
  try {
    const runIds = await api.lessons.check({
      folder,
      userData: currentProject(),
      options: { fault, verbatim },
    });
    for (const id of runIds) rememberSources(id, parts);
    selectRun(runIds[0] ?? null);
    if (useLesson.getState().lesson?.folder === folder) useLesson.setState({ runIds });
  } finally {
    useLesson.setState({ isStarting: false });
  }
}

function setOptions({ fault, verbatim }: LessonOptions): void {
  useSettings.setState({ fault, verbatim });
}
