import { FileCode, GitCompareArrows, History, Share2, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunView } from '../../app/contract/views.ts';
import { plural } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { playRecording } from '../replay/store.ts';
import { openUserData } from '../runs/cause-places.ts';
import { selectRun, useRuns } from '../runs/store.ts';
import { IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { attempt, toast } from '../ui/toasts.tsx';
import { askToCompare } from './compare-dialog.tsx';
import { askToShare } from './share-dialog.tsx';

/** What can be done with a run's recording. */
export function RunTools({ run }: { run: RunView }): ReactNode {
  const { id, name, phase, isReplay, sent, delivery } = run;
  const hasOthers = useRuns(({ runs }) => runs.some((other) => other.id !== id));
  return (
    <>
      <IconButton
        icon={FileCode}
        label="Open its user-data"
        disabled={!sent && !delivery?.held?.bytes}
        onClick={() => attempt(openUserData(id, false))}
      />
      {!isReplay && (
        <IconButton
          icon={History}
          label="Replay"
          disabled={phase === 'watching'}
          onClick={() => attempt(playRecording({ runId: id }))}
        />
      )}
      <IconButton
        icon={GitCompareArrows}
        label="Compare with another run"
        disabled={!hasOthers}
        onClick={() => attempt(askToCompare(run))}
      />
      <IconButton icon={Share2} label="Share" onClick={() => attempt(askToShare(id, name))} />
    </>
  );
}

export function ClearHistory(): ReactNode {
  const hasPast = useRuns(({ runs }) => runs.some(({ exists, phase }) => !exists && phase !== 'watching'));
  return (
    hasPast && <IconButton icon={Trash2} label="Delete the history" onClick={() => attempt(clearHistory())} />
  );
}

async function clearHistory(): Promise<void> {
  const text =
    'The recordings of all past runs are gone for good. A run stays if it is being watched or its instance exists.';
  if (!(await confirm('Delete the history?', text, 'Delete', { destroys: true }))) return;
  const { run } = useRuns.getState();
  if (!run?.exists && (run?.isReplay || run?.phase !== 'watching')) selectRun(null);
  toast('good', `Deleted ${plural(await api.history.clear(), 'recording')}.`);
}
