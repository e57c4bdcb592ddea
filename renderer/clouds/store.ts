import { create } from 'zustand';
import type { Catalog, CloudForm, Preset } from '../../app/contract/clouds.ts';
import { api, info, messageOf } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { attempt } from '../ui/toasts.tsx';

interface CloudsState {
  presets: Preset[];
  /** The one that Launch uses. Null unless a cloud is chosen and has one. */
  preset: Preset | null;
  /** For that preset's account and region. */
  catalog: Catalog | null;
  problem: string | null;
}

export const useClouds = create<CloudsState>(() => ({
  presets: [],
  preset: null,
  catalog: null,
  problem: null,
}));

export function formOf(provider: string): CloudForm | undefined {
  return info.clouds.find(({ id }) => id === provider);
}

/** What a preset's names stand for. One that it leaves open is the catalogue's default. */
export function chosenIn(
  catalog: Catalog | null,
  { size, image }: Pick<Preset, 'size' | 'image'>,
): { size: Catalog['sizes'][number] | undefined; image: Catalog['images'][number] | undefined } {
  return {
    size: catalog?.sizes.find(({ id }) => id === (size ?? catalog.defaults.size)),
    image: catalog?.images.find(({ id }) => id === (image ?? catalog.defaults.image)),
  };
}

export function choosePreset({ provider, name }: Pick<Preset, 'provider' | 'name'>): void {
  useSettings.setState(({ presets }) => ({ presets: { ...presets, [provider]: name } }));
}

export async function loadPresets(): Promise<void> {
  useClouds.setState({ presets: await api.presets.list() });
  settle();
}

export function followPresets(): void {
  useSettings.subscribe(settle);
  // The CLI may have changed them.
  window.addEventListener('focus', () => attempt(loadPresets()));
  attempt(loadPresets());
}

export async function loadCatalog(): Promise<void> {
  const { preset } = useClouds.getState();
  if (!preset) return;
  const result = await api.clouds.catalog({ ...preset, isRefresh: false }).then(
    (catalog) => ({ catalog, problem: null }),
    (error: unknown) => ({ catalog: null, problem: messageOf(error) }),
  );
  if (useClouds.getState().preset === preset) useClouds.setState(result);
}

function settle(): void {
  const { provider, presets: chosen } = useSettings.getState();
  const state = useClouds.getState();
  const candidates = state.presets.filter((preset) => preset.provider === provider);
  const preset = candidates.find(({ name }) => name === chosen[provider]) ?? candidates[0] ?? null;
  if (JSON.stringify(preset) === JSON.stringify(state.preset)) return;
  useClouds.setState({ preset, catalog: null, problem: null });
  void loadCatalog();
}
