import { useEffect } from 'react';
import type { ReactNode } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { remindOfInstances } from '../clouds/reminders.ts';
import { followPresets } from '../clouds/store.ts';
import { useConnection } from '../connection/api.ts';
import { restoreDraft } from '../document/draft.ts';
import { EditorPane } from '../editor/editor-pane.tsx';
import { DropTarget } from '../files/drop.tsx';
import { followBakedImages } from '../launch/sandbox-images.ts';
import { LessonPane } from '../lessons/lesson-pane.tsx';
import { Caption } from '../presenter/panes.tsx';
import { usePresenter } from '../presenter/store.ts';
import { restorePresenter } from '../presenter/toggle.ts';
import { PreviewPane } from '../preview/preview-pane.tsx';
import { followDocument } from '../preview/store.ts';
import { announceEndedRuns } from '../runs/notify.ts';
import { RunPane } from '../runs/run-pane.tsx';
import { followRunList, useRuns } from '../runs/store.ts';
import { Dialogs } from '../ui/dialog.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import { listenForCommands } from './commands.ts';
import './shell.css';
import { Sidebar } from './sidebar.tsx';

const RUN_PERCENT = 48;
const INVITATION_HEIGHT = 210;

/** What lives as long as the page does. */
export async function startApp(): Promise<void> {
  await restorePresenter();
  await restoreDraft();
  followPresets();
  followBakedImages();
  followDocument();
  followRunList();
  announceEndedRuns();
  remindOfInstances();
  listenForCommands();
}

export function App(): ReactNode {
  const { isLost } = useConnection();
  if (usePresenter(({ isSwitching }) => isSwitching)) return null;
  return (
    <div className="pane">
      {isLost && (
        <Notice tone="bad">
          The connection to Firstboot is lost, so nothing here is current or being saved. Reload the page, or
          run <code>firstboot ui</code> again and open its new address.
        </Notice>
      )}
      <Group className="fill">
        <Panel defaultSize={240} minSize={200} maxSize={420} groupResizeBehavior="preserve-pixel-size">
          <Sidebar />
        </Panel>
        <Separator className="divider" aria-label="Resize the sidebar" />
        <Panel>
          <main className="pane">
            <LessonPane />
            <Group orientation="vertical" className="fill">
              <Panel minSize={160}>
                <Group>
                  <Panel defaultSize="54%" minSize={260}>
                    <EditorPane />
                  </Panel>
                  <Separator className="divider" aria-label="Resize the editor" />
                  <Panel minSize={380}>
                    <PreviewPane />
                  </Panel>
                </Group>
              </Panel>
              <Separator className="divider" aria-label="Resize the run" />
              <RunPanel />
            </Group>
          </main>
        </Panel>
      </Group>
      <Caption />
      <Dialogs />
      <Toasts />
      <DropTarget />
    </div>
  );
}

/** Until there is a run to show, the editor has the room. */
function RunPanel(): ReactNode {
  const panel = usePanelRef();
  const hasRun = useRuns(({ selectedId }) => selectedId !== null);
  useEffect(() => {
    // It only ever grows, so more room that the user has given it stays.
    if (hasRun && panel.current && panel.current.getSize().asPercentage < RUN_PERCENT)
      panel.current.resize(`${RUN_PERCENT}%`);
  }, [hasRun, panel]);
  return (
    <Panel panelRef={panel} defaultSize={INVITATION_HEIGHT} minSize={160}>
      <RunPane />
    </Panel>
  );
}
