import { create } from 'zustand';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { Project } from '../../app/contract/project.ts';
import { requirePreset } from '../clouds/preset-dialog.tsx';
import { formOf, useClouds } from '../clouds/store.ts';
import { api, codeOf, messageOf } from '../connection/api.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { askToNotify } from '../runs/notify.ts';
import { destroyInstance, rememberSources, selectRun } from '../runs/store.ts';
import { confirm } from '../ui/dialog.tsx';
import { attempt } from '../ui/toasts.tsx';

export const useLaunch = create<{ isStarting: boolean; replacing: { id: string; provider: string } | null }>(
  () => ({
    isStarting: false,
    /** The run whose instance goes once the next launch has started. */
    replacing: null,
  }),
);

/** The refusals that a user may overrule, and how. */
const OVERRIDES: Record<string, { title: string; yes: string; options: Partial<LaunchOptions> }> = {
  'empty-user-data': {
    title: 'The user-data is empty',
    yes: 'Launch it empty',
    options: { allowEmpty: true },
  },
  'lint-errors': { title: 'This will not do what was meant', yes: 'Launch anyway', options: { force: true } },
  'needs-consent': { title: 'This costs money', yes: 'Agree and launch', options: { yes: true } },
};

/** A provider that Firstboot only encodes for is rehearsed in the sandbox. */
export function launchProvider(chosen: string): string {
  return formOf(chosen) ? chosen : 'sandbox';
}

/** The document and the choices beside the Launch button, as they are just now. */
export function launchRequest(provider: string): {
  userData: Omit<Project, 'checks'>;
  options: Partial<LaunchOptions>;
} {
  const { checks, ...userData } = currentProject();
  const { image, user, offline, fault, checkUser, verbatim, trace, gzip, checkRetrySeconds, timeoutSeconds } =
    useSettings.getState();
  const { preset } = useClouds.getState();
  const where =
    preset?.provider === provider
      ? { ...preset, preset: preset.name }
      : {
          provider,
          ...(provider === 'sandbox' && {
            image: image || undefined,
            user: user || undefined,
            offline,
            fault,
          }),
        };
  const how = {
    gzip,
    verbatim,
    trace: trace && !verbatim,
    checks,
    checkUser: checkUser || undefined,
    checkRetrySeconds,
    timeoutSeconds,
  };
  return { userData, options: { ...where, ...how } };
}

export async function launch(
  provider: string = launchProvider(useSettings.getState().provider),
  shape: Partial<LaunchOptions> = {},
): Promise<void> {
  if (useLaunch.getState().isStarting) return;
  useLaunch.setState({ isStarting: true });
  askToNotify();
  try {
    if (!(await requirePreset(provider))) return;
    const { parts } = useDocument.getState();
    const { userData, options } = launchRequest(provider);
    const { id } =
      (await withOverrides((overrides) =>
        api.runs.launch({ userData, options: { ...options, ...shape, ...overrides } }),
      )) ?? {};
    if (id === undefined) return;
    rememberSources(id, parts);
    selectRun(id);
    const { replacing } = useLaunch.getState();
    useLaunch.setState({ replacing: null });
    // On a cloud that takes minutes, and Launch need not wait for it.
    if (replacing) attempt(destroyInstance(replacing.id));
  } finally {
    useLaunch.setState({ isStarting: false });
  }
}

/** Sends a request again for each refusal that the user overrules. Null if they do not. */
export async function withOverrides<Answer>(
  send: (overrides: Partial<LaunchOptions>) => Promise<Answer>,
  overrides: Partial<LaunchOptions> = {},
): Promise<Answer | null> {
  try {
    return await send(overrides);
  } catch (error) {
    const override = OVERRIDES[String(codeOf(error))];
    if (!override || Object.keys(override.options).every((name) => name in overrides)) throw error;
    const insists = await confirm(override.title, messageOf(error), override.yes);
    return insists ? withOverrides(send, { ...overrides, ...override.options }) : null;
  }
}
