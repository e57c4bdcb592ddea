import { Film, FlaskConical, RadioTower } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Template } from '../../app/lint/templates.ts';
import { info } from '../connection/api.ts';
import { fromTemplate } from '../document/draft.ts';
import { replaceDocument } from '../files/open.tsx';
import { launch } from '../launch/launch.ts';
import { askToAttach } from '../runs/attach-dialog.tsx';
import { attempt } from '../ui/toasts.tsx';
import { chooseLesson } from './lessons-dialog.tsx';
import './lessons.css';

const WAYS: { icon: LucideIcon; title: string; text: string; start: () => Promise<void> }[] = [
  {
    icon: FlaskConical,
    title: 'Launch the sample',
    text: 'It boots in the local sandbox, with no account and at no cost.',
    start: launchSample,
  },
  {
    icon: Film,
    title: 'Play a recording',
    text: 'See a real first boot, with nothing to install.',
    start: () => chooseLesson('play'),
  },
  {
    icon: RadioTower,
    title: 'Watch a host',
    text: 'Log in over SSH, and learn how its first boot went.',
    start: askToAttach,
  },
];

/** What the run pane offers until there has been a run. */
export function FirstStart(): ReactNode {
  return (
    <div className="empty first-start">
      <h2>Watch a machine's first boot</h2>
      <ul>
        {WAYS.map(({ icon: Icon, title, text, start }) => (
          <li key={title}>
            <button type="button" className="item" onClick={() => attempt(start())}>
              <Icon className="toned busy" />
              <span className="field">
                <strong>{title}</strong>
                <small>{text}</small>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

async function launchSample(): Promise<void> {
  if (await replaceDocument(fromTemplate({ ...(info.templates[0] as Template), checks: [] })))
    await launch('sandbox');
}
