import { dryRun, startLaunch } from '../../runs/launch.ts';
import { findHome } from '../../store/home.ts';
import { explainRefusal, readRequest } from './launch-request.ts';
import type { LaunchFlags } from './launch-request.ts';
import { printJson, warn } from './output.ts';
import { seeThrough } from './see-through.ts';

export async function run(
  paths: string[],
  flags: LaunchFlags & { asGroup?: boolean; bake?: string },
): Promise<number> {
  const home = findHome();
  const request = await readRequest(home, paths, flags);
  if (flags.dryRun) {
    const { request: call, warnings } = await dryRun(home, request).catch(explainRefusal);
    warnings.forEach(warn);
    printJson({ request: call, warnings });
    return 0;
  }
  // Until the run begins nothing exists, and a signal may end the process as usual.
  return seeThrough(home, await startLaunch(home, request).catch(explainRefusal), flags);
}

export function createGroup(paths: string[], flags: LaunchFlags): Promise<number> {
  return run(paths, { ...flags, asGroup: true });
}

export function bake(name: string, paths: string[], flags: LaunchFlags): Promise<number> {
  return run(paths, { ...flags, bake: name });
}
