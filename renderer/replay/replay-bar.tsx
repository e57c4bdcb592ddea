import { FastForward, Film, Pause, Play, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { selectRun } from '../runs/store.ts';
import { IconButton } from '../ui/button.tsx';
import { Select } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import './replay.css';
import { jumpTo, scrubTo, setPlaying, useReplay } from './store.ts';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16].map((speed): Choice => [String(speed), `${speed}×`]);
const KEY_STEPS: Record<string, number> = { ArrowLeft: -0.02, ArrowRight: 0.02 };

export function ReplayBar(): ReactNode {
  const { outline, runId, time, isPlaying, speed, skipsIdle } = useReplay();
  if (!outline) return null;
  const { times, marks, isRedacted, isCutShort } = outline;
  const length = times.at(-1) ?? 0;
  const jump = (index: string): void => {
    const mark = marks[Number(index)];
    if (index !== '' && mark) attempt(jumpTo(mark));
  };
  return (
    <div className="bar replay-bar tinted busy" role="group" aria-label="Replay">
      <strong className="row toned recording-label" title="Nothing is running. This happened earlier.">
        <Film /> Recording
      </strong>
      {isRedacted && <span className="badge">redacted</span>}
      {isCutShort && <span className="badge warning">cut short</span>}
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? 'Pause' : 'Play'}
        onClick={() => setPlaying(!isPlaying)}
      />
      <input
        type="range"
        className="fill"
        aria-label="Position"
        aria-valuetext={formatClock(time)}
        max={length}
        value={Math.round(time)}
        onChange={({ target }) => scrubTo(target.valueAsNumber)}
        onKeyDown={(event) => {
          // Its own step is a millisecond.
          const step = KEY_STEPS[event.key];
          if (!step) return;
          event.preventDefault();
          scrubTo(Math.max(0, Math.min(length, time + step * length)));
        }}
      />
      <span className="muted elapsed">
        {formatClock(time)} / {formatClock(length)}
      </span>
      <Select
        aria-label="Speed"
        value={String(speed)}
        choices={SPEEDS}
        onChange={(chosen) => useReplay.setState({ speed: Number(chosen) })}
      />
      <IconButton
        icon={FastForward}
        label="Skip idle time"
        aria-pressed={skipsIdle}
        onClick={() => useReplay.setState({ skipsIdle: !skipsIdle })}
      />
      <Select
        aria-label="Jump to"
        className="input jump"
        value=""
        choices={[
          ['', 'Jump to…'],
          ...marks.map(({ label, isError }, index): Choice => [
            String(index),
            isError ? `Error: ${label}` : label,
          ]),
        ]}
        onChange={jump}
      />
      <IconButton icon={X} label="Close the recording" onClick={() => selectRun(runId)} />
    </div>
  );
}

function formatClock(milliseconds: number): string {
  const tenths = Math.floor(milliseconds / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}
