import { KeyRound, RefreshCw, Trash2 } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { ReactNode } from 'react';
import type { Catalog, CloudForm, Preset } from '../../app/contract/clouds.ts';
import { placementSchema } from '../../app/contract/clouds.ts';
import {
  describeCloudInit,
  describeLifetime,
  formatMemory,
  formatPrice,
  formatTtl,
} from '../../app/contract/wording.ts';
import { api, info } from '../connection/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, Select, TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import { listAccounts, showAccounts } from './accounts-dialog.tsx';
import './clouds.css';
import { NetworkFields } from './network-fields.tsx';
import { Picker } from './picker.tsx';
import { choosePreset, chosenIn, formOf, loadPresets, useClouds } from './store.ts';
import { useAnswer } from './use-answer.ts';

const TTLS = [1800, 3600, 7200, 28_800, 86_400, 604_800];

/** True if a preset was saved. Without `preset`, a new one is made. */
export async function editPreset(form: CloudForm, preset: Preset | null): Promise<boolean> {
  return (await ask<true>((close) => <PresetDialog form={form} saved={preset} close={close} />)) ?? false;
}

/** For a cloud that has no preset yet, the user makes one first. False if they back out. */
export async function requirePreset(provider: string): Promise<boolean> {
  const form = formOf(provider);
  return !form || useClouds.getState().preset !== null || editPreset(form, null);
}

function newPreset({ id }: CloudForm): Preset {
  const taken = new Set(useClouds.getState().presets.map(({ name }) => name));
  let number = 1;
  while (taken.has(`${id}-${number}`)) number += 1;
  return { ...placementSchema.parse({}), provider: id, name: `${id}-${number}` };
}

function PresetDialog({
  form,
  saved,
  close,
}: {
  form: CloudForm;
  saved: Preset | null;
  close: Close<true>;
}): ReactNode {
  const [draft, setDraft] = useState(() => saved ?? newPreset(form));
  const [refreshes, setRefreshes] = useState(0);
  const change = (changes: Partial<Preset>): void => setDraft((before) => ({ ...before, ...changes }));
  const { provider, account, region, ttlSeconds } = draft;
  const { value: listed } = useAnswer(listAccounts, refreshes);
  const askForCatalog = useCallback(
    () => api.clouds.catalog({ provider, account, region, isRefresh: refreshes > 0 }),
    [provider, account, region, refreshes],
  );
  const { value: catalog, problem, isPending: isLoading } = useAnswer(askForCatalog);
  const accounts = listed?.accounts.filter((other) => other.provider === provider) ?? [];
  const { size, image } = chosenIn(catalog, draft);
  // What is on show is saved by name, so that a preset does not change when the defaults do.
  const preset = {
    ...draft,
    account: account ?? accounts[0]?.name,
    region: region ?? catalog?.region,
    size: draft.size ?? size?.id,
    image: draft.image ?? image?.id,
  };

  const save = async (): Promise<void> => {
    const name = preset.name.trim();
    if (name !== saved?.name && useClouds.getState().presets.some((other) => other.name === name))
      throw new Error(`Another preset is already named ${name}.`);
    await api.presets.save(preset);
    if (saved && saved.name !== name) await api.presets.remove(saved);
    choosePreset({ provider, name });
    await loadPresets();
    close(true);
  };
  const remove = async (old: Preset): Promise<void> => {
    await api.presets.remove(old);
    await loadPresets();
    close(null);
  };
  const refresh = (): void => setRefreshes((count) => count + 1);
  const ttls = [...new Set([...TTLS, ttlSeconds ?? 7200])].toSorted((left, right) => left - right);
  return (
    <Dialog
      title={`Launch on ${info.carriers[provider].label}`}
      isWide
      close={close}
      submit={{ label: 'Save', run: save, isDisabled: preset.name.trim() === '' || isLoading || !catalog }}
      extras={
        saved && (
          <Button icon={Trash2} look="danger" onClick={() => attempt(remove(saved))}>
            Delete preset
          </Button>
        )
      }
    >
      <div className="fields">
        <Field label="Preset name">
          <TextInput value={draft.name} onChange={(name) => change({ name })} />
        </Field>
        <Field label="Account">
          <Select
            value={preset.account ?? 'None'}
            disabled={accounts.length === 0}
            choices={accounts.map(({ name }) => [name, name])}
            onChange={(name) => change({ account: name })}
          />
        </Field>
        <div className="row beside-fields">
          <Button icon={KeyRound} onClick={() => attempt(showAccounts(form).then(refresh))}>
            Accounts…
          </Button>
          <IconButton icon={RefreshCw} label="Ask the API afresh" onClick={refresh} />
        </div>
      </div>
      {problem && !isLoading && <Notice tone="warning">{problem}</Notice>}
      {!catalog && isLoading && <Notice tone="busy">Asking what there is to choose from…</Notice>}
      {catalog && (
        <div className="pickers" aria-busy={isLoading}>
          <Picker
            label="Region"
            choices={catalog.regions.map(describeRegion)}
            value={preset.region ?? ''}
            onChange={(id) => change({ region: id, size: undefined, image: undefined })}
          />
          <Picker
            label="Size"
            choices={catalog.sizes.map(describeSize)}
            value={preset.size ?? ''}
            onChange={(id) => change({ size: id })}
          />
          <Picker
            label="Image"
            takesAnyId
            choices={catalog.images.map(describeImage)}
            value={preset.image ?? ''}
            onChange={(id) => change({ image: id })}
          />
        </div>
      )}
      {image?.hasCloudInit === false && (
        <Notice tone="warning">This image has no cloud-init, so nothing will read the user-data.</Notice>
      )}
      {size && image && size.architecture !== image.architecture && (
        <Notice tone="warning">
          The size is {size.architecture}, and the image is {image.architecture}.
        </Notice>
      )}
      <Field
        label="Time to live"
        hint={describeLifetime(ttlSeconds, info.carriers[provider].label, form.enforcesTtl)}
      >
        <Select
          value={String(ttlSeconds ?? '')}
          choices={[...ttls.map((seconds): Choice => [String(seconds), formatTtl(seconds)]), ['', 'None']]}
          onChange={(seconds) => change({ ttlSeconds: seconds ? Number(seconds) : null })}
        />
      </Field>
      <NetworkFields
        form={form}
        draft={draft}
        change={change}
        defaultUser={image?.user ?? form.defaultUser}
      />
    </Dialog>
  );
}

function describeRegion({ id, label }: Catalog['regions'][number]): Choice {
  return [id, label === id ? id : `${id} · ${label}`];
}

function describeSize({ id, cpus, memoryMb, hourlyPrice }: Catalog['sizes'][number]): Choice {
  return [
    id,
    [hourlyPrice !== null && `${formatPrice(hourlyPrice)}/h`, id, `${cpus} CPU, ${formatMemory(memoryMb)}`]
      .filter(Boolean)
      .join(' · '),
  ];
}

function describeImage({ id, label, hasCloudInit }: Catalog['images'][number]): Choice {
  return [id, [label, describeCloudInit(hasCloudInit)].filter(Boolean).join(' · ')];
}
