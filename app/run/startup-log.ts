// The journal of google-startup-scripts.service. The unit succeeds whatever its script does, so only this tells.
import type { LogLine } from './digest-types.ts';

export interface StartupRuns {
  /** The runner's word on whether the metadata held a script, from any boot in which it did. */
  search: (LogLine & { isFound: boolean }) | null;
  /** A run has begun, and no line says that it ended. The journal drops lines when a script floods it. */
  isOpen: boolean;
  /** The first run that failed. A later boot runs the script again, and does not erase it. */
  failure: (LogLine & { status: number | null; before: LogLine[] }) | null;
}

export const NO_STARTUP_RUNS: StartupRuns = { search: null, isOpen: false, failure: null };

// Older and newer runners word these differently, and some put the time and their own name in front.
const LEAD = String.raw`^(?:[\d/: .TZ-]+)?(?:GCEMetadataScripts: )?(?:\[INFO\]: )?`;
const KEY = String.raw`startup-script(?:-url)?`;
const OUTPUT = new RegExp(String.raw`${LEAD}(?:${KEY}|Metadata key\("${KEY}"\), command\("[^"]*"\)): ?`);
const SEARCH = new RegExp(`${LEAD}(?:(Found ${KEY} in metadata)|No startup scripts to run)`);
const FAILURE = new RegExp(
  `${LEAD}(?:${KEY} (?:exit status (?!0$)|signal: )|Script "${KEY}" failed with error: (?:.*exit status )?)(\\d+$)?`,
);

const END = new RegExp(`${LEAD}(?:${KEY} exit status 0$|Finished running startup scripts)`);

/** `output` is what the script itself printed, if the line is that. */
export function readStartupLine(
  runs: StartupRuns,
  here: LogLine,
  recent: () => LogLine[],
): { runs: StartupRuns; output: string | null } {
  const prefix = OUTPUT.exec(here.text)?.[0];
  if (prefix) return { runs, output: here.text.slice(prefix.length) };
  const search = SEARCH.exec(here.text);
  if (search) {
    const isFound = Boolean(search[1]);
    return {
      runs: { ...runs, search: runs.search?.isFound ? runs.search : { ...here, isFound }, isOpen: isFound },
      output: null,
    };
  }
  const failure = FAILURE.exec(here.text);
  if (!failure) return { runs: END.test(here.text) ? { ...runs, isOpen: false } : runs, output: null };
  const status = failure[1] ? Number(failure[1]) : null;
  return {
    runs: { ...runs, isOpen: false, failure: runs.failure ?? { ...here, status, before: recent() } },
    output: null,
  };
}
