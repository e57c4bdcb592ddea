import { ArrowLeft, Power, SquareTerminal } from 'lucide-react';
import { Suspense, lazy, useState } from 'react';
import type { ReactNode } from 'react';
import { LOG_SOURCES } from '../../app/contract/run-terms.ts';
import type { RunView } from '../../app/contract/views.ts';
import { formOf } from '../clouds/store.ts';
import { api } from '../connection/api.ts';
import { FleetPane } from '../fleets/fleet-pane.tsx';
import { FirstStart } from '../lessons/first-start.tsx';
import { LogViewer } from '../logs/log-viewer.tsx';
import { useIsPresenting } from '../presenter/store.ts';
import { ReplayBar } from '../replay/replay-bar.tsx';
import { RunTools } from '../share/run-tools.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Loading } from '../ui/empty.tsx';
import { catchLostFocus } from '../ui/focus.ts';
import { Tabs } from '../ui/tabs.tsx';
import { MODIFIER_KEY } from '../ui/theme.ts';
import { attempt, copyText } from '../ui/toasts.tsx';
import { askToAttach } from './attach-dialog.tsx';
import { Billing } from './billing.tsx';
import { Causes } from './causes.tsx';
import { askToExplain } from './explain-dialog.tsx';
import { Milestones } from './milestones.tsx';
import './runs.css';
import { hasUserData } from './status.ts';
import { selectRun, useRuns } from './store.ts';
import type { RunTab } from './store.ts';
import { Timeline } from './timeline.tsx';
import { Trace } from './trace.tsx';
import { VerdictBar } from './verdict-bar.tsx';

const TerminalPane = lazy(async () => ({
  default: (await import('../terminal/terminal-pane.tsx')).TerminalPane,
}));

export function RunPane(): ReactNode {
  const run = useRuns((state) => state.run);
  const isLoading = useRuns(({ selectedId }) => selectedId !== null);
  const isFirstStart = useRuns(({ runs }) => runs.length === 0);
  return (
    <section className="pane" aria-label="Run" ref={catchLostFocus}>
      <ReplayBar />
      {run?.fleetView && <FleetPane key={run.id} run={run} fleet={run.fleetView} />}
      {run && !run.fleetView && <Run key={run.id} run={run} />}
      {!run && isLoading && <Loading>Opening the run…</Loading>}
      {!run && !isLoading && (isFirstStart ? <FirstStart /> : <NoRun />)}
    </section>
  );
}

function NoRun(): ReactNode {
  return (
    <div className="empty">
      <Power />
      <h2>Launch it, and watch it boot</h2>
      <p>
        Launch ({MODIFIER_KEY}Enter) boots the user-data in the local sandbox or on the cloud that is chosen.
        You get proof that it arrived, and the line that failed if one did.
      </p>
      <div className="row">
        <Button onClick={() => attempt(askToAttach())}>Watch a host…</Button>
        <Button onClick={() => attempt(askToExplain([]))}>Explain saved logs…</Button>
      </div>
    </div>
  );
}

function Run({ run }: { run: RunView }): ReactNode {
  // The shell lives on behind the other tabs.
  const [hasTerminal, setHasTerminal] = useState(false);
  // A shell's output cannot be masked as it comes, and a recording has no guest.
  const hasNoTerminal = useIsPresenting() || run.isReplay;
  const tabs = tabsOf(run).filter(({ id }) => id !== 'terminal' || !hasNoTerminal);
  const chosen = useRuns((state) => state.tab);
  const tab = chosen === null || (chosen === 'terminal' && !hasTerminal) ? likeliestTab(run) : chosen;
  const source = LOG_SOURCES.find((candidate) => candidate === tab);
  const select = (id: RunTab): void => {
    useRuns.setState({ tab: id });
    if (id === 'terminal') setHasTerminal(true);
  };
  return (
    <>
      <div className="bar run-heading">
        {run.fleet && (
          <IconButton icon={ArrowLeft} label="Back to the fleet" onClick={() => selectRun(run.fleet)} />
        )}
        <strong className="clip" title={run.id}>
          {run.name}
        </strong>
        {run.fault && <span className="badge warning">simulated: {run.fault}</span>}
        {run.host !== null || run.provider !== null ? (
          <Milestones run={run} />
        ) : (
          <span className="fill muted">From saved logs</span>
        )}
        {run.provider && (
          <small className="provider-state" title="What the provider says. It never decides the verdict.">
            {run.provider}: {providersWord(run)}
          </small>
        )}
      </div>
      <VerdictBar run={run} />
      <div className="pane fill">
        <div className="bar">
          <Tabs label="Run" tabs={tabs} selected={tab} onSelect={select} />
          <span className="fill" />
          {run.exists && run.order && (
            <Billing
              order={run.order}
              usage={{ instances: 1, since: run.startedAt, earlierMs: 0 }}
              since={run.startedAt}
            />
          )}
          {run.hasKey && run.host && (
            <IconButton
              icon={SquareTerminal}
              label="Copy the ssh command"
              onClick={() => attempt(copySshCommand(run.id))}
            />
          )}
          <RunTools run={run} />
        </div>
        {source && <LogViewer key={source} run={run} source={source} />}
        {tab === 'causes' && <Causes run={run} />}
        {tab === 'timeline' && <Timeline boots={run.timeline} />}
        {tab === 'trace' && <Trace entries={run.trace} />}
        {hasTerminal && (
          <Suspense>
            <TerminalPane runId={run.id} isAvailable={run.canOpenTerminal} isShown={tab === 'terminal'} />
          </Suspense>
        )}
      </div>
    </>
  );
}

function providersWord({ isDestroyed, host, providerState }: RunView): string {
  if (!isDestroyed) return providerState ?? 'no word yet';
  // A create that was refused made no instance to destroy.
  return host === null && providerState === null ? 'nothing is left' : 'destroyed';
}

async function copySshCommand(id: string): Promise<void> {
  copyText(await api.runs.sshCommand({ id }), 'the ssh command');
}

/** The console, for as long as SSH has shown nothing. */
function likeliestTab(run: RunView): RunTab {
  const { logs, outcome } = run;
  if (!hasUserData(run) && logs.startup.lines > 0) return 'startup';
  return LOG_SOURCES.find((source) => logs[source].lines > 0) ?? (outcome ? 'causes' : 'output');
}

function tabsOf({ outcome, trace, provider, host, logs }: RunView): { id: RunTab; title: ReactNode }[] {
  const count = outcome?.causes.length ?? 0;
  const hasConsole = provider !== null && (formOf(provider)?.hasConsole ?? true);
  const tabs: { id: RunTab; title: ReactNode; isShown?: boolean }[] = [
    { id: 'output', title: 'Output' },
    { id: 'cloud-init', title: 'cloud-init.log' },
    { id: 'startup', title: 'Startup script', isShown: logs.startup.lines > 0 },
    { id: 'causes', title: <>Causes {count > 0 && <span className="badge bad">{count}</span>}</> },
    { id: 'timeline', title: 'Timeline' },
    { id: 'trace', title: 'Trace', isShown: trace.length > 0 },
    { id: 'console', title: 'Console', isShown: hasConsole || logs.console.lines > 0 },
    { id: 'terminal', title: 'Terminal', isShown: provider !== null || host !== null },
  ];
  return tabs.filter(({ isShown = true }) => isShown);
}
