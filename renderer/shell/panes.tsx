import { useEffect, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import type { GroupProps, PanelProps } from 'react-resizable-panels';
import type { Preferences } from '../../app/contract/window.ts';
import { remember, usePreferences } from '../connection/preferences.ts';
import { EditorPane } from '../editor/editor-pane.tsx';
import { DiskBar } from '../files/disk-bar.tsx';
import { LessonPane } from '../lessons/lesson-pane.tsx';
import { PreviewPane } from '../preview/preview-pane.tsx';
import { RunPane } from '../runs/run-pane.tsx';
import { useRuns } from '../runs/store.ts';
import { usePanes } from './pane-store.ts';
import { Sidebar } from './sidebar.tsx';

type Pane = keyof Preferences['panes'];

/** A number is pixels. Until there is a run to show, the editor has the room. */
const FIRST_SIZES = { sidebar: 240, editor: '54%', run: '48%', idle: 210 };

export function Panes({ isEditorAlone }: { isEditorAlone: boolean }): ReactNode {
  const shown = usePanes();
  const selectedId = useRuns((state) => state.selectedId);
  useEffect(() => {
    if (selectedId !== null) usePanes.setState({ run: true });
  }, [selectedId]);
  const sidebar = usePane('sidebar', shown.sidebar);
  const editor = usePane('editor', true);
  const run = usePane(selectedId === null ? 'idle' : 'run', shown.run);
  return (
    <Group className="fill" {...sidebar.group}>
      <Panel {...sidebar.panel} minSize={200} maxSize={420} groupResizeBehavior="preserve-pixel-size">
        <div className="pane contained" inert={!shown.sidebar}>
          {!isEditorAlone && <Sidebar />}
        </div>
      </Panel>
      <Separator className="divider" aria-label="Resize the sidebar" />
      <Panel>
        <main className="pane">
          <LessonPane />
          <DiskBar />
          <Group orientation="vertical" className="fill" {...run.group}>
            <Panel minSize={160}>
              <Group {...editor.group}>
                <Panel {...editor.panel} minSize={260}>
                  <EditorPane />
                </Panel>
                <Separator className="divider" aria-label="Resize the editor" />
                <Panel minSize={380}>{!isEditorAlone && <PreviewPane />}</Panel>
              </Group>
            </Panel>
            <Separator className="divider" aria-label="Resize the run" />
            <Panel {...run.panel} minSize={160}>
              <div className="pane contained" inert={!shown.run}>
                {!isEditorAlone && <RunPane />}
              </div>
            </Panel>
          </Group>
        </main>
      </Panel>
    </Group>
  );
}

/** Gives a panel the size that the user last dragged it to, or none while it is hidden. */
function usePane(pane: Pane, isShown: boolean): { panel: PanelProps; group: GroupProps } {
  const panelRef = usePanelRef();
  const [defaultSize] = useState(() => (isShown ? sizeOf(pane) : 0));
  const resets = usePanes((state) => state.resets);
  const state = `${pane} ${isShown} ${resets}`;
  const applied = useRef(state);
  useEffect(() => {
    if (applied.current === state) return;
    applied.current = state;
    if (isShown) panelRef.current?.resize(sizeOf(pane));
    else panelRef.current?.collapse();
  }, [state, pane, isShown, panelRef]);

  const onLayoutChanged: GroupProps['onLayoutChanged'] = (_layout, { isUserInteraction }) => {
    if (!isUserInteraction) return;
    // The panel has its new size only once it has been drawn.
    requestAnimationFrame(() => {
      const { inPixels = 0, asPercentage = 0 } = panelRef.current?.getSize() ?? {};
      const size = pane === 'sidebar' ? Math.round(inPixels) : Number(asPercentage.toFixed(1));
      if (size > 0) remember({ panes: { ...usePreferences.getState().panes, [pane]: size } });
      // It can also be dragged shut, and open again.
      if (pane !== 'editor') usePanes.setState({ [pane === 'idle' ? 'run' : pane]: size > 0 });
    });
  };
  return { panel: { panelRef, defaultSize, collapsible: pane !== 'editor' }, group: { onLayoutChanged } };
}

function sizeOf(pane: Pane): number | string {
  const remembered = usePreferences.getState().panes[pane];
  if (remembered === undefined) return FIRST_SIZES[pane];
  return pane === 'sidebar' ? remembered : `${remembered}%`;
}
