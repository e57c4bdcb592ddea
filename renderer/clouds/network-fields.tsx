import { useState } from 'react';
import type { ReactNode } from 'react';
import type { CloudForm, Preset } from '../../app/contract/clouds.ts';
import { MY_ADDRESS } from '../../app/contract/launch-terms.ts';
import { Check, Field, TextInput } from '../ui/fields.tsx';

interface Props {
  form: CloudForm;
  draft: Preset;
  change: (changes: Partial<Preset>) => void;
  defaultUser: string;
}

/** Who can reach the instance, and what of the user's own it joins. */
export function NetworkFields({ form: { extras }, draft, change, defaultUser }: Props): ReactNode {
  const text = (
    name: 'subnet' | 'role' | 'jump' | 'user' | 'publicKey',
    label: string | undefined,
    placeholder = '',
  ): ReactNode =>
    label && (
      <Field label={label}>
        <TextInput
          placeholder={placeholder}
          value={draft[name] ?? ''}
          onChange={(value) => change({ [name]: value || undefined })}
        />
      </Field>
    );
  return (
    <>
      <ListField
        label="Let SSH in from"
        placeholder="anywhere"
        hint={`Addresses or ranges such as 203.0.113.0/24. "${MY_ADDRESS}" is this machine's, which a public service is asked for.`}
        items={draft.sshFrom}
        onChange={(sshFrom) => change({ sshFrom })}
      />
      <details className="more">
        <summary>Network, disk and login</summary>
        <div className="field-grid">
          {text('subnet', extras.subnet, 'the default')}
          {extras.securityGroups && (
            <ListField
              label={extras.securityGroups}
              items={draft.securityGroups}
              onChange={(securityGroups) => change({ securityGroups })}
            />
          )}
          <ListField
            label="Other open ports"
            placeholder="80, 443"
            items={draft.openPorts}
            onChange={(ports) => change({ openPorts: ports.map(Number) })}
          />
          {text('role', extras.role)}
          {extras.diskGb && (
            <Field label={extras.diskGb}>
              <TextInput
                type="number"
                min={1}
                placeholder="the image's"
                value={String(draft.diskGb ?? '')}
                onChange={(size) => change({ diskGb: size ? Number(size) : undefined })}
              />
            </Field>
          )}
          {text('user', 'Log in as', defaultUser)}
          <Field label="SSH port">
            <TextInput
              type="number"
              min={1}
              max={65_535}
              value={String(draft.sshPort || '')}
              onChange={(port) => change({ sshPort: Number(port) })}
            />
          </Field>
          {text('jump', 'Jump host', 'user@host, or an alias')}
          {text('publicKey', 'Your public key', 'ssh-ed25519 AAAA…')}
          {extras.isPrivate && (
            <Check
              label={extras.isPrivate}
              value={draft.isPrivate}
              onChange={(isPrivate) => change({ isPrivate })}
            />
          )}
        </div>
      </details>
    </>
  );
}

/** It keeps its own text, so that a separator can be typed. */
function ListField(props: {
  label: string;
  placeholder?: string;
  hint?: string;
  items: (string | number)[];
  onChange: (items: string[]) => void;
}): ReactNode {
  const [text, setText] = useState(props.items.join(', '));
  const onChange = (typed: string): void => {
    setText(typed);
    props.onChange(typed.split(/[\s,;]+/).filter(Boolean));
  };
  return (
    <Field label={props.label} hint={props.hint}>
      <TextInput placeholder={props.placeholder} value={text} onChange={onChange} />
    </Field>
  );
}
