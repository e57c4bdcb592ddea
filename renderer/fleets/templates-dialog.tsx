import { Plus } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { ReactNode } from 'react';
import { whereSchema } from '../../app/contract/fleets.ts';
import type { TemplateDiff, Where } from '../../app/contract/fleets.ts';
import type { Preset } from '../../app/contract/clouds.ts';
import { plural } from '../../app/contract/wording.ts';
import { requirePreset } from '../clouds/preset-dialog.tsx';
import { useClouds } from '../clouds/store.ts';
import { useAnswer } from '../clouds/use-answer.ts';
import { api, info } from '../connection/api.ts';
import { looseFiles } from '../document/store.ts';
import { replaceDocument } from '../files/open.tsx';
import { launchRequest, withOverrides } from '../launch/launch.ts';
import { askToAttach } from '../runs/attach-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Diff } from '../ui/diff.tsx';
import { Field, Select, TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { attempt, toast } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import './fleets.css';

export async function browseGroups(provider: string): Promise<void> {
  const preset = (await requirePreset(provider)) && useClouds.getState().preset;
  if (!preset) return;
  const where = whereSchema.parse(preset);
  await ask((close) => <TemplatesDialog preset={preset} where={where} close={close} />);
}

function TemplatesDialog({
  preset,
  where,
  close,
}: {
  preset: Preset;
  where: Where;
  close: Close<never>;
}): ReactNode {
  const [round, setRound] = useState(0);
  const { value, problem } = useAnswer(
    useCallback(() => api.fleets.browse(where), [where]),
    round,
  );
  const [failure, setFailure] = useState<string | null>(null);
  const act = (work: Promise<unknown>): void =>
    void work.then(
      () => setFailure(null),
      (error: Error) => setFailure(error.message),
    );
  const { templates = [], groups = [] } = value ?? {};
  const open = async (id: string): Promise<void> => {
    const { files, problems } = await api.fleets.openTemplate({ where, id });
    if (files.length === 0) throw new Error(`${id} has no user-data.`);
    if (!(await replaceDocument(looseFiles(files)))) return;
    for (const text of problems) toast('warning', text);
    close(null);
  };
  const compare = async (id: string): Promise<void> => {
    const diff = await api.fleets.diffTemplate({ id, ...launchRequest(where.provider) });
    await ask((done) => <DiffDialog diff={diff} close={done} />);
  };
  const watch = (name: string): void => {
    close(null);
    attempt(askToAttach({ where, name, preset }));
  };
  const create = (): void =>
    act(
      ask((done) => <SaveDialog where={where} templates={templates.map(({ id }) => id)} close={done} />).then(
        () => setRound(round + 1),
      ),
    );
  return (
    <Dialog
      title={`Groups and templates on ${info.carriers[where.provider].label}${value ? `, ${value.region}` : ''}`}
      isWide
      close={close}
      extras={
        <Button icon={Plus} disabled={!value} onClick={create}>
          Template from the editor…
        </Button>
      }
    >
      {!value && !problem && <Notice tone="busy">Looking for groups and templates…</Notice>}
      {(problem ?? failure) && <Notice tone="bad">{problem ?? failure}</Notice>}
      {value && <h3>Groups</h3>}
      <ul className="rows" aria-label="Groups">
        {groups.map(({ name, size }) => (
          <li key={name} className="row">
            <span className="fill clip">{name}</span>
            <small>{plural(size, 'member')}</small>
            <Button onClick={() => watch(name)}>Watch…</Button>
          </li>
        ))}
      </ul>
      {value && groups.length === 0 && <p className="muted">There is no group here.</p>}
      {value && <h3>Templates</h3>}
      <ul className="rows" aria-label="Templates">
        {templates.map(({ id, label }) => (
          <li key={id} className="row">
            <span className="fill clip" title={id}>
              {label}
            </span>
            <Button onClick={() => act(compare(id))}>Compare</Button>
            <Button onClick={() => act(open(id))}>Open in the editor</Button>
          </li>
        ))}
      </ul>
      {value && templates.length === 0 && <p className="muted">There is no template here.</p>}
    </Dialog>
  );
}

function DiffDialog({ diff: { id, patch }, close }: { diff: TemplateDiff; close: Close<never> }): ReactNode {
  return (
    <Dialog title={`From ${id} to the editor`} isWide close={close}>
      {patch === '' ? (
        <Notice tone="good">They have the same user-data.</Notice>
      ) : (
        <Diff lines={patch.trimEnd().split('\n')} />
      )}
    </Dialog>
  );
}

function SaveDialog({
  where,
  templates,
  close,
}: {
  where: Where;
  templates: string[];
  close: Close<never>;
}): ReactNode {
  const [name, setName] = useState('');
  const [from, setFrom] = useState('');
  const save = async (): Promise<void> => {
    const { userData, options } = launchRequest(where.provider);
    const isNewVersion = templates.some((id) => id.replace(/:\d+$/, '') === name.trim());
    // The preset's size and image would otherwise replace those of the template that it is made from.
    const kept = from || isNewVersion ? { size: undefined, image: undefined } : {};
    const request = { name: name.trim(), from: from || undefined, userData };
    if (
      await withOverrides((overrides) =>
        api.fleets.saveTemplate({ ...request, options: { ...options, ...kept, ...overrides } }),
      )
    )
      close(null);
  };
  const bases: Choice[] = [['', 'The preset'], ...templates.map((id): Choice => [id, id])];
  return (
    <Dialog
      title="Template from the editor"
      close={close}
      submit={{ label: 'Create', run: save, isDisabled: name.trim() === '' }}
    >
      <Field
        label="Name of the template"
        hint={
          where.provider === 'aws'
            ? 'A name that is taken gets a new version, which is not made the default.'
            : undefined
        }
      >
        <TextInput className="input mono" placeholder="web-v2" value={name} onChange={setName} />
      </Field>
      <Field
        label="Size, image and network from"
        hint="The template is yours to keep. It has no launch key and no time to live."
      >
        <Select value={from} choices={bases} onChange={setFrom} />
      </Field>
    </Dialog>
  );
}
