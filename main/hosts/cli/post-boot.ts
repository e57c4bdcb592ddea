import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { PostBootStep } from '../../../app/contract/steps.ts';
import { toStoredBytes } from '../../../app/run/stored-files.ts';
import { readLimited } from '../../inputs/read-file.ts';
import { usage } from './failure.ts';
import type { StepFlag } from './options.ts';

export async function readSteps(flags: StepFlag[]): Promise<PostBootStep[]> {
  const steps: PostBootStep[] = [];
  for (const { kind, text } of flags)
    steps.push(kind === 'run' ? { kind, command: text } : await readUpload(text));
  return steps;
}

async function readUpload(text: string): Promise<PostBootStep> {
  // The last `:/`, because a Windows path has one too.
  const [, local, remote] = /^(.+):(\/.*)$/s.exec(text) ?? [];
  if (!local || !remote || local === '-') throw usage(`Write --upload as FILE:/PATH, not "${text}".`);
  const data = toStoredBytes(await readLimited(local));
  const name = basename(local);
  // Windows has no such bits, and would make every file writable by all.
  const bits = process.platform === 'win32' ? 0o644 : (await stat(local)).mode & 0o777;
  return {
    kind: 'upload',
    name,
    path: remote.endsWith('/') ? remote + name : remote,
    mode: bits.toString(8).padStart(4, '0'),
    data,
  };
}
