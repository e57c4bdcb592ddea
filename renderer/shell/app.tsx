import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { useConnection } from '../connection/api.ts';
import { restoreDraft } from '../document/draft.ts';
import { EditorPane } from '../editor/editor-pane.tsx';
import { DropTarget } from '../files/drop.tsx';
import { PreviewPane } from '../preview/preview-pane.tsx';
import { followDocument } from '../preview/store.ts';
import { announceEndedRuns } from '../runs/notify.ts';
import { RunPane } from '../runs/run-pane.tsx';
import { followRunList } from '../runs/store.ts';
import { Dialogs } from '../ui/dialog.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import { listenForCommands } from './commands.ts';
import './shell.css';
import { Sidebar } from './sidebar.tsx';

/** What lives as long as the page does. */
export async function startApp(): Promise<void> {
  await restoreDraft();
  followDocument();
  followRunList();
  announceEndedRuns();
  listenForCommands();
}

export function App(): ReactNode {
  const { isLost } = useConnection();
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
            <Group orientation="vertical">
              <Panel defaultSize="52%" minSize={160}>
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
              <Panel minSize={160}>
                <RunPane />
              </Panel>
            </Group>
          </main>
        </Panel>
      </Group>
      <Dialogs />
      <Toasts />
      <DropTarget />
    </div>
  );
}
