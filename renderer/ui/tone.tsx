import { CircleCheck, CircleDashed, CircleX, Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'good' | 'warning' | 'bad' | 'busy' | 'idle' | 'info';

// Each tone has its own shape, so that colour is never the only signal.
const ICONS = {
  good: CircleCheck,
  warning: TriangleAlert,
  bad: CircleX,
  busy: LoaderCircle,
  idle: CircleDashed,
  info: Info,
};

export function toneClass(tone: Tone): string {
  return tone === 'info' ? 'busy' : tone;
}

export function ToneIcon({ tone, label }: { tone: Tone; label?: string }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <Icon
      className={`toned ${toneClass(tone)} ${tone === 'busy' ? 'spin' : ''}`}
      {...(label && { role: 'img', 'aria-label': label })}
    />
  );
}

export function Notice({
  tone,
  children,
  action,
}: {
  tone: Tone;
  children: ReactNode;
  action?: ReactNode;
}): ReactNode {
  return (
    <div className={`notice tinted ${toneClass(tone)}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <ToneIcon tone={tone} />
      <div className="fill">{children}</div>
      {action}
    </div>
  );
}

/** Messages mark commands and keys with backticks. The result is still text, never markup. */
export function Prose({ text }: { text: string }): ReactNode {
  return text
    .split(/`([^`]+)`/)
    .map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece));
}
