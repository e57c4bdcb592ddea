import { attempt } from './toasts.tsx';

/** The work, or else what it needs. */
export type Action = (() => unknown) | { needs: string };

export function perform(action: Action): void {
  if (typeof action === 'function') attempt(Promise.resolve(action()));
}
