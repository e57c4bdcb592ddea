import { useDeferredValue, useEffect } from 'react';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { remindOfInstances } from '../clouds/reminders.ts';
import { followPresets } from '../clouds/store.ts';
import { useConnection } from '../connection/api.ts';
import { followDisk } from '../document/disk.ts';
import { restoreDraft } from '../document/draft.ts';
import { offerYamlHints } from '../editor/yaml-hints.ts';
import { DropTarget } from '../files/drop.tsx';
import { followRecent } from '../files/recent.ts';
import { followBakedImages } from '../launch/sandbox-images.ts';
import { Caption } from '../presenter/panes.tsx';
import { usePresenter } from '../presenter/store.ts';
import { restorePresenter } from '../presenter/toggle.ts';
import { followDocument } from '../preview/store.ts';
import { announceEndedRuns } from '../runs/notify.ts';
import { followRunList } from '../runs/store.ts';
import { Dialogs } from '../ui/dialog.tsx';
import { Toasts, attempt } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import { joinHost } from './host.ts';
import { Panes } from './panes.tsx';
import './shell.css';

export async function startApp(container: HTMLElement): Promise<void> {
  await restorePresenter();
  await restoreDraft();
  createRoot(container).render(<App />);
}

/** What lives as long as the page does. */
function followEverything(): void {
  followPresets();
  followBakedImages();
  followDocument();
  followRunList();
  announceEndedRuns();
  remindOfInstances();
  followRecent();
  followDisk();
  joinHost();
  attempt(offerYamlHints());
}

function App(): ReactNode {
  const { isLost } = useConnection();
  // The editor is drawn first, and has the processor to itself until then.
  const isEditorAlone = useDeferredValue(false, true);
  useEffect(() => {
    if (!isEditorAlone) followEverything();
  }, [isEditorAlone]);
  if (usePresenter(({ isSwitching }) => isSwitching)) return null;
  return (
    <div className="pane">
      {isLost && (
        <Notice tone="bad">
          The connection to Firstboot is lost, so nothing here is current or being saved. Reload the page, or
          run <code>firstboot ui</code> again and open its new address.
        </Notice>
      )}
      <Panes isEditorAlone={isEditorAlone} />
      <Caption />
      <Dialogs />
      <Toasts />
      <DropTarget />
    </div>
  );
}
