import { useState } from 'react';
import type { ReactNode } from 'react';
import type { Preset } from '../../app/contract/clouds.ts';
import type { Where } from '../../app/contract/fleets.ts';
import type { PostBootStep } from '../../app/contract/steps.ts';
import { api } from '../connection/api.ts';
import { currentProject, useDocument, useSettings } from '../document/store.ts';
import { pickPath } from '../files/picker.tsx';
import { StepsEditor, filledIn } from '../fleets/steps-editor.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check, Field, TextArea, TextInput } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { askToNotify } from './notify.ts';
import { rememberSources, selectRun } from './store.ts';

/** Its members are reached as the preset says: by its port, its jump host and its kind of address. */
interface Group {
  where: Where;
  name: string;
  preset: Preset;
}

let lastUsed = { hosts: '', user: '', keyFile: '' };

export async function askToAttach(group?: Group): Promise<void> {
  const id = await ask<string>((close) => <AttachDialog group={group} close={close} />);
  if (id) selectRun(id);
}

function AttachDialog({ group, close }: { group: Group | undefined; close: Close<string> }): ReactNode {
  const [hosts, setHosts] = useState(lastUsed.hosts);
  const [user, setUser] = useState(lastUsed.user);
  const [keyFile, setKeyFile] = useState(lastUsed.keyFile);
  const [passphrase, setPassphrase] = useState('');
  const [expects, setExpects] = useState(false);
  const [allowEmpty, setAllowEmpty] = useState(false);
  const [steps, setSteps] = useState<PostBootStep[]>([]);

  const attach = async (): Promise<void> => {
    askToNotify();
    lastUsed = { hosts, user, keyFile };
    const { checks, ...userData } = currentProject();
    const { timeoutSeconds, checkRetrySeconds, checkUser } = useSettings.getState();
    const request = {
      keyFile: keyFile.trim() || undefined,
      passphrase: passphrase || undefined,
      expected: expects ? userData : undefined,
      options: {
        timeoutSeconds,
        checkRetrySeconds,
        allowEmpty,
        steps: filledIn(steps),
        ...(expects && { checks, checkUser: checkUser || undefined }),
      },
    };
    const { id } = await (group
      ? api.fleets.watchGroup({
          ...request,
          ...group,
          login: { ...group.preset, user: user.trim() || undefined },
        })
      : api.runs.attach({ ...request, hosts }));
    if (expects) rememberSources(id, useDocument.getState().parts);
    close(id);
  };
  const readHostsFile = async (): Promise<void> => {
    const path = await pickPath('open', 'Open a file with one host a line');
    if (path) setHosts(new TextDecoder().decode((await api.files.read({ path, kind: 'user-data' })).bytes));
  };
  return (
    <Dialog
      title={group ? `Watch ${group.name}` : 'Watch a host'}
      close={close}
      submit={{ label: 'Watch', run: attach, isDisabled: !group && hosts.trim() === '' }}
      extras={!group && <Button onClick={() => attempt(readHostsFile())}>Hosts file…</Button>}
    >
      {group ? (
        <Field label="Log in as" hint="With your own key. Nothing of the group is changed.">
          <TextInput
            className="input mono"
            placeholder="as ssh would choose"
            value={user}
            onChange={setUser}
          />
        </Field>
      ) : (
        <Field
          label="Host"
          hint="One a line, mid-boot or long after. Your ssh configuration, agent and known hosts apply."
        >
          <TextArea
            className="input mono hosts"
            placeholder="user@host:port, or an alias"
            value={hosts}
            onChange={setHosts}
          />
        </Field>
      )}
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
      <StepsEditor steps={steps} onChange={setSteps} isForGroup={group !== undefined} />
    </Dialog>
  );
}
