import { useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import type { DecodedView, NamedBytes } from '../../app/contract/documents.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import { api, messageOf } from '../connection/api.ts';
import { looseFiles } from '../document/store.ts';
import type { PartFile } from '../document/store.ts';
import { bytesOf, textOf } from '../document/text.ts';
import { useIsPresenting } from '../presenter/store.ts';
import { StepChain } from '../preview/step-chain.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, TextArea } from '../ui/fields.tsx';
import { Notice } from '../ui/tone.tsx';
import { tabStopIfScrolling } from '../ui/focus.ts';
import { replaceDocument } from './open.tsx';

const SHOWN_CHARACTERS = 2000;
const SHOWN_PARTS = 8;

/** Shows the layers of `file`, or of whatever is pasted, and gives the parts inside. */
export function askToDecode(file?: NamedBytes): Promise<PartFile[] | null> {
  return ask<PartFile[]>((close) => <DecodeDialog file={file} close={close} />);
}

export async function decodeIntoEditor(file?: NamedBytes): Promise<void> {
  const files = await askToDecode(file);
  if (files) await replaceDocument(looseFiles(files));
}

function DecodeDialog({
  file,
  close,
}: {
  file: NamedBytes | undefined;
  close: Close<PartFile[]>;
}): ReactNode {
  const [pasted, setPasted] = useState('');
  const [result, setResult] = useState<DecodedView | string | null>(null);
  useEffect(() => {
    const stale = new AbortController();
    if (file || pasted !== '') {
      api
        .decode(file ?? { name: 'The pasted text', bytes: bytesOf(pasted) }, { signal: stale.signal })
        .then(setResult, (error: unknown) => {
          if (!stale.signal.aborted) setResult(messageOf(error));
        });
    }
    return () => stale.abort();
  }, [file, pasted]);

  const shown = file || pasted !== '' ? result : null;
  const files = shown && typeof shown !== 'string' ? shown.files : [];
  const isDisabled = !files.some(({ bytes }) => textOf(bytes) !== null && bytes[0] !== 0x1f);
  return (
    <Dialog
      title={file ? `Decode ${file.name}` : 'Decode user-data'}
      close={close}
      submit={{ label: 'Edit the parts', run: () => close(files), isDisabled }}
      isWide
    >
      {!file && (
        <Field
          label="Encoded user-data"
          hint="Any stack of base64, gzip and MIME, as a console or an API shows it."
        >
          <TextArea value={pasted} onChange={setPasted} />
        </Field>
      )}
      {typeof shown === 'string' ? <Notice tone="bad">{shown}</Notice> : shown && <Layers {...shown} />}
    </Dialog>
  );
}

function Layers({ layers, problems, files }: DecodedView): ReactNode {
  const isPresenting = useIsPresenting();
  return (
    <>
      <h3>Layers, from the outside in</h3>
      {layers.length === 0 ? (
        <p>None. It is not encoded.</p>
      ) : (
        <StepChain label="Layers" steps={layers.map(({ kind, bytes }) => ({ label: kind, bytes }))} />
      )}
      {problems.map(({ code, message }, index) => (
        <Notice key={index} tone={code.startsWith('double') ? 'warning' : 'bad'}>
          {message}
        </Notice>
      ))}
      {files.slice(0, SHOWN_PARTS).map(({ name, bytes }, index) => (
        <div key={index} className="field">
          <h3>
            {name} · {formatBytes(bytes.length)}
          </h3>
          <pre className="code-block decoded-text" ref={tabStopIfScrolling}>
            {isPresenting
              ? 'Hidden in presenter mode.'
              : (textOf(bytes)?.slice(0, SHOWN_CHARACTERS) ?? 'Not text.')}
          </pre>
        </div>
      ))}
      {files.length > SHOWN_PARTS && <p className="muted">And {files.length - SHOWN_PARTS} more.</p>}
    </>
  );
}
