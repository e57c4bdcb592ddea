import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { create } from 'zustand';
import { messageOf, useConnection } from '../connection/api.ts';
import { IconButton } from './button.tsx';
import { Notice } from './tone.tsx';
import type { Tone } from './tone.tsx';

interface Toast {
  tone: Tone;
  text: string;
}

const SHOWN_MS = 4000;
const MOST_SHOWN = 4;
const useToasts = create<{ toasts: Toast[]; hosts: HTMLElement[] }>(() => ({ toasts: [], hosts: [] }));

/** Bad news and warnings stay until they are dismissed. */
export function toast(tone: Tone, text: string): void {
  const added = { tone, text };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((other) => other.text !== text), added].slice(-MOST_SHOWN),
  }));
  if (tone !== 'bad' && tone !== 'warning') setTimeout(() => dismiss(added), SHOWN_MS);
}

/** Starts something that the user asked for, and tells them if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => {
    if (!useConnection.getState().isLost) toast('bad', messageOf(error));
  });
}

export function copyText(text: string, what: string): void {
  attempt(navigator.clipboard.writeText(text).then(() => toast('good', `Copied ${what}.`)));
}

export function clearToasts(): void {
  useToasts.setState({ toasts: [] });
}

/** Outside a modal dialog a toast would be dimmed and out of reach. Gives the function that ends this. */
export function hostToasts(dialog: HTMLElement): () => void {
  useToasts.setState(({ hosts }) => ({ hosts: [...hosts, dialog] }));
  return () => useToasts.setState(({ hosts }) => ({ hosts: hosts.filter((other) => other !== dialog) }));
}

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== gone) }));
}

export function Toasts(): ReactNode {
  const { toasts, hosts } = useToasts();
  return createPortal(
    <div className="toasts stack" aria-live="polite">
      {toasts.map((shown) => (
        <Notice
          key={shown.text}
          tone={shown.tone}
          action={<IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />}
        >
          {shown.text}
        </Notice>
      ))}
    </div>,
    hosts.at(-1) ?? document.body,
  );
}
