import { create } from 'zustand';
import type { LogSource } from '../../app/contract/run-terms.ts';
import type { RunListing, RunView } from '../../app/contract/views.ts';
import type { SourceFile } from '../../app/userdata/source.ts';
import { api } from '../connection/api.ts';
import { keepPolling } from '../connection/pacing.ts';
import { attempt, toast } from '../ui/toasts.tsx';

export type RunTab = LogSource | 'causes' | 'timeline' | 'trace' | 'terminal';

/** A file that causes point into. It has a key if it was launched from this editor. */
export type RunSource = SourceFile & { key?: number };

interface RunsState {
  runs: RunListing[];
  problems: string[];
  selectedId: string | null;
  run: RunView | null;
  sources: RunSource[];
  /** Null until the user chooses, so that the tab with something to show comes up. */
  tab: RunTab | null;
  /** A line that the log viewer is asked to show. */
  logTarget: { source: LogSource; line: number; takesFocus: boolean } | null;
}

const UNSELECTED = { selectedId: null, run: null, sources: [], tab: null, logTarget: null };

export const useRuns = create<RunsState>(() => ({ runs: [], problems: [], ...UNSELECTED }));

const launchedSources = new Map<string, RunSource[]>();
let following = new AbortController();

export function rememberSources(id: string, sources: RunSource[]): void {
  launchedSources.set(id, sources);
}

export function selectRun(id: string | null): void {
  following.abort();
  following = new AbortController();
  useRuns.setState({ ...UNSELECTED, selectedId: id, sources: launchedSources.get(id ?? '') ?? [] });
  if (id === null) return;

  const { signal } = following;
  const loadSources = async (): Promise<void> => {
    const sources = await api.runs.files({ id });
    if (!signal.aborted) useRuns.setState({ sources });
  };
  const onRun = (run: RunView): void => {
    const isNewlyJudged = run.outcome && !useRuns.getState().run?.outcome;
    useRuns.setState({ run });
    if (isNewlyJudged && !launchedSources.has(id)) attempt(loadSources());
  };
  const polling = keepPolling((tag) => api.runs.follow({ id, tag }, { signal }), onRun, signal);
  attempt(polling);
  // A run that cannot be opened must not look as if it were still loading.
  polling.catch(() => useRuns.getState().run ?? selectRun(null));
}

export function followRunList(): void {
  let isFirst = true;
  const onList = (list: Pick<RunsState, 'runs' | 'problems'>): void => {
    useRuns.setState(list);
    // After a crash or a reload, whatever still runs is what matters most.
    const live = list.runs.find(({ exists, phase, fleet }) => !fleet && (exists || phase === 'watching'));
    if (isFirst && live) selectRun(live.id);
    isFirst = false;
  };
  attempt(keepPolling((tag) => api.runs.list({ tag }), onList));
}

export function showInLog(source: LogSource, line: number, { takesFocus = true } = {}): void {
  useRuns.setState({ tab: source, logTarget: { source, line, takesFocus } });
}

export async function destroyInstance(id: string): Promise<void> {
  for (const reason of await api.runs.destroy({ id })) toast('bad', reason);
}
