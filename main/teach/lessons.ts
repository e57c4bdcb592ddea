import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { launchSchema } from '../../app/contract/launch.ts';
import { LESSON_VERSION, lessonSchema } from '../../app/contract/lessons.ts';
import type { Lesson, LessonOptions, LessonWithProjects } from '../../app/contract/lessons.ts';
import type { Project } from '../../app/contract/project.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { messageOf, refused } from '../../app/errors.ts';
import { isInside } from '../inputs/inside.ts';
import { readProject } from '../inputs/project-folder.ts';
import { readLimited, requireUtf8 } from '../inputs/read-file.ts';
import { MANIFEST_NAME } from '../inputs/read-input.ts';
import type { LaunchRequest } from '../runs/launch.ts';
import { parseStored } from '../store/json-file.ts';

const LESSON_NAME = 'lesson.yaml';
const RECORDING_NAMES = ['recording.ndjson.gz', 'recording.ndjson'];
const MAX_LESSON_BYTES = 1024 * 1024;
const TIMEOUT_SECONDS = 300;

/** The folder is one lesson, or holds a lesson in each of its folders. One bad lesson does not hide the rest. */
export async function listLessons(folder: string): Promise<{ lessons: Lesson[]; problems: string[] }> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw refused('unreadable-file', `Cannot read the folder ${folder}: ${messageOf(error)}.`);
  });
  const inside = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
  const folders = [folder, ...inside.toSorted()].filter((other) => existsSync(join(other, LESSON_NAME)));
  if (folders.length === 0)
    throw refused('no-lessons', `There is no ${LESSON_NAME} in ${folder} or in the folders that it holds.`);
  const results = await Promise.allSettled(folders.map(readLesson));
  return {
    lessons: results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    problems: results.flatMap((result) => (result.status === 'rejected' ? messageOf(result.reason) : [])),
  };
}

export async function readLesson(folder: string): Promise<Lesson> {
  const path = await pathInLesson(folder, LESSON_NAME);
  const text = requireUtf8(await readLimited(path, MAX_LESSON_BYTES), path, 'damaged-file');
  let json: string;
  try {
    json = JSON.stringify(parse(text, { logLevel: 'error' }));
  } catch (error) {
    throw refused('damaged-file', `${path} is damaged: ${messageOf(error)}`);
  }
  const hasRecording = RECORDING_NAMES.some((name) => existsSync(join(folder, name)));
  return { ...parseStored(json, path, lessonSchema, LESSON_VERSION), folder, hasRecording };
}

export async function openLesson(folder: string): Promise<LessonWithProjects> {
  const project = async (name: string): Promise<Project> => {
    await pathInLesson(folder, name);
    return readProject(await pathInLesson(folder, join(name, MANIFEST_NAME)));
  };
  const lesson = await readLesson(folder);
  return { ...lesson, projects: { start: await project('start'), solution: await project('solution') } };
}

export async function recordingOfLesson(folder: string): Promise<string> {
  const name = RECORDING_NAMES.find((candidate) => existsSync(join(folder, candidate)));
  if (!name) throw refused('unreadable-file', `The lesson in ${folder} has no recording.`);
  return pathInLesson(folder, name);
}

/** Whatever a lesson says, it boots in the sandbox with no network, and leaves no guest behind. */
export function lessonLaunch({ checks }: Lesson, userData: UserData, options: LessonOptions): LaunchRequest {
  return {
    userData,
    removeAfter: true,
    options: launchSchema.parse({
      ...options,
      provider: 'sandbox',
      offline: true,
      // Seeing the mistake boot is the point.
      force: true,
      checks,
      checkRetrySeconds: 0,
      timeoutSeconds: TIMEOUT_SECONDS,
    }),
  };
}

/** A link in someone else's lesson must not lead to the reader's own files. */
async function pathInLesson(folder: string, name: string): Promise<string> {
  const path = join(folder, name);
  if (await isInside(folder, path)) return path;
  throw refused('outside-project', `${path} leads outside the lesson's folder. Copy it in.`);
}
