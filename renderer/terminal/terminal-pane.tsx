import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { SquareTerminal } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import { api, messageOf } from '../connection/api.ts';
import { bytesOf } from '../document/text.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { PANE_KEY } from '../ui/focus.ts';
import { MONO_FONT, followScheme, tokenColour } from '../ui/theme.ts';
import { attempt } from '../ui/toasts.tsx';
import './terminal.css';

interface Props {
  runId: string;
  isAvailable: boolean;
  isShown: boolean;
}

export function TerminalPane({ runId, isAvailable, isShown }: Props): ReactNode {
  const [logins, setLogins] = useState(0);
  return (
    <div className="fill terminal-pane" role="tabpanel" aria-label="Terminal" hidden={!isShown}>
      {isAvailable ? (
        <Shell key={logins} runId={runId} onReconnect={() => setLogins(logins + 1)} />
      ) : (
        <Empty icon={SquareTerminal}>
          A terminal needs an instance that exists and a login that has worked.
        </Empty>
      )}
    </div>
  );
}

function Shell({ runId, onReconnect }: { runId: string; onReconnect: () => void }): ReactNode {
  const screen = useRef<HTMLDivElement>(null);
  const [ending, setEnding] = useState<string | null>(null);
  useEffect(() => {
    const owner = new AbortController();
    runShell(runId, createTerminal(screen.current as HTMLDivElement, owner.signal), owner.signal).then(
      () => setEnding('The shell has ended.'),
      (error: unknown) => setEnding(messageOf(error)),
    );
    return () => owner.abort();
  }, [runId]);
  return (
    <div className="pane">
      {ending && (
        <div className="bar">
          <span className="fill clip">{ending}</span>
          <Button onClick={onReconnect}>Log in again</Button>
        </div>
      )}
      <div className="fill screen" ref={screen} />
      <small className="way-out">{PANE_KEY} leaves the terminal</small>
    </div>
  );
}

function createTerminal(container: HTMLElement, signal: AbortSignal): Terminal {
  // A guest may print links, and none of them is opened.
  const terminal = new Terminal({
    fontFamily: MONO_FONT,
    fontSize: 12,
    minimumContrastRatio: 4.5,
    linkHandler: { activate: () => {} },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  followScheme(() => {
    const [background, foreground] = [tokenColour('surface-sunken'), tokenColour('text')];
    terminal.options.theme = {
      background,
      foreground,
      cursor: foreground,
      selectionBackground: `${tokenColour('accent')}55`,
    };
  }, signal);
  terminal.open(container);
  fit.fit();
  terminal.textarea?.setAttribute('aria-label', `Terminal. ${PANE_KEY} leaves it.`);
  // The arrow keys pass this tab on their way to others.
  if (!document.activeElement?.matches('[role=tab]:focus-visible')) terminal.focus();
  const observer = new ResizeObserver(() => container.clientHeight > 0 && fit.fit());
  observer.observe(container);
  signal.addEventListener('abort', () => {
    observer.disconnect();
    terminal.dispose();
  });
  return terminal;
}

async function runShell(runId: string, terminal: Terminal, signal: AbortSignal): Promise<void> {
  const { id } = await api.terminal.open({ runId, columns: terminal.cols, rows: terminal.rows });
  const close = (): void => attempt(api.terminal.close({ id }));
  if (signal.aborted) return close();
  signal.addEventListener('abort', close);

  // Keys wait for the ones before them, so that they arrive in order.
  let typing: Promise<unknown> = Promise.resolve();
  terminal.onData((text) =>
    attempt((typing = typing.then(() => api.terminal.write({ id, bytes: bytesOf(text) })))),
  );
  terminal.onResize(({ cols, rows }) => attempt(api.terminal.resize({ id, columns: cols, rows })));
  for (;;) {
    const bytes = await api.terminal.read({ id }, { signal });
    if (!bytes) return;
    await new Promise<void>((resolve) => terminal.write(bytes, resolve));
  }
}
