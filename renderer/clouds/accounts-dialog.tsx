import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { AccountView, CloudForm } from '../../app/contract/clouds.ts';
import { MEMORY_ONLY } from '../../app/contract/launch-terms.ts';
import { api, info, messageOf } from '../connection/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog, ask, confirm } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, Select, TextInput } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Notice, ToneIcon } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';
import './clouds.css';
import { formOf, loadCatalog } from './store.ts';
import { useAnswer } from './use-answer.ts';

export function listAccounts(): ReturnType<typeof api.accounts.list> {
  return api.accounts.list();
}

export async function showAccounts(form?: CloudForm): Promise<void> {
  await ask((close) => <AccountsDialog first={form ?? (info.clouds[0] as CloudForm)} close={close} />);
  void loadCatalog();
}

function AccountsDialog({ first, close }: { first: CloudForm; close: Close<never> }): ReactNode {
  const [round, setRound] = useState(0);
  const { value, problem } = useAnswer(listAccounts, round);
  const reload = (): void => setRound((count) => count + 1);
  const add = (): void => attempt(ask((done) => <AddDialog first={first} close={done} />).then(reload));
  const { accounts = [], problems = [] } = value ?? {};
  return (
    <Dialog
      title="Accounts"
      isWide
      close={close}
      extras={
        <Button icon={Plus} onClick={add}>
          Add an account…
        </Button>
      }
    >
      <p className="muted">
        Firstboot finds the accounts in each provider's CLI and environment variables, and never changes them.
      </p>
      {!value && !problem && <Notice tone="busy">Looking for accounts…</Notice>}
      {value && accounts.length === 0 && (
        <Notice tone="info">None was found. Sign in with a provider's CLI, or add one here.</Notice>
      )}
      <ul className="rows" aria-label="Accounts">
        {accounts.map((account) => (
          <AccountRow key={`${account.provider} ${account.name}`} account={account} onRemoved={reload} />
        ))}
      </ul>
      {accounts.some(({ origin }) => origin === MEMORY_ONLY) && (
        <Notice tone="warning">
          There is no keychain here, and Firstboot writes no secret to a file. An account in memory only is
          forgotten when Firstboot ends, and is needed again to destroy what it launched.
        </Notice>
      )}
      {[...problems, ...(problem ? [problem] : [])].map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
    </Dialog>
  );
}

function AccountRow({ account, onRemoved }: { account: AccountView; onRemoved: () => void }): ReactNode {
  const { provider, name, origin, isTyped } = account;
  const [result, setResult] = useState<{ tone: Tone; text: string }>({ tone: 'idle', text: '' });
  const test = (): void => {
    setResult({ tone: 'busy', text: '' });
    api.accounts.test(account).then(
      (label) => setResult({ tone: 'good', text: `It works, and is ${label}.` }),
      (error: unknown) => setResult({ tone: 'bad', text: messageOf(error) }),
    );
  };
  const remove = async (): Promise<void> => {
    if (
      !(await confirm(
        `Remove ${name}?`,
        'What was launched with it keeps running, and cannot be destroyed from here without it.',
        'Remove',
        { destroys: true },
      ))
    )
      return;
    await api.accounts.remove(account).finally(onRemoved);
  };
  return (
    <li className="row">
      <ToneIcon tone={result.tone} />
      <div className="fill">
        <strong>{name}</strong> <span className="muted">{info.carriers[provider].label}</span>
        <small className="clip" title={origin}>
          From {origin}
        </small>
        <p className="outcome" aria-live="polite">
          {result.text}
        </p>
      </div>
      {isTyped && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => attempt(remove())} />}
      <Button isBusy={result.tone === 'busy'} onClick={test}>
        Test
      </Button>
    </li>
  );
}

function AddDialog({ first, close }: { first: CloudForm; close: Close<never> }): ReactNode {
  const [form, setForm] = useState(first);
  const [name, setName] = useState('');
  const [values, setValues] = useState<Record<string, string>>({});
  const choose = (id: string): void => {
    setForm(formOf(id) ?? first);
    // One provider's secret must not be sent to another.
    setValues({});
  };
  const add = async (): Promise<void> => {
    await api.accounts.add({ provider: form.id, name, values });
    close(null);
  };
  return (
    <Dialog
      title="Add an account"
      close={close}
      submit={{ label: 'Test and add', run: add, isDisabled: name.trim() === '' }}
    >
      <div className="fields">
        <Field label="Cloud">
          <Select
            value={form.id}
            choices={info.clouds.map(({ id }) => [id, info.carriers[id].label])}
            onChange={choose}
          />
        </Field>
        <Field label="Account name">
          <TextInput placeholder="work" value={name} onChange={setName} />
        </Field>
      </div>
      {form.fields.map((field) => (
        <Field key={field.name} label={field.label}>
          <TextInput
            type={field.isSecret ? 'password' : 'text'}
            placeholder={field.isOptional ? 'optional' : ''}
            value={values[field.name] ?? ''}
            onChange={(value) => setValues({ ...values, [field.name]: value })}
          />
        </Field>
      ))}
      <small>Secrets go into this machine's keychain. Firstboot also looks in {form.lookedIn}.</small>
    </Dialog>
  );
}
