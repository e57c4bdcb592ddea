import { toast } from '../ui/toasts.tsx';
import { describeStatus } from './status.ts';
import { selectRun, useRuns } from './store.ts';

/** Call it from a click: a browser ignores the question otherwise. */
export function askToNotify(): void {
  if (Notification.permission === 'default') void Notification.requestPermission();
}

export function announceEndedRuns(): void {
  useRuns.subscribe((now, before) => {
    if (now.runs === before.runs) return;
    for (const { id, name, verdict, phase, exists, fleet } of now.runs) {
      const wasWatching = before.runs.some((run) => run.id === id && run.phase === 'watching');
      if (!wasWatching || !verdict || fleet) continue;
      const { tone, label } = describeStatus(verdict, phase);
      if (id !== now.selectedId) toast(tone, `${label}: ${name}`);
      notify(id, `${label}: ${name}`, exists ? 'The instance is still running.' : '');
    }
  });
}

/** Only while the window is in the background. */
export function notify(runId: string, title: string, body: string): void {
  if (document.hasFocus() || Notification.permission !== 'granted') return;
  new Notification(title, { tag: runId, body }).addEventListener('click', () => {
    window.focus();
    selectRun(runId);
  });
}
