import { warningTime } from '../../app/contract/launch-terms.ts';
import { formatTimeLeft } from '../../app/contract/wording.ts';
import { desktop } from '../connection/api.ts';
import { notify } from '../runs/notify.ts';
import { useRuns } from '../runs/store.ts';
import { toast } from '../ui/toasts.tsx';

const CLOCK_MS = 1000;

/** Warns before a time to live ends, and before a page that shows billing instances is left. */
export function remindOfInstances(): void {
  const warned = new Set<string>();
  setInterval(() => {
    const now = Date.now();
    for (const { id, name, exists, order, startedAt, fleet } of useRuns.getState().runs) {
      if (!exists || fleet || !order?.expiresAt || warned.has(id)) continue;
      if (now < warningTime(Date.parse(startedAt), Date.parse(order.expiresAt))) continue;
      warned.add(id);
      const text = `${name} is destroyed when its time to live ends: ${formatTimeLeft(order.expiresAt, now)}.`;
      toast('warning', text);
      notify(id, 'An instance is about to go', text);
    }
  }, CLOCK_MS);

  // Electron asks in a dialog of its own, which can also destroy them.
  if (desktop) return;
  window.addEventListener('beforeunload', (event) => {
    if (useRuns.getState().runs.some(({ exists, order }) => exists && order)) event.preventDefault();
  });
}
