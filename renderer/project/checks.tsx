import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { change, useDocument } from '../document/store.ts';
import { IconButton } from '../ui/button.tsx';
import { TextInput } from '../ui/fields.tsx';
import { Section } from './section.tsx';

export function Checks(): ReactNode {
  const checks = useDocument((state) => state.checks);
  return (
    <Section
      title="Checks"
      action={
        <IconButton icon={Plus} label="Add a check" onClick={() => change({ checks: [...checks, ''] })} />
      }
      hint="Commands that must succeed on the guest before it counts as ready."
    >
      {checks.map((command, index) => (
        <li key={index} className="row check-row">
          <TextInput
            className="input mono fill"
            aria-label={`Check ${index + 1}`}
            title={command}
            placeholder="systemctl is-active nginx"
            // oxlint-disable-next-line jsx-a11y/no-autofocus -- Only a row that the user has just added.
            autoFocus={command === ''}
            value={command}
            onChange={(text) => change({ checks: checks.with(index, text) })}
          />
          <IconButton
            icon={X}
            label={`Remove check ${index + 1}`}
            onClick={() => change({ checks: checks.toSpliced(index, 1) })}
          />
        </li>
      ))}
    </Section>
  );
}
