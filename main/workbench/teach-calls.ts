import { existsSync } from 'node:fs';
import type { ReplaySource } from '../../app/contract/replay.ts';
import { compareRuns } from '../../app/share/compare.ts';
import type { Side } from '../../app/share/compare.ts';
import { loadImages, saveImage } from '../providers/sandbox/image-file.ts';
import { findImage } from '../providers/sandbox/images.ts';
import { recordingPath } from '../runs/active-run.ts';
import { startLaunch } from '../runs/launch.ts';
import { filesOfRun } from '../runs/run-files.ts';
import { trimHistory } from '../store/history.ts';
import { PRIVATE_FILE, unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { replaceFile } from '../store/replace-file.ts';
import { lessonLaunch, listLessons, openLesson, readLesson, recordingOfLesson } from '../teach/lessons.ts';
import { Presenter } from '../teach/presenter.ts';
import { replayCopy, replayFile, replayInPlace } from '../teach/replay.ts';
import type { Replay } from '../teach/replay.ts';
import { LESSONS_FOLDER } from './bundle.ts';
import { api } from './calls.ts';
import { usersPath } from './documents.ts';
import { presenters } from './presenting.ts';

const history = {
  compare: api.history.compare.handler(async ({ input: { ids }, context }) => {
    const side = async (id: string): Promise<Side> => {
      const recording = await context.runs.recording(id);
      const presenter = presenters.get(context.closed);
      await presenter?.learnRun(recording);
      // Line by line, a diff of encoded data could no longer be decoded and masked.
      const files = filesOfRun(recording).map((file) => ({
        ...file,
        bytes: presenter?.maskBytes(file.bytes) ?? file.bytes,
      }));
      return { state: recording.state, files };
    };
    return compareRuns(await side(ids[0]), await side(ids[1]));
  }),
  clear: api.history.clear.handler(({ context }) => trimHistory(context.home, 0)),
};

async function openReplay(home: Home, source: ReplaySource): Promise<Replay> {
  if ('bytes' in source) return replayCopy(source);
  if ('path' in source) return replayFile(await usersPath(home, source.path));
  if ('lesson' in source) return replayFile(await recordingOfLesson(await usersPath(home, source.lesson)));
  const path = recordingPath(home, source.runId);
  if (!existsSync(path)) throw unknownRun(source.runId);
  return replayInPlace(path);
}

const replay = {
  open: api.replay.open.handler(async ({ input, context }) =>
    context.runs.replays.add(await openReplay(context.home, input), context.closed),
  ),
  seek: api.replay.seek.handler(({ input, context }) => context.runs.replays.view(input.id, input.position)),
  close: api.replay.close.handler(({ input, context }) => context.runs.replays.close(input.id)),
};

const share = {
  preview: api.share.preview.handler(async ({ input, context }) => {
    const { path } = await context.runs.recording(input.id);
    const request = { path, format: 'markdown', isRedacted: true } as const;
    return (await context.workbench.exports.run('export', request, context.signal)).hidden ?? [];
  }),
  save: api.share.save.handler(async ({ input: { id, format, isRedacted, ...input }, context }) => {
    const target = await usersPath(context.home, input.path);
    if (existsSync(target) && !input.overwrite) return false;
    const { path } = await context.runs.recording(id);
    const { text } = await context.workbench.exports.run('export', { path, format, isRedacted });
    await replaceFile(target, text, isRedacted ? {} : PRIVATE_FILE);
    return true;
  }),
};

const presenter = {
  set: api.presenter.set.handler(({ input, context }) => {
    if (input.isOn) presenters.set(context.closed, new Presenter());
    else presenters.delete(context.closed);
  }),
  mask: api.presenter.mask.handler(({ input: { userData }, context }) => {
    const current = presenters.get(context.closed) ?? new Presenter();
    current.learnDocument(userData);
    return current.maskDocument(userData);
  }),
};

const lessons = {
  list: api.lessons.list.handler(async ({ input: { folder }, context }) =>
    listLessons(folder ? await usersPath(context.home, folder) : LESSONS_FOLDER),
  ),
  open: api.lessons.open.handler(async ({ input, context }) =>
    openLesson(await usersPath(context.home, input.folder)),
  ),
  check: api.lessons.check.handler(async ({ input: { folder, userData, options }, context }) => {
    const lesson = await readLesson(await usersPath(context.home, folder));
    const ids: string[] = [];
    while (ids.length < lesson.members)
      ids.push(context.runs.adopt(await startLaunch(context.home, lessonLaunch(lesson, userData, options))));
    return ids;
  }),
};

const images = {
  save: api.images.save.handler(async ({ input, context }) => {
    const path = await usersPath(context.home, input.path);
    if (existsSync(path) && !input.overwrite) return false;
    await saveImage(findImage(input.image), path, () => {}, context.signal);
    return true;
  }),
  load: api.images.load.handler(async ({ input, context }) =>
    (await loadImages(await usersPath(context.home, input.path))).map(({ label }) => label),
  ),
};

export const teachCalls = { history, replay, share, presenter, lessons, images };
