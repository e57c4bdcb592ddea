import { create } from 'zustand';
import { api, info } from '../connection/api.ts';
import { useRuns } from '../runs/store.ts';
import { attempt } from '../ui/toasts.tsx';

export const useSandboxImages = create(() => ({ images: info.sandbox.images }));

/** Keeps the images that were baked, here or by the CLI, among those on offer. */
export function followBakedImages(): void {
  const load = (): void =>
    attempt(
      api.fleets
        .bakedImages()
        .then((baked) => useSandboxImages.setState({ images: [...info.sandbox.images, ...baked] })),
    );
  useRuns.subscribe((now, before) => now.run?.baked && !before.run?.baked && load());
  window.addEventListener('focus', load);
  load();
}
