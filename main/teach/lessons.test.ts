import { appendFileSync, cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Desk } from '../../e2e/support/cli.ts';
import { LESSONS } from '../../e2e/support/recordings.ts';
import { listLessons, openLesson, recordingOfLesson } from './lessons.ts';

function copyLesson() {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  const folder = join(desk.folder, 'course', 'mine');
  cpSync(join(LESSONS, '1-boot-stages'), folder, { recursive: true });
  return { desk, folder };
}

test('a folder is one lesson or a course, in which bad lessons do not hide the rest', async () => {
  const { desk, folder } = copyLesson();
  desk.write('course/newer/lesson.yaml', 'version: 2\n');
  desk.write('course/unclosed/lesson.yaml', 'title: [\n');
  expect((await listLessons(folder)).lessons).toMatchObject([
    { title: 'The boot stages', hasRecording: true },
  ]);
  expect(await listLessons(join(desk.folder, 'course'))).toMatchObject({
    lessons: [{ folder }],
    problems: [expect.stringContaining('newer Firstboot'), expect.stringContaining('is damaged')],
  });
  await expect(listLessons(join(folder, 'start'))).rejects.toMatchObject({ code: 'no-lessons' });
});

test('a lesson cannot choose where it is launched', async () => {
  const { folder } = copyLesson();
  appendFileSync(join(folder, 'lesson.yaml'), 'start:\n  provider: aws\n');
  await expect(openLesson(folder)).rejects.toThrow(/Unrecognized key: "provider"/);
});

test.each(['lesson.yaml', 'start', 'solution/firstboot.json', 'start/stages.yaml', 'recording.ndjson.gz'])(
  'a link in place of %s is not followed out of the folder',
  async (name) => {
    const { folder } = copyLesson();
    rmSync(join(folder, name), { recursive: true });
    symlinkSync(join(LESSONS, '1-boot-stages', name), join(folder, name));
    await expect(Promise.all([openLesson(folder), recordingOfLesson(folder)])).rejects.toMatchObject({
      code: 'outside-project',
    });
  },
);
