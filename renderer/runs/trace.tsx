import type { ReactNode } from 'react';
import { formatPlace } from '../../app/contract/wording.ts';
import type { TraceEntry } from '../../app/run/fold.ts';
import { attempt } from '../ui/toasts.tsx';
import { ToneIcon } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';
import { goToCause } from './cause-places.ts';
import { formatMilliseconds } from './timeline.tsx';

export function Trace({ entries }: { entries: TraceEntry[] }): ReactNode {
  return (
    <div className="fill scroll padded" role="tabpanel" aria-label="Trace">
      <table className="table trace">
        <thead>
          <tr>
            <th>Exit</th>
            <th className="number">Took</th>
            <th>Line</th>
            <th>Command</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry, index) => (
            <tr key={index}>
              <td>
                <span className="row">
                  <ToneIcon {...markOf(entry)} />
                  {entry.exitCode ?? 'none'}
                </span>
              </td>
              <td className="number">{entry.durationMs !== null && formatMilliseconds(entry.durationMs)}</td>
              <td>
                <button type="button" className="link" onClick={() => attempt(goToCause(entry))}>
                  {formatPlace(entry)}
                </button>
              </td>
              <td className="mono">{entry.command.split('\n')[0]}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function markOf({ exitCode, isHandled }: TraceEntry): { tone: Tone; label?: string } {
  if (exitCode === null) return { tone: 'idle' };
  if (exitCode === 0) return { tone: 'good' };
  return isHandled ? { tone: 'info', label: 'The script handles this' } : { tone: 'bad', label: 'failed' };
}
