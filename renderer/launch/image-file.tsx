import { HardDriveDownload, HardDriveUpload } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { api, info, messageOf } from '../connection/api.ts';
import { useSettings } from '../document/store.ts';
import { pickPath } from '../files/picker.tsx';
import { saveAsFile } from '../files/save-as-file.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/tone.tsx';
import type { Tone } from '../ui/tone.tsx';

/** Saves the sandbox's image for other machines, or takes in one that was saved elsewhere. */
export function ImageFile(): ReactNode {
  const [status, setStatus] = useState<{ tone: Tone; text: string } | null>(null);
  const chosen = useSettings((settings) => settings.image);
  // A baked image may hold its builder's secrets, and is not for passing round.
  const image = (info.sandbox.images.find(({ id }) => id === chosen) ?? info.sandbox.images[0])?.id;
  const run = (work: Promise<string | null>): void =>
    void work.then(
      (text) => setStatus(text === null ? null : { tone: 'good', text }),
      (error: unknown) => setStatus({ tone: 'bad', text: messageOf(error) }),
    );
  const save = async (): Promise<string | null> => {
    const isSaved = await saveAsFile(
      'Save the sandbox image',
      `firstboot-${image}.tar`,
      (path, overwrite) => {
        setStatus({
          tone: 'busy',
          text: 'Saving. If the image must be built first, that takes a minute or two.',
        });
        return api.images.save({ image, path, overwrite });
      },
    );
    return isSaved ? `Saved ${image}.` : null;
  };
  const load = async (): Promise<string | null> => {
    const path = await pickPath('open', 'Load a sandbox image');
    if (!path) return null;
    setStatus({ tone: 'busy', text: 'Loading…' });
    return `Loaded ${(await api.images.load({ path })).join(' and ')}.`;
  };
  const isBusy = status?.tone === 'busy';
  return (
    <>
      <h3>For a class: build the image once, and pass the file round</h3>
      <div className="row">
        <Button icon={HardDriveDownload} disabled={isBusy} onClick={() => run(save())}>
          Save the image…
        </Button>
        <Button icon={HardDriveUpload} disabled={isBusy} onClick={() => run(load())}>
          Load an image…
        </Button>
      </div>
      {status && <Notice tone={status.tone}>{status.text}</Notice>}
    </>
  );
}
