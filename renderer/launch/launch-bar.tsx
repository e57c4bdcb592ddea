import { Play, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { info } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { ask } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { MODIFIER_KEY } from '../ui/theme.ts';
import { attempt } from '../ui/toasts.tsx';
import { launch, launchProvider, useLaunch } from './launch.ts';
import { OptionsDialog } from './options-dialog.tsx';

const PROVIDERS = Object.entries(info.carriers).map(([id, { label }]): Choice => [id, label]);
const TARGETS: Choice[] = [['', 'Any image'], ...info.targets.map(({ id, label }): Choice => [id, label])];

export function LaunchBar(): ReactNode {
  const { provider, image, target } = useSettings();
  const isStarting = useLaunch((state) => state.isStarting);
  const images = info.providers.find(({ id }) => id === provider)?.images;
  return (
    <div className="bar">
      <Select
        aria-label="Provider"
        value={provider}
        choices={PROVIDERS}
        onChange={(id) => useSettings.setState({ provider: id })}
      />
      {images ? (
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
      )}
      <IconButton
        icon={SlidersHorizontal}
        label="Launch options"
        onClick={() => void ask((close) => <OptionsDialog close={close} />)}
      />
      <span className="fill" />
      <Button
        icon={Play}
        look="primary"
        title={`${MODIFIER_KEY}Enter`}
        disabled={isStarting}
        onClick={() => attempt(launch())}
      >
        {launchProvider(provider) === provider ? 'Launch' : 'Try in the sandbox'}
      </Button>
    </div>
  );
}

/** The options that change what a launch means must not be forgotten inside their dialog. */
export function LaunchFlags(): ReactNode {
  const { fault, offline, verbatim } = useSettings();
  return (
    <>
      {verbatim && <span className="badge">verbatim</span>}
      {offline && <span className="badge">offline</span>}
      {fault && <span className="badge warning">fault: {fault}</span>}
    </>
  );
}
