import { api } from '../connection/api.ts';
import { coalesced, repeatPolls } from '../connection/pacing.ts';
import { currentProject, useDocument } from '../document/store.ts';
import { forgetLogs } from '../logs/log-viewer.tsx';
import { reloadPreview } from '../preview/store.ts';
import { reloadReplay } from '../replay/store.ts';
import { selectRun, useRuns } from '../runs/store.ts';
import { attempt, clearToasts } from '../ui/toasts.tsx';
import { usePresenter } from './store.ts';

// A reload in front of a class must not bring the secrets back.
const STORAGE_KEY = 'presenting';

export async function togglePresenter(): Promise<void> {
  if (usePresenter.getState().isSwitching) return;
  usePresenter.setState({ isSwitching: true });
  try {
    await setPresenting(!usePresenter.getState().isOn);
    // The document comes first, so that its secrets are known in the runs too.
    await maskDocument();
    await Promise.all([repeatPolls(), reloadReplay()]);
    await maskDocument();
  } catch (error) {
    // What is in the store may be from before the masking.
    selectRun(null);
    throw error;
  } finally {
    clearToasts();
    forgetLogs();
    reloadPreview();
    usePresenter.setState({ isSwitching: false });
  }
}

/** Call it before anything is loaded that could hold a secret. */
export async function restorePresenter(): Promise<void> {
  if (sessionStorage.getItem(STORAGE_KEY)) await setPresenting(true);
  const update = coalesced(async () => {
    const masking = maskDocument();
    attempt(masking);
    await Promise.allSettled([masking]);
  });
  useDocument.subscribe(update);
  useRuns.subscribe((now, before) => now.sources !== before.sources && update());
}

async function setPresenting(isOn: boolean): Promise<void> {
  await api.presenter.set({ isOn });
  usePresenter.setState({ isOn, document: null });
  document.documentElement.classList.toggle('presenting', isOn);
  sessionStorage.setItem(STORAGE_KEY, isOn ? 'yes' : '');
}

async function maskDocument(): Promise<void> {
  if (!usePresenter.getState().isOn) return;
  const keys = useDocument.getState().parts.map(({ key }) => key);
  usePresenter.setState({
    document: { ...(await api.presenter.mask({ userData: currentProject() })), keys },
  });
}
