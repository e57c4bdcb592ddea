import { create } from 'zustand';
import type { MaskedDocument } from '../../app/contract/teach-api.ts';

interface PresenterState {
  isOn: boolean;
  /** Nothing is drawn while the stores still hold what was loaded under the other mode. */
  isSwitching: boolean;
  /** `keys` are those of the parts that main has looked at. */
  document: (MaskedDocument & { keys: number[] }) | null;
}

export const PRESENTER_KEY = 'F9';

export const usePresenter = create<PresenterState>(() => ({
  isOn: false,
  isSwitching: false,
  document: null,
}));

export function useIsPresenting(): boolean {
  return usePresenter(({ isOn }) => isOn);
}

/** Null if the part may be shown as it is, and undefined for as long as that is not known. */
export function useMaskedPart(key: number | undefined): string | null | undefined {
  return usePresenter(({ isOn, document }) =>
    isOn ? document?.parts[document.keys.indexOf(key ?? 0)] : null,
  );
}
