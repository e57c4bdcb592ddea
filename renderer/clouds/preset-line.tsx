import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CloudForm, Preset } from '../../app/contract/clouds.ts';
import { describeLifetime, formatPrice, formatTtl } from '../../app/contract/wording.ts';
import { info } from '../connection/api.ts';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { ToneIcon } from '../ui/tone.tsx';
import { editPreset } from './preset-dialog.tsx';
import { chosenIn, useClouds } from './store.ts';

/** What one click on Launch would create, what it costs and how long it lives. */
export function PresetLine({ form, preset }: { form: CloudForm; preset: Preset }): ReactNode {
  const { catalog, problem } = useClouds();
  const { size, image } = chosenIn(catalog, preset);
  const { ttlSeconds } = preset;
  const what = [preset.region ?? catalog?.region, size?.id ?? preset.size, image?.label ?? preset.image]
    .filter(Boolean)
    .join(' · ');
  const trouble = problem ?? (image?.hasCloudInit === false ? 'This image has no cloud-init.' : null);
  return (
    <>
      {trouble && (
        <span className="row" title={trouble}>
          <ToneIcon tone="warning" label={trouble} />
        </span>
      )}
      <small className="clip" title={what}>
        {what}
      </small>
      {typeof size?.hourlyPrice === 'number' && (
        <span className="badge">{formatPrice(size.hourlyPrice)}/h</span>
      )}
      <span
        className={`badge ${ttlSeconds === null ? 'warning' : ''}`}
        title={describeLifetime(ttlSeconds, info.carriers[form.id].label, form.enforcesTtl)}
      >
        {ttlSeconds === null ? 'no time limit' : formatTtl(ttlSeconds)}
      </span>
      <span className="fill" />
      <IconButton icon={Pencil} label="Edit the preset" onClick={() => attempt(editPreset(form, preset))} />
      <IconButton icon={Plus} label="New preset" onClick={() => attempt(editPreset(form, null))} />
    </>
  );
}
