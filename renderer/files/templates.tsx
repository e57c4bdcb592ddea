import type { ReactNode } from 'react';
import type { Template } from '../../app/lint/templates.ts';
import { info } from '../connection/api.ts';
import { fromTemplate } from '../document/draft.ts';
import { Dialog, ask } from '../ui/dialog.tsx';
import { replaceDocument } from './open.tsx';

type Starter = Pick<Template, 'title' | 'description' | 'fileName' | 'text' | 'checks'>;

const BLANKS: Starter[] = [
  {
    title: 'Blank cloud-config',
    description: 'Only the header.',
    fileName: 'config.yaml',
    text: '#cloud-config\n',
    checks: [],
  },
  {
    title: 'Blank script',
    description: 'Bash that stops at its first failure.',
    fileName: 'setup.sh',
    text: '#!/bin/bash\nset -euo pipefail\n\n',
    checks: [],
  },
];

export function chooseStarter(
  title: string,
  extras?: (close: () => void) => ReactNode,
): Promise<Starter | null> {
  return ask<Starter>((close) => (
    <Dialog title={title} close={close} extras={extras?.(() => close(null))} isWide>
      <ul className="templates">
        {[...BLANKS, ...info.templates].map((starter) => (
          <li key={starter.title}>
            <button type="button" className="item" onClick={() => close(starter)}>
              <strong>{starter.title}</strong>
              <small>{starter.description}</small>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  ));
}

export async function newDocument(): Promise<void> {
  const starter = await chooseStarter('New user-data');
  if (starter) await replaceDocument(fromTemplate(starter));
}
