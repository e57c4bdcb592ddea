import { StringDecoder } from 'node:string_decoder';
import { WAIT_LABELS } from '../../../app/contract/run-terms.ts';
import type { LogSource } from '../../../app/contract/run-terms.ts';
import { formatDuration } from '../../../app/contract/wording.ts';
import type { RunEvent } from '../../../app/run/events.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { fromStoredBytes } from '../../../app/run/stored-files.ts';
import type { Recording } from '../../store/recording.ts';
import { paint, printable } from './output.ts';

const REMINDER_MS = 15_000;
// A line that never ends is printed in pieces.
const LONGEST_LINE = 8192;

/** Tells standard error what a run is doing. Guests' lines get a margin, so that none can pass for ours. */
export class Progress {
  private readonly label: string;
  private readonly isVerbose: boolean;
  private readonly logs = new Map<LogSource, { decoder: StringDecoder; rest: string }>();
  private readonly reminder: NodeJS.Timeout;
  private readonly unsubscribe: () => void;

  /** `label` starts every line, where several runs share the terminal. */
  constructor(recording: Recording, label: string, isVerbose: boolean) {
    this.label = printable(label);
    this.isVerbose = isVerbose;
    this.reminder = setInterval(() => this.sayWait(recording.state, true), REMINDER_MS);
    this.unsubscribe = recording.subscribe((event, state) => this.show(event, state));
  }

  close(): void {
    clearInterval(this.reminder);
    this.unsubscribe();
    for (const [source, { rest }] of this.logs) if (rest !== '') this.writeLines(source, [rest]);
  }

  private show(event: RunEvent, state: RunState): void {
    switch (event.type) {
      case 'waiting':
        return this.sayWait(state, false);
      case 'created':
        return state.provider === null ? undefined : this.say(`Created ${state.id} at ${event.host}.`);
      case 'connected':
        return state.isSettled
          ? undefined
          : this.say(`Logged in as ${event.user}. Host key ${event.hostKey}.`);
      case 'note':
        return this.say(event.message);
      case 'delivery':
        return this.say(`Delivery ${event.status}. ${event.message}`);
      case 'destroyed':
        return this.say(`Destroyed ${state.id}.`);
      case 'log':
        return this.isShown(event.source, state)
          ? this.showLog(event.source, fromStoredBytes(event.data))
          : undefined;
      default:
    }
  }

  private isShown(source: LogSource, { login }: RunState): boolean {
    return source === 'console' ? login === null : source === 'output' || this.isVerbose;
  }

  private sayWait({ wait }: RunState, withElapsed: boolean): void {
    if (!wait) return;
    const elapsed = withElapsed ? ` (${formatDuration(Date.now() - wait.since)})` : '';
    this.say(`${WAIT_LABELS[wait.name]}${elapsed}: ${wait.hint}`);
  }

  private say(text: string): void {
    this.reminder.refresh();
    process.stderr.write(`${this.label}${paint('cyan', `» ${text.replaceAll('\n', '\n  ')}`)}\n`);
  }

  private showLog(source: LogSource, bytes: Buffer): void {
    const log = this.logs.get(source) ?? { decoder: new StringDecoder(), rest: '' };
    this.logs.set(source, log);
    const lines = (log.rest + log.decoder.write(bytes)).split('\n');
    log.rest = (lines.at(-1)?.length ?? 0) > LONGEST_LINE ? '' : (lines.pop() ?? '');
    if (lines.length > 0) this.writeLines(source, lines);
  }

  private writeLines(source: LogSource, lines: string[]): void {
    const margin = this.label + paint('dim', source === 'output' ? '│ ' : `${source} │ `);
    // Of a progress bar, only the last state is kept.
    const lastStates = lines.map((line) =>
      line.includes('\r') ? (line.split('\r').findLast(Boolean) ?? '') : line,
    );
    process.stderr.write(`${margin}${printable(lastStates.join('\n')).replaceAll('\n', `\n${margin}`)}\n`);
  }
}
