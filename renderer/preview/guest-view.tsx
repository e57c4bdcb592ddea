import type { ReactNode } from 'react';
import type { GuestView as Guest } from '../../app/contract/preview.ts';
import { formatBytes, formatPlace } from '../../app/contract/wording.ts';
import { revealLine } from '../document/store.ts';
import { Notice } from '../ui/tone.tsx';

const SHOWN_CHARACTERS = 50_000;

export function GuestView({ guest: { parts, yaml, overwritten, notes } }: { guest: Guest }): ReactNode {
  return (
    <div className="stack">
      <table className="table parts">
        <thead>
          <tr>
            <th>Part</th>
            <th>Handled as</th>
            <th>From</th>
            <th className="number">Size</th>
          </tr>
        </thead>
        <tbody>
          {parts.map(({ name, type, bytes, file, line }, index) => (
            <tr key={index}>
              <td className="mono">{name}</td>
              <td className="mono">{type === 'text/x-not-multipart' ? 'unrecognised, so ignored' : type}</td>
              <td>
                <Place file={file} line={line} />
              </td>
              <td className="number">{formatBytes(bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {overwritten.map(({ key, file, line, byFile, byLine }, index) => (
        <Notice key={index} tone="warning">
          <code>{key}</code> at <Place file={file} line={line} /> is overwritten by{' '}
          <Place file={byFile} line={byLine} />.
        </Notice>
      ))}
      {notes.map((note, index) => (
        <Notice key={index} tone="info">
          {note}
        </Notice>
      ))}
      <h3>Merged cloud-config</h3>
      {yaml === '' ? (
        <p className="muted">There is none.</p>
      ) : (
        <pre className="code-block" data-testid="merged">
          {yaml.slice(0, SHOWN_CHARACTERS)}
          {yaml.length > SHOWN_CHARACTERS && '…'}
        </pre>
      )}
    </div>
  );
}

function Place({ file, line }: { file: string; line: number }): ReactNode {
  return (
    <button type="button" className="link" onClick={() => revealLine(file, line)}>
      {formatPlace({ file, line })}
    </button>
  );
}
