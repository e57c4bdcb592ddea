// The journal of google-startup-scripts.service. The unit succeeds whatever its script does, so only this tells.
import type { LogLine } from './digest-types.ts';

export interface StartupRuns {
  /** The runner's word on whether the metadata held a script, from any boot in which it did. */
  search: (LogLine & { isFound: boolean }) | null;
  /** The first run that failed. A later boot runs the script again, and does not erase it. */
  failure: (LogLine & { status: number | null; before: LogLine[] }) | null;
}

export const NO_STARTUP_RUNS: StartupRuns = { search: null, failure: null };

// Older and newer runners word these differently, and some put the time and their own name in front.
const LEAD = String.raw`^(?:[\d/: .TZ-]+)?(?:GCEMetadataScripts: )?(?:\[INFO\]: )?`;
const KEY = String.raw`startup-script(?:-url)?`;
const OUTPUT = new RegExp(String.raw`${LEAD}(?:${KEY}|Metadata key\("${KEY}"\), command\("[^"]*"\)): ?`);
const SEARCH = new RegExp(`${LEAD}(?:(Found ${KEY} in metadata)|No startup scripts to run)`);
const FAILURE = new RegExp(
  `${LEAD}(?:${KEY} exit status (?!0$)|Script "${KEY}" failed with error: (?:.*exit status )?)(\\d+$)?`,
);

/** `output` is what the script itself printed, if the line is that. */
export function readStartupLine(
  runs: StartupRuns,
  here: LogLine,
  recent: () => LogLine[],
): { runs: StartupRuns; output: string | null } {
  const prefix = OUTPUT.exec(here.text)?.[0];
  if (prefix) return { runs, output: here.text.slice(prefix.length) };
  const search = runs.search?.isFound ? null : SEARCH.exec(here.text);
  if (search) return { runs: { ...runs, search: { ...here, isFound: Boolean(search[1]) } }, output: null };
  const failure = runs.failure ? null : FAILURE.exec(here.text);
  if (!failure) return { runs, output: null };
  const status = failure[1] ? Number(failure[1]) : null;
  return { runs: { ...runs, failure: { ...here, status, before: recent() } }, output: null };
}
