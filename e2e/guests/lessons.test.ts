import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { meetsGoal } from '../../app/contract/lessons.ts';
import { startLaunch } from '../../main/runs/launch.ts';
import { findHome } from '../../main/store/home.ts';
import { lessonLaunch, openLesson } from '../../main/teach/lessons.ts';
import { replayInPlace } from '../../main/teach/replay.ts';
import { test } from '../support/guest.ts';
import { LESSONS, lessonEvents } from '../support/recordings.ts';

const lessons = await Promise.all(readdirSync(LESSONS).map((name) => openLesson(join(LESSONS, name))));
const launches = lessons.flatMap((lesson) =>
  (['start', 'solution'] as const).map((which) => ({
    lesson,
    which,
    name: basename(lesson.folder),
    result: which === 'start' ? 'misses' : 'meets',
    request: lessonLaunch(lesson, lesson.projects[which], lesson[which]),
  })),
);
// Three lessons end with the very same launch, which is booted once.
const CASES = launches.filter(
  ({ which, request }, index) =>
    index ===
    launches.findIndex((other) => other.which === which && isDeepStrictEqual(other.request, request)),
);

test.concurrent.for(CASES)(
  '$name: its $which $result the goal, and replays as it ran',
  async ({ lesson, name, which, request }, { desk, expect }) => {
    const verdicts = [];
    for (let member = 0; member < lesson.members; member += 1) {
      const { recording, done } = await startLaunch(findHome(desk.dataFolder), request);
      await done;
      const { outcome, isDestroyed } = recording.state;
      verdicts.push(outcome?.verdict ?? null);
      expect(isDestroyed).toBe(true);

      // It must miss for the reason that the lesson teaches, which its recording shows.
      const recorded = lessonEvents(name).find(({ type }) => type === 'verdict')?.['causes'] as {
        code: string;
      }[];
      expect(outcome?.causes.map(({ code }) => code)).toEqual(
        which === 'start' ? recorded.map(({ code }) => code) : [],
      );

      const { reel } = await replayInPlace(recording.path);
      expect(await reel.stateAt(reel.times.length - 1)).toEqual(recording.state);
    }
    expect(meetsGoal(lesson, verdicts)).toBe(which === 'solution');
  },
);
