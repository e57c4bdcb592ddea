import { useState } from 'react';
import type { ReactNode } from 'react';
import { api } from '../connection/api.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check, Field, TextInput } from '../ui/fields.tsx';
import { askToNotify } from './notify.ts';
import { rememberSources, selectRun } from './store.ts';

let lastUsed = { destination: '', keyFile: '' };

export async function askToAttach(): Promise<void> {
  const id = await ask<string>((close) => <AttachDialog close={close} />);
  if (id) selectRun(id);
}

function AttachDialog({ close }: { close: Close<string> }): ReactNode {
  const [destination, setDestination] = useState(lastUsed.destination);
  const [keyFile, setKeyFile] = useState(lastUsed.keyFile);
  const [passphrase, setPassphrase] = useState('');
  const [expects, setExpects] = useState(false);
  const [allowEmpty, setAllowEmpty] = useState(false);

  const attach = async (): Promise<void> => {
    askToNotify();
    lastUsed = { destination, keyFile };
    const { checks, ...userData } = currentProject();
    const { timeoutSeconds, checkRetrySeconds, checkUser } = useSettings.getState();
    const { id } = await api.runs.attach({
      destination: destination.trim(),
      keyFile: keyFile.trim() || undefined,
      passphrase: passphrase || undefined,
      expected: expects ? userData : undefined,
      options: {
        timeoutSeconds,
        checkRetrySeconds,
        allowEmpty,
        ...(expects && { checks, checkUser: checkUser || undefined }),
      },
    });
    if (expects) rememberSources(id, useDocument.getState().parts);
    close(id);
  };
  return (
    <Dialog
      title="Watch a host"
      close={close}
      submit={{ label: 'Watch', run: attach, isDisabled: destination.trim() === '' }}
    >
      <Field label="Host" hint="Mid-boot or long after. Your ssh configuration, agent and known hosts apply.">
        <TextInput
          className="input mono"
          placeholder="user@host:port, or an alias"
          value={destination}
          onChange={setDestination}
        />
      </Field>
      <div className="fields">
        <Field label="Key file">
          <TextInput
            className="input mono"
            placeholder="as ssh would choose"
            value={keyFile}
            onChange={setKeyFile}
          />
        </Field>
        <Field label="Passphrase">
          <TextInput
            type="password"
            placeholder="if the key has one"
            value={passphrase}
            onChange={setPassphrase}
          />
        </Field>
      </div>
      <Check
        label="It should hold the user-data in the editor"
        hint="Proves delivery, and runs the checks."
        value={expects}
        onChange={setExpects}
      />
      <Check label="It may have no user-data at all" value={allowEmpty} onChange={setAllowEmpty} />
    </Dialog>
  );
}
