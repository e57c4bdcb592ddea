// What is done with each kind of input. It runs in a child, which may be killed.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { logFilterSchema } from '../../../app/contract/logs.ts';
import { LOG_SOURCES } from '../../../app/contract/run-terms.ts';
import { judge } from '../../../app/diagnosis/judge.ts';
import { FirstbootError } from '../../../app/errors.ts';
import { readHosts } from '../../../app/fleet/hosts-file.ts';
import { scanLog, startOfLog } from '../../../app/logs/scan.ts';
import { buildPreview } from '../../../app/preview/preview.ts';
import { summarise } from '../../../app/run/summary.ts';
import { Masker } from '../../../app/share/masker.ts';
import { decode, toEditableFiles } from '../../../app/userdata/decode.ts';
import { readProject } from '../../../main/inputs/project-folder.ts';
import { fromTerraformOrItself } from '../../../main/inputs/read-input.ts';
import { recordExplanation } from '../../../main/runs/explain.ts';
import { listRuns } from '../../../main/runs/list.ts';
import { filesOfRun } from '../../../main/runs/run-files.ts';
import { removeRecording } from '../../../main/store/headline.ts';
import { findHome } from '../../../main/store/home.ts';
import { exportRun } from '../../../main/teach/export-run.ts';
import { readLesson } from '../../../main/teach/lessons.ts';
import { replayCopy } from '../../../main/teach/replay.ts';

/** `other` is the user-data that goes with a log, or the log that goes with user-data. */
export interface Input {
  bytes: Buffer;
  other?: Buffer;
}

const FILTERS = [
  { level: 'warning', unfolded: [], hidesRoutine: true, problemsOnly: true },
  { stage: 'modules-final', module: 'scripts_user', search: { text: 'fail', isRegex: false } },
].map((filter) => logFilterSchema.parse(filter));

/** A refusal by one reader must not keep the input from the next. */
async function each(...readers: (() => unknown)[]) {
  for (const read of readers) {
    try {
      await read();
    } catch (error) {
      if (!(error instanceof FirstbootError)) throw error;
    }
  }
}

async function explain(folder: string, log: Buffer, userData: Buffer | undefined) {
  const recording = await recordExplanation(findHome(folder), {
    logs: [{ name: 'cloud-init.log', bytes: log }],
    userData: userData && { files: [{ name: 'user-data', bytes: userData }] },
  });
  summarise(recording.state);
  rmSync(recording.path);
}

function put(folder: string, name: string, bytes: Buffer | string) {
  mkdirSync(join(folder, name, '..'), { recursive: true });
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

export const TARGETS = {
  'user-data'({ bytes, other }: Input, folder: string) {
    const file = { name: 'user-data', bytes };
    const second = { name: 'second', bytes: Buffer.from('#cloud-config\nruncmd: [id]\n') };
    const request = { provider: 'aws', gzip: 'auto', verbatim: false, view: 'guest' } as const;
    return each(
      async () => toEditableFiles(await decode(file)),
      () => buildPreview({ ...request, trace: false, userData: { files: [file] } }),
      () =>
        buildPreview({ ...request, trace: true, userData: { files: [second, file], variables: { a: 'b' } } }),
      () => other && explain(folder, other, bytes),
      () => mask(bytes),
    );
  },

  log({ bytes, other }: Input, folder: string) {
    const halves = [bytes.subarray(0, bytes.length >> 1), bytes.subarray(bytes.length >> 1)];
    return each(
      () => explain(folder, bytes, other),
      () =>
        FILTERS.map((filter, index) => scanLog(halves, LOG_SOURCES[index] ?? 'output', filter, startOfLog())),
      () => mask(bytes),
    );
  },

  async recording({ bytes }: Input, folder: string) {
    const path = put(folder, 'runs/one.ndjson', bytes);
    const play = async () => {
      const replay = await replayCopy({ name: 'one.ndjson', bytes });
      try {
        const { reel, recording } = replay;
        reel.marks(recording.state);
        for (const part of [0.3, 0.7, 1])
          summarise(await reel.stateAt(Math.floor((reel.times.length - 1) * part)));
        await judge(recording.state, filesOfRun(recording));
      } finally {
        await replay.close();
      }
    };
    const list = async () => {
      // It reports every error, and so would hide a bug among the refusals.
      const [problem] = (await listRuns(findHome(folder), true)).problems;
      if (problem && !problem.includes(path)) throw new Error(problem);
    };
    await each(
      play,
      list,
      () => exportRun({ path, format: 'html', isRedacted: true }),
      () => exportRun({ path, format: 'markdown', isRedacted: false }),
    ).finally(() => removeRecording(path));
  },

  manifest({ bytes }: Input, folder: string) {
    for (const name of ['a.yaml', 'b.sh']) put(folder, name, '#cloud-config\nruncmd: ["${a}"]\n');
    return each(async () => {
      const userData = await readProject(put(folder, 'firstboot.json', bytes));
      await buildPreview({
        userData,
        provider: 'google',
        gzip: 'auto',
        verbatim: false,
        trace: false,
        view: 'guest',
      });
    });
  },

  lesson({ bytes }: Input, folder: string) {
    put(folder, 'lesson.yaml', bytes);
    return each(() => readLesson(folder));
  },

  plan: ({ bytes }: Input) =>
    each(
      ...[undefined, 'aws_instance.web'].map(
        (address) => () => fromTerraformOrItself('plan', bytes, address),
      ),
    ),

  hosts: ({ bytes }: Input) => each(() => readHosts(bytes.toString(), 'hosts')),
};

export type Target = keyof typeof TARGETS;

function mask(bytes: Buffer) {
  const masker = new Masker();
  masker.learn(bytes);
  masker.maskBytes(bytes);
}
