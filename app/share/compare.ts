import { structuredPatch } from 'diff';
import type { ComparedRun, Comparison } from '../contract/share.ts';
import { formatPlace } from '../contract/wording.ts';
import type { RunState } from '../run/fold.ts';
import { summarise } from '../run/summary.ts';
import { sameBytes } from '../userdata/bytes.ts';
import type { SourceFile } from '../userdata/source.ts';
import { shownText } from './report.ts';

export interface Side {
  state: RunState;
  files: SourceFile[];
}

const DIFF_TIMEOUT_MS = 300;
const MOST_LINES = 2000;

export function compareRuns(left: Side, right: Side): Comparison {
  const [before, after] = [moduleTimes(left.state), moduleTimes(right.state)];
  const change = (name: string): number => Math.abs((after.get(name) ?? 0) - (before.get(name) ?? 0));
  return {
    runs: [describe(left.state), describe(right.state)],
    files: pairFiles(left.files, right.files).flatMap(([old, current]) => {
      const lines = diffLines(old, current);
      return lines.length > 0 ? { name: current?.name ?? old?.name ?? '', lines } : [];
    }),
    modules: [...new Set([...before.keys(), ...after.keys()])]
      .toSorted((one, other) => change(other) - change(one))
      .map((name) => ({ name, times: [before.get(name) ?? null, after.get(name) ?? null] })),
  };
}

function describe({ name, outcome, createdAt, endedAt }: RunState): ComparedRun {
  return {
    name,
    verdict: outcome?.verdict ?? null,
    durationMs: createdAt === null || endedAt === null ? null : endedAt - createdAt,
    causes: (outcome?.causes ?? []).map((cause) =>
      [formatPlace(cause), cause.message].filter(Boolean).join(': '),
    ),
  };
}

function moduleTimes(state: RunState): Map<string, number> {
  const times = new Map<string, number>();
  for (const { module, startedAt, endedAt } of summarise(state).timeline.flat())
    if (module !== null && endedAt !== null)
      times.set(module, (times.get(module) ?? 0) + endedAt - startedAt);
  return times;
}

/** By name, and what is left over by order, since a file is often renamed between two tries. */
function pairFiles(left: SourceFile[], right: SourceFile[]): (SourceFile | undefined)[][] {
  const unmatched = right.filter(({ name }) => !left.some((file) => file.name === name));
  const pairs = left.map((file) => [file, right.find(({ name }) => name === file.name) ?? unmatched.shift()]);
  return [...pairs, ...unmatched.map((file) => [undefined, file])];
}

function diffLines(old: SourceFile | undefined, current: SourceFile | undefined): string[] {
  const settings = (['type', 'merge'] as const)
    .filter((key) => old?.[key] !== current?.[key])
    .map((key) => `@ ${key}: ${old?.[key] ?? 'default'} → ${current?.[key] ?? 'default'}`);
  if (old && current && sameBytes(old.bytes, current.bytes)) return settings;
  const [before = '', after = ''] = [old, current].map((file) => file && shownText(file.bytes));
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS });
  if (!patch?.hunks.length) return [...settings, '@ They differ, but not in a way that lines can show.'];
  const lines = patch.hunks.flatMap((hunk) => [`@ line ${hunk.newStart}`, ...hunk.lines]);
  const rest = lines.length > MOST_LINES ? [`@ ${lines.length - MOST_LINES} more lines`] : [];
  return [...settings, ...lines.slice(0, MOST_LINES), ...rest];
}
