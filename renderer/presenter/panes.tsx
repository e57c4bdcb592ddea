import { EyeOff, Presentation } from 'lucide-react';
import type { ReactNode } from 'react';
import { captionOf } from '../../app/contract/caption.ts';
import { useDocument } from '../document/store.ts';
import { useRuns } from '../runs/store.ts';
import { Loading } from '../ui/empty.tsx';
import { tabStopIfScrolling } from '../ui/focus.ts';
import './presenter.css';
import { PRESENTER_KEY, useIsPresenting, usePresenter } from './store.ts';

export function Caption(): ReactNode {
  const caption = useRuns(({ run }) => run && captionOf(run));
  if (!useIsPresenting()) return null;
  return (
    <footer className="row caption">
      <Presentation />
      <output className="fill" data-testid="caption">
        {caption ?? 'No machine is booting yet.'}
      </output>
      <span className="leave">{PRESENTER_KEY} to leave</span>
    </footer>
  );
}

/** Stands in for the editor, which has no way to show other text than it holds. */
export function MaskedPart({ text }: { text: string | undefined }): ReactNode {
  if (text === undefined) return <Loading>Looking for secrets…</Loading>;
  return (
    <div className="pane fill">
      <p className="row muted masked-note">
        <EyeOff /> This part holds a secret, so it is masked and read-only.
      </p>
      <ol className="fill scroll mono masked-part" data-testid="masked-part" ref={tabStopIfScrolling}>
        {text.split('\n', 5000).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ol>
    </div>
  );
}

/** For the fields of the project, which hold their values as they are. */
export function UnlessSecret({ children }: { children: ReactNode }): ReactNode {
  const key = useDocument(({ activeKey }) => activeKey);
  const isSafe = usePresenter(
    ({ isOn, document }) => !isOn || (document?.keys.includes(key) && !document.hasHiddenValues),
  );
  if (isSafe) return children;
  return (
    <p className="row muted section masked-note">
      <EyeOff /> The project's values are hidden.
    </p>
  );
}
