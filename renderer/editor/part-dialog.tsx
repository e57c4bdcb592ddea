import { PackageOpen, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { STARTUP_SCRIPT_TYPE } from '../../app/contract/launch-terms.ts';
import { addParts, change, removePart, useDocument } from '../document/store.ts';
import type { Part } from '../document/store.ts';
import { askToDecode } from '../files/decode.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, confirm } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Field, Select, TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';

const TYPES: Choice[] = [
  ['', 'As its first line says'],
  ['text/cloud-config', 'Cloud-config'],
  ['text/x-shellscript', 'Script, on the first boot'],
  ['text/x-shellscript-per-boot', 'Script, on every boot'],
  ['text/x-shellscript-per-instance', 'Script, once for each instance'],
  ['text/x-shellscript-per-once', 'Script, once ever, even in a copied image'],
  [STARTUP_SCRIPT_TYPE, "Google's startup script"],
  ['text/cloud-boothook', 'Boothook, early on every boot'],
  ['text/jinja2', 'Jinja template'],
  ['text/x-include-url', 'URLs to include'],
  ['text/cloud-config-archive', 'Archive'],
  ['text/part-handler', 'Part handler'],
];

const MERGE_RULES: Choice[] = [
  ['', 'Replace earlier keys (the default)'],
  ['list(append)+dict(no_replace,recurse_list)+str()', 'Append to lists, and keep earlier values'],
  ['list(prepend)+dict(no_replace,recurse_list)+str()', 'Prepend to lists, and keep earlier values'],
  ['list()+dict(no_replace)+str()', 'Only add keys that are new'],
];

export async function unpackPart({ key, name, bytes }: Part): Promise<void> {
  const files = await askToDecode({ name, bytes });
  if (files) addParts(files, key);
}

export function PartDialog({ part, close }: { part: Part; close: Close<never> }): ReactNode {
  const { parts, attachments } = useDocument.getState();
  const others = parts.filter(({ key }) => key !== part.key);
  const [name, setName] = useState(part.name);
  const [type, setType] = useState(part.type ?? '');
  const [merge, setMerge] = useState(part.merge ?? '');
  const [position, setPosition] = useState(String(parts.indexOf(part)));
  const positions: Choice[] = [
    ['0', 'First'],
    ...others.map((other, index): Choice => [String(index + 1), `After ${other.name}`]),
  ];

  const apply = (): void => {
    const changed = { ...part, name: name.trim(), type: type || undefined, merge: merge || undefined };
    if ([...others, ...attachments].some((other) => other.name === changed.name))
      throw new Error(`Another file is already named ${changed.name}.`);
    change({ parts: others.toSpliced(Number(position), 0, changed) });
    close(null);
  };
  const remove = async (): Promise<void> => {
    if (
      !(await confirm(
        `Remove ${part.name}?`,
        'Its unsaved changes are lost. A saved file stays on disk.',
        'Remove',
        { destroys: true },
      ))
    )
      return;
    removePart(part.key);
    close(null);
  };
  const extras = (
    <>
      <Button icon={Trash2} look="danger" disabled={others.length === 0} onClick={() => attempt(remove())}>
        Remove
      </Button>
      <Button
        icon={PackageOpen}
        onClick={() => {
          close(null);
          attempt(unpackPart(part));
        }}
      >
        Decode…
      </Button>
    </>
  );
  return (
    <Dialog
      title="Part"
      close={close}
      submit={{ label: 'Apply', run: apply, isDisabled: name.trim() === '' }}
      extras={extras}
    >
      <div className="fields">
        <Field label="File name">
          <TextInput value={name} onChange={setName} />
        </Field>
        <Field label="Order">
          <Select value={position} choices={positions} onChange={setPosition} />
        </Field>
      </div>
      <Field label="Type">
        <Select value={type} choices={TYPES} onChange={setType} />
      </Field>
      <Field label="Merge rule" hint={merge || 'How a cloud-config joins the ones before it.'}>
        <Select value={merge} choices={MERGE_RULES} onChange={setMerge} />
      </Field>
    </Dialog>
  );
}
