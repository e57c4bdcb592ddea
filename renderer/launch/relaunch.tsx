import { RotateCw, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cause } from '../../app/run/events.ts';
import { api } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { applyFix } from '../document/text.ts';
import { previewRequest } from '../preview/store.ts';
import { goToCause } from '../runs/cause-places.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { attempt, toast } from '../ui/toasts.tsx';
import { launch, useLaunch } from './launch.ts';

/** Where lint knows a certain fix for the line, it is applied and launched. Otherwise the user edits first. */
export async function fixAndRelaunch(run: { id: string; provider: string }, cause: Cause): Promise<void> {
  const place = await goToCause(cause);
  if (!place) return;
  useLaunch.setState({ replacing: run });
  const { findings } = await api.preview(previewRequest('wire'));
  const fixable = findings.find(
    ({ file, line, fix, severity }) =>
      fix && severity !== 'info' && file === place.name && (line ?? 1) === place.line,
  );
  if (!fixable || !applyFix(fixable)) return;
  toast('good', `Fixed line ${place.line}: ${fixable.fix?.title}.`);
  await relaunch(run.provider);
}

/** Where the old run was. A fix to a rehearsal must not go to a cloud that is chosen by now. */
function relaunch(provider: string): Promise<void> {
  if (provider !== 'sandbox') useSettings.setState({ provider });
  return launch(provider);
}

export function RelaunchBar(): ReactNode {
  const { replacing, isStarting } = useLaunch();
  if (!replacing) return null;
  return (
    <div className="bar tinted busy">
      <span className="fill" style={{ padding: 'var(--space-1)' }}>
        Make your fix. Relaunching destroys the old instance.
      </span>
      <Button
        icon={RotateCw}
        look="primary"
        isBusy={isStarting}
        onClick={() => attempt(relaunch(replacing.provider))}
      >
        Relaunch
      </Button>
      <IconButton
        icon={X}
        label="Keep the old instance"
        onClick={() => useLaunch.setState({ replacing: null })}
      />
    </div>
  );
}
