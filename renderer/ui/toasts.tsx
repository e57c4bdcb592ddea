import { X } from 'lucide-react';
import type { ReactNode } from 'react';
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
const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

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

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== gone) }));
}

export function Toasts(): ReactNode {
  const { toasts } = useToasts();
  return (
    <div className="toasts stack">
      {toasts.map((shown) => (
        <Notice
          key={shown.text}
          tone={shown.tone}
          action={<IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />}
        >
          {shown.text}
        </Notice>
      ))}
    </div>
  );
}
