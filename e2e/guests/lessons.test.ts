import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { meetsGoal } from '../../app/contract/lessons.ts';
import { startLaunch } from '../../main/runs/launch.ts';
import { findHome } from '../../main/store/home.ts';
import { lessonLaunch, openLesson } from '../../main/teach/lessons.ts';
import { replayInPlace } from '../../main/teach/replay.ts';
import { test } from '../support/guest.ts';
import { LESSONS, lessonEvents } from '../support/recordings.ts';

const CASES = readdirSync(LESSONS).flatMap((name) => [
  { name, which: 'start' as const, result: 'misses' },
  { name, which: 'solution' as const, result: 'meets' },
]);

test.concurrent.for(CASES)(
  '$name: its $which $result the goal, and replays as it ran',
  async ({ name, which }, { desk, expect }) => {
    const lesson = await openLesson(join(LESSONS, name));
    const verdicts = [];
    for (let member = 0; member < lesson.members; member += 1) {
      const request = lessonLaunch(lesson, lesson.projects[which], lesson[which]);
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
