// Launching several, a group or a builder, and what can be done to a fleet afterwards.
import { useState } from 'react';
import type { ReactNode } from 'react';
import { resourceNameSchema } from '../../app/contract/fleets.ts';
import { DEFAULT_PARALLEL, MAX_COUNT } from '../../app/contract/launch-terms.ts';
import type { PostBootStep } from '../../app/contract/steps.ts';
import type { RunView } from '../../app/contract/views.ts';
import { api } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { launch, launchRequest, withOverrides } from '../launch/launch.ts';
import { selectRun } from '../runs/store.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, TextInput } from '../ui/fields.tsx';
import { toast } from '../ui/toasts.tsx';
import { StepsEditor, filledIn } from './steps-editor.tsx';

interface Several {
  count: number;
  parallel: number;
  steps: PostBootStep[];
}

export async function launchSeveral(provider: string, asGroup: boolean): Promise<void> {
  const several = await ask<Several>((close) => <SeveralDialog asGroup={asGroup} close={close} />);
  if (several) await launch(provider, { ...several, asGroup, follow: asGroup });
}

function SeveralDialog({ asGroup, close }: { asGroup: boolean; close: Close<Several> }): ReactNode {
  const [count, setCount] = useState('3');
  const [parallel, setParallel] = useState(String(DEFAULT_PARALLEL));
  const [steps, setSteps] = useState<PostBootStep[]>([]);
  const run = (): void => close({ count: Number(count), parallel: Number(parallel), steps: filledIn(steps) });
  return (
    <Dialog
      title={asGroup ? 'Create a managed group' : 'Launch several'}
      isWide
      close={close}
      submit={{ label: asGroup ? 'Create' : 'Launch them', run }}
    >
      <p className="muted">
        {asGroup
          ? 'The user-data goes into a template. The cloud makes the members from it and replaces those that are lost, also while Firstboot is closed.'
          : 'Each gets the same user-data, a key of its own and a verdict of its own.'}
      </p>
      <div className="fields">
        <CountField label="How many" least={1} value={count} onChange={setCount} />
        <CountField
          label="How many run their steps at once"
          least={1}
          value={parallel}
          onChange={setParallel}
        />
      </div>
      <StepsEditor steps={steps} onChange={setSteps} isForGroup={asGroup} />
    </Dialog>
  );
}

function CountField({
  label,
  least,
  ...rest
}: {
  label: string;
  least: number;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <Field label={label}>
      <TextInput type="number" required min={least} max={MAX_COUNT} {...rest} />
    </Field>
  );
}

export async function askToBake(provider: string): Promise<void> {
  const text =
    'One builder is launched. If it is ready, it is cleaned of its identity and becomes an image. It is destroyed either way.';
  const bake = await ask<string>((close) => <NameDialog title="Bake an image" text={text} close={close} />);
  if (bake) await launch(provider, { bake });
}

function NameDialog({
  title,
  text,
  close,
}: {
  title: string;
  text: string;
  close: Close<string>;
}): ReactNode {
  const [name, setName] = useState('');
  const run = (): void => {
    const { error } = resourceNameSchema.safeParse(name);
    if (error) throw new Error(`The name ${error.issues[0]?.message}.`);
    close(name);
  };
  return (
    <Dialog title={title} close={close} submit={{ label: 'Bake', run }}>
      <p className="muted">{text}</p>
      <Field label="Name of the image">
        <TextInput className="input mono" placeholder="web-base" value={name} onChange={setName} />
      </Field>
    </Dialog>
  );
}

export async function askForSteps(run: RunView): Promise<void> {
  const id = await ask<string>((close) => <StepsDialog run={run} close={close} />);
  if (id) selectRun(id);
}

function StepsDialog({ run, close }: { run: RunView; close: Close<string> }): ReactNode {
  const [steps, setSteps] = useState<PostBootStep[]>([{ kind: 'run', command: '' }]);
  const start = async (): Promise<void> => {
    const { timeoutSeconds, checkRetrySeconds, checkUser } = useSettings.getState();
    const options = {
      steps: filledIn(steps),
      timeoutSeconds,
      checkRetrySeconds,
      checkUser: checkUser || undefined,
    };
    close((await api.fleets.revisit({ id: run.id, options })).id);
  };
  return (
    <Dialog
      title={`Steps on every member of ${run.name}`}
      isWide
      close={close}
      submit={{ label: 'Run them', run: start, isDisabled: filledIn(steps).length === 0 }}
    >
      <StepsEditor steps={steps} onChange={setSteps} isForGroup={run.kind === 'group'} />
    </Dialog>
  );
}

export async function askToResize(run: RunView): Promise<void> {
  await ask((close) => <ResizeDialog run={run} close={close} />);
}

function ResizeDialog({ run: { id, group }, close }: { run: RunView; close: Close<never> }): ReactNode {
  const [size, setSize] = useState(String(group?.size ?? 1));
  const resize = async (): Promise<void> => {
    await withOverrides(({ yes = false }) => api.fleets.resize({ id, size: Number(size), yes }));
    close(null);
  };
  return (
    <Dialog title="Resize the group" close={close} submit={{ label: 'Resize', run: resize }}>
      <CountField label="How many" least={0} value={size} onChange={setSize} />
      <small>The cloud chooses which members go.</small>
    </Dialog>
  );
}

export async function updateGroup({ id, provider }: RunView): Promise<void> {
  const { userData, options } = launchRequest(provider ?? '');
  const template = await withOverrides((overrides) =>
    api.fleets.update({ id, userData, options: { ...options, ...overrides } }),
  );
  if (template)
    toast('good', `New members are made from ${template}. Those that there are keep their user-data.`);
}
