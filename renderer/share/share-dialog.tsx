import { useCallback, useState } from 'react';
import type { ReactNode } from 'react';
import { SECRET_LABELS } from '../../app/contract/share.ts';
import type { ExportFormat, Hidden } from '../../app/contract/share.ts';
import { useAnswer } from '../clouds/use-answer.ts';
import { api } from '../connection/api.ts';
import { saveAsFile } from '../files/save-as-file.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check, Field, Select } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { Notice } from '../ui/tone.tsx';
import './share.css';

const FORMATS: Record<ExportFormat, { label: string; extension: string; hint: string }> = {
  html: {
    label: 'HTML report',
    extension: 'html',
    hint: 'One page with the timeline, causes and logs. It opens offline.',
  },
  markdown: {
    label: 'Markdown',
    extension: 'md',
    hint: 'For a bug report: causes, user-data and the end of each log.',
  },
  recording: { label: 'Recording', extension: 'ndjson', hint: 'Every event, for another Firstboot to play.' },
};
const CHOICES = Object.entries(FORMATS).map(([id, { label }]): Choice<ExportFormat> => [
  id as ExportFormat,
  label,
]);

export async function askToShare(id: string, name: string): Promise<void> {
  await ask((close) => <ShareDialog id={id} name={name} close={close} />);
}

function ShareDialog({ id, name, close }: { id: string; name: string; close: Close<never> }): ReactNode {
  const [format, setFormat] = useState<ExportFormat>('html');
  const [isRedacted, setIsRedacted] = useState(true);
  const { value: hidden, problem } = useAnswer(
    useCallback((signal: AbortSignal) => api.share.preview({ id }, { signal }), [id]),
  );
  const save = async (): Promise<void> => {
    // Not the run's name, which may be the very address that is hidden.
    const isSaved = await saveAsFile(
      'Save the export',
      `firstboot-${id.replace(':', '-')}.${FORMATS[format].extension}`,
      (path, overwrite) => api.share.save({ id, format, isRedacted, path, overwrite }),
    );
    if (isSaved) close(null);
  };
  return (
    <Dialog title={`Share ${name}`} close={close} submit={{ label: 'Export…', run: save }} isWide>
      <Field label="Format" hint={FORMATS[format].hint}>
        <Select value={format} choices={CHOICES} onChange={setFormat} />
      </Field>
      <Check
        label="Hide secrets"
        hint="Passwords, tokens, private keys, secret variables and public addresses, inside encoded data too."
        value={isRedacted}
        onChange={setIsRedacted}
      />
      {problem && <Notice tone="bad">{problem}</Notice>}
      {!isRedacted && (
        <Notice tone="warning">The export will hold the user-data and the logs exactly as they were.</Notice>
      )}
      {isRedacted &&
        !problem &&
        (hidden ? <HiddenList hidden={hidden} /> : <Notice tone="busy">Looking for secrets…</Notice>)}
    </Dialog>
  );
}

function HiddenList({ hidden }: { hidden: Hidden[] }): ReactNode {
  return (
    <>
      <h3>{hidden.length > 0 ? 'What will be hidden' : 'Nothing was found to hide'}</h3>
      {hidden.length > 0 && (
        <ul className="stack" aria-label="Hidden">
          {hidden.map(({ kind, count, places, samples }) => (
            <li key={kind} className="field">
              <p>
                <strong>{SECRET_LABELS[kind]}</strong> <span className="badge">{count}</span>{' '}
                <small>in {places.join(', ')}</small>
              </p>
              {samples.length > 0 && <pre className="code-block">{samples.join('\n')}</pre>}
            </li>
          ))}
        </ul>
      )}
      <small>
        A secret is found by its shape, or by the name that it is given. Read the export before you pass it
        on.
      </small>
    </>
  );
}
