import { FileText, FolderOpen } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { NamedBytes } from '../../app/contract/documents.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { currentProject, useDocument } from '../document/store.ts';
import { bytesOf } from '../document/text.ts';
import { pickPath } from '../files/picker.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check, Field, TextArea } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { rememberSources, selectRun, useRuns } from './store.ts';

export async function askToExplain(logs: NamedBytes[]): Promise<void> {
  const id = await ask<string>((close) => <ExplainDialog initial={logs} close={close} />);
  if (!id) return;
  selectRun(id);
  useRuns.setState({ tab: 'causes' });
}

function ExplainDialog({ initial, close }: { initial: NamedBytes[]; close: Close<string> }): ReactNode {
  const [files, setFiles] = useState(initial);
  const [pasted, setPasted] = useState('');
  const [usesEditor, setUsesEditor] = useState(false);
  const logs = pasted.trim() === '' ? files : [...files, { name: 'pasted log', bytes: bytesOf(pasted) }];

  const addFile = async (): Promise<void> => {
    const path = await pickPath('open', 'Open a log or a collect-logs archive');
    if (path) setFiles([...files, await api.files.read({ path, kind: 'log' })]);
  };
  const explain = async (): Promise<void> => {
    const { id } = await api.runs.explain({ logs, userData: usesEditor ? currentProject() : undefined });
    if (usesEditor) rememberSources(id, useDocument.getState().parts);
    close(id);
  };
  const extras = (
    <Button icon={FolderOpen} onClick={() => attempt(addFile())}>
      Add a file…
    </Button>
  );
  return (
    <Dialog
      title="Explain saved logs"
      close={close}
      submit={{ label: 'Explain', run: explain, isDisabled: logs.length === 0 }}
      extras={extras}
      isWide
    >
      {files.map(({ name, bytes }, index) => (
        <p key={index} className="row">
          <FileText className="muted" /> {name} <small>{formatBytes(bytes.length)}</small>
        </p>
      ))}
      {initial.length === 0 && (
        <Field
          label="Log excerpt"
          hint="From cloud-init.log, cloud-init-output.log or the console. One line can be enough."
        >
          <TextArea value={pasted} onChange={setPasted} />
        </Field>
      )}
      <Check
        label="The editor holds the user-data that was sent"
        hint="Causes then name its lines."
        value={usesEditor}
        onChange={setUsesEditor}
      />
    </Dialog>
  );
}
