import { Paperclip, Plus, X } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { guestPathSchema, modeSchema } from '../../app/contract/project.ts';
import type { Project } from '../../app/contract/project.ts';
import { formatBytes } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { change, freeName, useDocument } from '../document/store.ts';
import { pickPath } from '../files/picker.tsx';
import { IconButton } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, TextInput } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Section } from './section.tsx';

type Attachment = Project['attachments'][number];

export function Attachments(): ReactNode {
  const attachments = useDocument((state) => state.attachments);
  return (
    <Section
      title="Attached files"
      action={<IconButton icon={Plus} label="Attach a file" onClick={() => attempt(attachFile())} />}
      hint="Local files that land on the guest before scripts run."
    >
      {attachments.map((attachment, index) => (
        <li key={attachment.name} className="row attachment">
          <button
            type="button"
            className="item"
            title={attachment.name}
            onClick={() => attempt(place(attachment, index))}
          >
            <Paperclip className="muted" />
            <code className="clip">{attachment.path}</code>
          </button>
          <IconButton
            icon={X}
            label={`Remove ${attachment.name}`}
            onClick={() => change({ attachments: attachments.toSpliced(index, 1) })}
          />
        </li>
      ))}
    </Section>
  );
}

async function attachFile(): Promise<void> {
  const path = await pickPath('open', 'Attach a file');
  if (!path) return;
  const { name, bytes } = await api.files.read({ path, kind: 'user-data' });
  const { parts, attachments } = useDocument.getState();
  await place(
    { name: freeName(name, [...parts, ...attachments]), bytes, path: `/opt/${name}`, mode: '0644' },
    attachments.length,
  );
}

async function place(attachment: Attachment, index: number): Promise<void> {
  const placed = await ask<Attachment>((close) => <AttachmentDialog attachment={attachment} close={close} />);
  if (placed) change({ attachments: useDocument.getState().attachments.toSpliced(index, 1, placed) });
}

function AttachmentDialog({
  attachment,
  close,
}: {
  attachment: Attachment;
  close: Close<Attachment>;
}): ReactNode {
  const [path, setPath] = useState(attachment.path);
  const [mode, setMode] = useState(attachment.mode);
  const apply = (): void => {
    if (!guestPathSchema.safeParse(path).success)
      throw new Error('The path must start with / and name a file.');
    if (!modeSchema.safeParse(mode).success) throw new Error('The mode must be octal digits, such as 0644.');
    close({ ...attachment, path, mode });
  };
  return (
    <Dialog
      title={`${attachment.name}, ${formatBytes(attachment.bytes.length)}`}
      close={close}
      submit={{ label: 'Attach', run: apply }}
    >
      <Field
        label="Path on the guest"
        hint="It travels inside the user-data, which any process on the guest can read."
      >
        <TextInput className="input mono" value={path} onChange={setPath} />
      </Field>
      <Field label="Mode">
        <TextInput className="input mono" value={mode} onChange={setMode} />
      </Field>
    </Dialog>
  );
}
