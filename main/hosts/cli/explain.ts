import type { Verdict } from '../../../app/contract/verdicts.ts';
import { displayName, readLimited } from '../../inputs/read-file.ts';
import { readInputs } from '../../inputs/read-input.ts';
import { MAX_SAVED_BYTES } from '../../runs/explain-inputs.ts';
import type { SavedFile } from '../../runs/explain-inputs.ts';
import { recordExplanation } from '../../runs/explain.ts';
import { findHome } from '../../store/home.ts';
import { usage } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { printJson } from './output.ts';
import { exitCodeOf, outcomeOf, printRun, runAsJson } from './report.ts';

interface Flags extends JsonFlag {
  userData?: string;
  allowEmpty?: boolean;
  failOn?: Verdict;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  if ([...paths, flags.userData].filter((path) => path === '-').length > 1)
    throw usage('Standard input can be read only once.');
  const logs: SavedFile[] = [];
  for (const path of paths)
    logs.push({ name: displayName(path), bytes: await readLimited(path, MAX_SAVED_BYTES) });
  const userData = flags.userData === undefined ? undefined : await readInputs([flags.userData], {});

  const { state } = await recordExplanation(findHome(), { logs, userData, allowEmpty: flags.allowEmpty });
  if (flags.json) printJson(runAsJson(state));
  else printRun(state);
  return exitCodeOf(outcomeOf(state).verdict, flags.failOn);
}
