import { create } from 'zustand';
import { remember } from '../connection/preferences.ts';

/** A hidden pane is not remembered: both show what may still be billing, so each start begins with them. */
export const usePanes = create(() => ({ sidebar: true, run: true, resets: 0 }));

export function togglePane(pane: 'sidebar' | 'run'): void {
  usePanes.setState((shown) => ({ [pane]: !shown[pane] }));
}

export function resetPanes(): void {
  remember({ panes: {} });
  usePanes.setState(({ resets }) => ({ sidebar: true, run: true, resets: resets + 1 }));
}
