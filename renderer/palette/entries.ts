// What the palette offers beside commands.
import { usePreferences } from '../connection/preferences.ts';
import { baseName } from '../document/store.ts';
import { clearRecent, openRecent } from '../files/recent.ts';
import { usePresenter } from '../presenter/store.ts';
import { describeStatus } from '../runs/status.ts';
import { selectRun, useRuns } from '../runs/store.ts';
import { attempt } from '../ui/toasts.tsx';
import type { Entry } from './palette.tsx';

export function recentEntries(): Entry[] {
  const { recent } = usePreferences.getState();
  if (recent.length === 0 || usePresenter.getState().isOn) return [];
  return [
    ...recent.map(({ path }) => ({
      group: 'Recent',
      label: baseName(path),
      detail: path,
      run: () => attempt(openRecent(path)),
    })),
    { group: 'Recent', label: 'Clear the List', run: clearRecent },
  ];
}

export function runEntries(): Entry[] {
  return useRuns
    .getState()
    .runs.filter(({ fleet }) => !fleet)
    .map(({ id, name, verdict, phase, exists, startedAt }) => ({
      group: 'Runs',
      label: name,
      detail: [
        describeStatus(verdict, phase).label,
        exists && 'running',
        new Date(startedAt).toLocaleString(),
        id,
      ]
        .filter(Boolean)
        .join(' · '),
      run: () => selectRun(id),
    }));
}
