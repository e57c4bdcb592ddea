import { Lock, LockOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasSecretName } from '../../app/contract/share.ts';
import { change, useDocument } from '../document/store.ts';
import { usePreview } from '../preview/store.ts';
import { IconButton } from '../ui/button.tsx';
import { Section } from './section.tsx';

export function Variables(): ReactNode {
  const variables = useDocument((state) => state.variables);
  const secrets = useDocument((state) => state.secrets) ?? [];
  const used = usePreview(({ preview }) => preview.variables);
  // A cleared field means "not set", which is an error. It must not quietly render to nothing.
  const set = (name: string, value: string): void =>
    change({
      variables: Object.fromEntries(
        Object.entries({ ...variables, [name]: value }).filter(([key]) => key !== name || value !== ''),
      ),
    });

  const hint = (
    <>
      Write <code>@var{'{name}'}</code> in a part, and set it here.
    </>
  );
  return (
    <Section title="Variables" hint={hint}>
      {[...new Set([...used, ...Object.keys(variables)])].map((name) => {
        const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
        const isSecret = secrets.includes(name) || hasSecretName(name);
        return (
          <li key={name} className="row variable-row">
            <label className="variable fill" data-secret={isSecret}>
              <code className="clip" title={name}>
                {name}
              </code>
              <textarea
                className="input mono"
                rows={1}
                wrap="off"
                spellCheck={false}
                placeholder={value === undefined ? 'not set' : 'empty'}
                aria-invalid={value === undefined}
                value={value ?? ''}
                onChange={({ target }) => set(name, target.value)}
              />
            </label>
            <IconButton
              icon={isSecret ? Lock : LockOpen}
              label={`Keep ${name} secret`}
              title={
                hasSecretName(name)
                  ? 'Secret, because of its name'
                  : 'Secret: hide it in exports and in presenter mode'
              }
              aria-pressed={isSecret}
              disabled={hasSecretName(name)}
              onClick={() =>
                change({ secrets: isSecret ? secrets.filter((other) => other !== name) : [...secrets, name] })
              }
            />
          </li>
        );
      })}
    </Section>
  );
}
