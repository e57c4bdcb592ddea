import type { ReactNode } from 'react';
import type { GzipMode } from '../../app/contract/launch-terms.ts';
import type { Fault } from '../../app/contract/launch.ts';
import { useSettings } from '../document/store.ts';
import { Dialog } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Check, Field, Select, TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';

const GZIP: Choice<GzipMode>[] = [
  ['auto', 'Only to fit'],
  ['always', 'Always'],
  ['never', 'Never'],
];
const FAULTS: Choice<Fault | ''>[] = [
  ['', 'None'],
  ['drop', 'Drop the user-data'],
  ['double-base64', 'Encode it once too often'],
  ['utf8-mangle', 'Pass its gzip through a UTF-8 string'],
];
const TIMEOUTS: Choice[] = [
  ['30', '30 seconds'],
  ['120', '2 minutes'],
  ['900', '15 minutes'],
  ['3600', '1 hour'],
  ['21600', '6 hours'],
];

const RETRIES: Choice[] = [
  ['0', 'Not at all'],
  ['10', '10 seconds'],
  ['60', '1 minute'],
  ['300', '5 minutes'],
];

export function OptionsDialog({ close }: { close: Close<never> }): ReactNode {
  const settings = useSettings();
  const set = useSettings.setState;
  return (
    <Dialog title="Launch options" close={close}>
      <div className="fields">
        <Field label="Compress">
          <Select value={settings.gzip} choices={GZIP} onChange={(gzip) => set({ gzip })} />
        </Field>
        <Field label="Retry checks">
          <Select
            value={String(settings.checkRetrySeconds)}
            choices={RETRIES}
            onChange={(seconds) => set({ checkRetrySeconds: Number(seconds) })}
          />
        </Field>
        <Field label="Give up after">
          <Select
            value={String(settings.timeoutSeconds)}
            choices={TIMEOUTS}
            onChange={(seconds) => set({ timeoutSeconds: Number(seconds) })}
          />
        </Field>
      </div>
      <Field label="Run checks as">
        <TextInput
          placeholder="the user who logs in"
          value={settings.checkUser}
          onChange={(checkUser) => set({ checkUser })}
        />
      </Field>
      <Check
        label="Trace"
        hint="Record each command's line, exit status and duration."
        value={settings.trace}
        onChange={(trace) => set({ trace, ...(trace && { verbatim: false }) })}
      />
      <Check
        label="Verbatim"
        hint="Send one file's exact bytes, with no repair, addition or compression, whatever lint says."
        value={settings.verbatim}
        onChange={(verbatim) => set({ verbatim, ...(verbatim && { trace: false }) })}
      />
      <h3>Sandbox</h3>
      <Field label="Log in as">
        <TextInput
          placeholder="the image's default user"
          value={settings.user}
          onChange={(user) => set({ user })}
        />
      </Field>
      <Check
        label="Offline"
        hint="The guest gets no network, so packages cannot be installed."
        value={settings.offline}
        onChange={(offline) => set({ offline })}
      />
      <Field label="Simulate a fault" hint="Damages the user-data on its way, as real tools have.">
        <Select
          value={settings.fault ?? ''}
          choices={FAULTS}
          onChange={(fault) => set({ fault: fault || undefined })}
        />
      </Field>
    </Dialog>
  );
}
