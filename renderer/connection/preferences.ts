import { create } from 'zustand';
import type { Preferences } from '../../app/contract/window.ts';
import { attempt } from '../ui/toasts.tsx';
import { api, info } from './api.ts';

export const usePreferences = create<Preferences>(() => info.preferences);

/** Main keeps them, because the web host has another origin, and so another localStorage, at each start. */
export function remember(fields: Partial<Preferences>): void {
  usePreferences.setState(fields);
  attempt(api.window.remember(fields));
}
