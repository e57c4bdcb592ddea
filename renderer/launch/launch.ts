import { create } from 'zustand';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import { api, codeOf, info, messageOf } from '../connection/api.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { askToNotify } from '../runs/notify.ts';
import { rememberSources, selectRun } from '../runs/store.ts';
import { confirm } from '../ui/dialog.tsx';

export const useLaunch = create<{ isStarting: boolean; replacing: string | null }>(() => ({
  isStarting: false,
  /** The run whose instance goes once the next launch has started. */
  replacing: null,
}));

/** The refusals that a user may overrule, and how. */
const OVERRIDES: Record<string, { title: string; yes: string; options: Partial<LaunchOptions> }> = {
  'empty-user-data': {
    title: 'The user-data is empty',
    yes: 'Launch it empty',
    options: { allowEmpty: true },
  },
  'lint-errors': { title: 'This will not do what was meant', yes: 'Launch anyway', options: { force: true } },
};

/** A provider that Firstboot only encodes for is rehearsed in the sandbox. */
export function launchProvider(chosen: string): string {
  return info.providers.some(({ id }) => id === chosen) ? chosen : 'sandbox';
}

export async function launch(): Promise<void> {
  if (useLaunch.getState().isStarting) return;
  useLaunch.setState({ isStarting: true });
  askToNotify();
  try {
    const { parts } = useDocument.getState();
    const id = await start({});
    if (id === null) return;
    rememberSources(id, parts);
    selectRun(id);
    const { replacing } = useLaunch.getState();
    useLaunch.setState({ replacing: null });
    if (replacing) await api.runs.destroy({ id: replacing });
  } finally {
    useLaunch.setState({ isStarting: false });
  }
}

async function start(overrides: Partial<LaunchOptions>): Promise<string | null> {
  const { checks, ...userData } = currentProject();
  const { provider, image, user, checkUser, verbatim, trace, ...settings } = useSettings.getState();
  const options = {
    ...settings,
    provider: launchProvider(provider),
    image: image || undefined,
    user: user || undefined,
    checkUser: checkUser || undefined,
    verbatim,
    trace: trace && !verbatim,
    checks,
    ...overrides,
  };
  try {
    return (await api.runs.launch({ userData, options })).id;
  } catch (error) {
    const override = OVERRIDES[String(codeOf(error))];
    if (!override) throw error;
    const insists = await confirm(override.title, messageOf(error), override.yes);
    return insists ? start({ ...overrides, ...override.options }) : null;
  }
}
