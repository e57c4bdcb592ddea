import { FlaskConical, Play, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Preset } from '../../app/contract/clouds.ts';
import { editPreset } from '../clouds/preset-dialog.tsx';
import { PresetLine } from '../clouds/preset-line.tsx';
import { choosePreset, formOf, useClouds } from '../clouds/store.ts';
import { info } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { MoreMenu } from '../fleets/more-menu.tsx';
import { useSandboxImages } from './sandbox-images.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { ask } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { MODIFIER_KEY } from '../ui/theme.ts';
import { attempt } from '../ui/toasts.tsx';
import { launch, launchProvider, useLaunch } from './launch.ts';
import './launch.css';
import { OptionsDialog } from './options-dialog.tsx';

const PROVIDERS = Object.entries(info.carriers).map(([id, { label }]): Choice => [id, label]);
const TARGETS: Choice[] = [['', 'Any image'], ...info.targets.map(({ id, label }): Choice => [id, label])];

export function LaunchBar(): ReactNode {
  const provider = useSettings((settings) => settings.provider);
  const isStarting = useLaunch((state) => state.isStarting);
  const preset = useClouds((state) => state.preset);
  const form = formOf(provider);
  const isRehearsal = launchProvider(provider) !== provider;
  return (
    <>
      <div className="bar launch-bar">
        <Select
          aria-label="Provider"
          value={provider}
          choices={PROVIDERS}
          onChange={(id) => useSettings.setState({ provider: id })}
        />
        {preset ? <PresetChoice preset={preset} /> : <ImageChoice />}
        <IconButton
          icon={SlidersHorizontal}
          label="Launch options"
          onClick={() => void ask((close) => <OptionsDialog close={close} />)}
        />
        <MoreMenu provider={provider} />
        <Button
          icon={isRehearsal ? FlaskConical : Play}
          look="primary"
          aria-label={isRehearsal ? 'Try in the sandbox' : undefined}
          title={`${isRehearsal ? 'Try in the sandbox' : 'Launch'} (${MODIFIER_KEY}Enter)`}
          isBusy={isStarting}
          onClick={() => attempt(launch())}
        >
          {isRehearsal ? (
            <span>
              Try<span className="if-roomy"> in the sandbox</span>
            </span>
          ) : (
            'Launch'
          )}
        </Button>
      </div>
      {form && (
        <div className="bar preset-line" data-testid="preset">
          {preset ? (
            <PresetLine form={form} preset={preset} />
          ) : (
            <>
              <button type="button" className="link" onClick={() => attempt(editPreset(form, null))}>
                Set up a preset…
              </button>
              <span className="fill" />
            </>
          )}
          <IconButton
            icon={FlaskConical}
            label="Try in the sandbox"
            disabled={isStarting}
            onClick={() => attempt(launch('sandbox'))}
          />
        </div>
      )}
    </>
  );
}

function PresetChoice({ preset: { provider, name } }: { preset: Preset }): ReactNode {
  const presets = useClouds((state) => state.presets).filter((other) => other.provider === provider);
  return (
    <Select
      aria-label="Preset"
      value={name}
      choices={presets.map((other) => [other.name, other.name])}
      onChange={(chosen) => choosePreset({ provider, name: chosen })}
    />
  );
}

/** Outside the sandbox, it only tells lint what kind of image to expect. */
function ImageChoice(): ReactNode {
  const { provider, image, target } = useSettings();
  const images = useSandboxImages((state) => state.images);
  return provider === 'sandbox' ? (
    <Select
      aria-label="Image"
      value={image || (images[0]?.id ?? '')}
      choices={images.map(({ id, label }) => [id, label])}
      onChange={(id) => useSettings.setState({ image: id })}
    />
  ) : (
    <Select
      aria-label="Image"
      value={target}
      choices={TARGETS}
      onChange={(id) => useSettings.setState({ target: id })}
    />
  );
}

/** The options that change what a launch means must not be forgotten inside their dialog. */
export function LaunchFlags(): ReactNode {
  const { provider, fault, offline, verbatim } = useSettings();
  const isSandbox = launchProvider(provider) === 'sandbox';
  return (
    <>
      {verbatim && <span className="badge">verbatim</span>}
      {isSandbox && offline && <span className="badge">offline</span>}
      {isSandbox && fault && <span className="badge warning">fault: {fault}</span>}
    </>
  );
}
