import {
  ChevronDown,
  ChevronRight,
  CircleX,
  CornerLeftUp,
  ListFilter,
  ScrollText,
  TriangleAlert,
} from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { CSSProperties, ReactNode } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { LogRow } from '../../app/contract/logs.ts';
import type { LogSource } from '../../app/contract/run-terms.ts';
import type { RunView } from '../../app/contract/views.ts';
import { formatPlace } from '../../app/contract/wording.ts';
import type { Cause } from '../../app/run/events.ts';
import { goToCause } from '../runs/cause-places.ts';
import { useRuns } from '../runs/store.ts';
import { Empty } from '../ui/empty.tsx';
import { attempt } from '../ui/toasts.tsx';
import { LogStore } from './log-store.ts';
import type { LogState } from './log-store.ts';
import { LogText } from './log-text.tsx';
import { LogTools } from './log-tools.tsx';
import './logs.css';
import { VirtualRows } from './virtual-rows.tsx';

const LABELS = {
  output: 'cloud-init-output.log',
  'cloud-init': 'cloud-init.log',
  startup: 'Startup script',
  console: 'Console',
};

// A log keeps its place and its filters while another tab of the same run is on show.
let stores: { id: string } & Partial<Record<LogSource, LogStore>> = { id: '' };

export function forgetLogs(): void {
  stores = { id: '' };
}

function storeFor(id: string, source: LogSource): LogStore {
  if (stores.id !== id) stores = { id };
  return (stores[source] ??= new LogStore(id, source));
}

export function LogViewer({ run, source }: { run: RunView; source: LogSource }): ReactNode {
  const store = storeFor(run.id, source);
  const { bytes, lines } = run.logs[source];
  const upTo = run.isReplay && lines;
  const target = useRuns(({ logTarget }) => logTarget);
  const whyNoRows = useStore(store.state, whyFilteredOut);
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (bytes > 0) store.resize(upTo);
  }, [store, bytes, upTo]);
  useEffect(() => {
    if (target?.source !== source) return;
    store.reveal(target.line);
    // The rows may still be on their way.
    if (target.takesFocus) (panel.current?.querySelector<HTMLElement>('.log') ?? panel.current)?.focus();
    useRuns.setState({ logTarget: null });
  }, [store, source, target]);

  const causes = (run.outcome?.causes ?? []).filter(
    ({ log, file }) => file !== null && log?.source === source,
  );
  const modules =
    source === 'cloud-init'
      ? [...new Set(run.timeline.flat().flatMap(({ module }) => module ?? []))].toSorted()
      : [];
  const { firstLine = 0, lastLine = 0 } = (source === 'output' && run.vendorOutput) || {};
  const renderRow = (row: LogRow): ReactNode => (
    <Row
      key={row.line}
      store={store}
      row={row}
      cause={causes.find(({ log }) => log?.line === row.line)}
      isVendors={row.line >= firstLine && row.line <= lastLine}
    />
  );
  return (
    <div
      className="pane fill"
      ref={panel}
      role="tabpanel"
      aria-label={LABELS[source]}
      tabIndex={-1}
      style={{ '--digits': String(lines).length } as CSSProperties}
    >
      <LogTools store={store} modules={modules} hasRoutine={source === 'output'} />
      {lines === 0 || whyNoRows ? (
        <Empty icon={lines === 0 ? ScrollText : ListFilter}>
          {lines === 0 ? whyEmpty(run, source) : whyNoRows}
        </Empty>
      ) : (
        <VirtualRows store={store} label={LABELS[source]} renderRow={renderRow} />
      )}
    </div>
  );
}

function whyFilteredOut({
  isMeasured,
  rowCount,
  level,
  stage,
  module,
  onlyMatches,
  hidesRoutine,
}: LogState): string | null {
  if (!isMeasured || rowCount !== 0) return null;
  if (level !== 'debug' || stage || module || onlyMatches) return 'No line passes these filters.';
  return hidesRoutine ? 'The user-data has printed nothing.' : null;
}

function whyEmpty({ phase, login }: RunView, source: LogSource): string {
  if (login && !login.isPrivileged && source !== 'console')
    return 'This login has no sudo, and may not read the log.';
  if (phase !== 'watching') return 'Nothing of this log was read.';
  return source === 'console'
    ? 'The console is read while SSH is not up.'
    : 'The log streams here from its first byte once SSH is up.';
}

interface RowProps {
  store: LogStore;
  row: LogRow;
  cause: Cause | undefined;
  isVendors: boolean;
}

function Row({ store, row, cause, isVendors }: RowProps): ReactNode {
  const { line, text, level, startsTraceback } = row;
  const [isMarked, highlight, isSearching, unfolded] = useStore(
    store.state,
    // A user's own pattern never runs in the window, where it could freeze it.
    useShallow(
      (state) =>
        [
          state.markedLine === line,
          state.isRegex ? '' : state.query,
          state.query !== '',
          state.unfolded,
        ] as const,
    ),
  );
  const isOpen = unfolded.includes(line);
  const toggle = (): void => {
    store.set({ isFollowing: false });
    store.choose({ unfolded: isOpen ? unfolded.filter((other) => other !== line) : [...unfolded, line] });
  };
  return (
    <div className="log-row" data-level={level} data-line={line} aria-current={isMarked}>
      <span className="log-gutter">
        {level === 'error' && <CircleX role="img" aria-label="error" />}
        {level === 'warning' && <TriangleAlert role="img" aria-label="warning" />}
      </span>
      <span className="log-line">
        <LogText text={text} highlight={highlight} />
      </span>
      {isVendors && (
        <span className="log-chip" title="Printed by a script of the provider's, not by the user-data">
          vendor
        </span>
      )}
      {startsTraceback && !isSearching && (
        <button type="button" className="log-chip" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? <ChevronDown /> : <ChevronRight />} frames
        </button>
      )}
      {cause && (
        <button
          type="button"
          className="log-chip"
          title="Go to the source line"
          onClick={() => attempt(goToCause(cause))}
        >
          <CornerLeftUp /> {formatPlace(cause)}
        </button>
      )}
    </div>
  );
}
