import { RotateCw, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cause } from '../../app/run/events.ts';
import { api } from '../connection/api.ts';
import { applyFix } from '../document/text.ts';
import { previewRequest } from '../preview/store.ts';
import { goToCause } from '../runs/cause-places.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { attempt, toast } from '../ui/toasts.tsx';
import { launch, useLaunch } from './launch.ts';

/** Where lint knows a certain fix for the line, it is applied and launched. Otherwise the user edits first. */
export async function fixAndRelaunch(runId: string, cause: Cause): Promise<void> {
  const place = await goToCause(cause);
  if (!place) return;
  useLaunch.setState({ replacing: runId });
  const { findings } = await api.preview(previewRequest('wire'));
  const fixable = findings.find(
    ({ file, line, fix, severity }) =>
      fix && severity !== 'info' && file === place.name && (line ?? 1) === place.line,
  );
  if (!fixable || !applyFix(fixable)) return;
  toast('good', `Fixed line ${place.line}: ${fixable.fix?.title}.`);
  await launch();
}

export function RelaunchBar(): ReactNode {
  const { replacing, isStarting } = useLaunch();
  if (!replacing) return null;
  return (
    <div className="bar tinted busy">
      <span className="fill clip">Make your fix, then relaunch. The old instance is destroyed.</span>
      <Button icon={RotateCw} look="primary" disabled={isStarting} onClick={() => attempt(launch())}>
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
