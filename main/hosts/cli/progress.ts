import { WAIT_LABELS } from '../../../app/contract/run-terms.ts';
import type { LogSource } from '../../../app/contract/run-terms.ts';
import { formatDuration } from '../../../app/contract/wording.ts';
import type { EventOf, RunEvent } from '../../../app/run/events.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { fromStoredBytes } from '../../../app/run/stored-files.ts';
import type { Recording } from '../../store/recording.ts';
import { LogEcho } from './log-echo.ts';
import { paint, printable } from './output.ts';
import { consoleFilter, outputFilter } from './routine-lines.ts';

const REMINDER_MS = 15_000;
// A new hint for the same wait is worth a line only once it has stood for this long.
const HINT_DELAY_MS = 1000;

/** Tells standard error what a run is doing. */
export class Progress {
  private readonly label: string;
  private readonly isVerbose: boolean;
  private readonly logs: Record<LogSource, LogEcho>;
  private readonly reminder: NodeJS.Timeout;
  private readonly unsubscribe: () => void;
  private pendingHint: NodeJS.Timeout | undefined;
  private saidWait: string | null = null;
  // The console of a boot that goes well would only bury the user's own output.
  private heldConsole: EventOf<'log'>[] | null;

  /** `label` starts every line, where several runs share the terminal. */
  constructor(recording: Pick<Recording, 'state' | 'subscribe'>, label: string, isVerbose: boolean) {
    this.label = printable(label);
    this.isVerbose = isVerbose;
    this.heldConsole = isVerbose ? null : [];
    const echo = (margin: string, isShown: (line: string) => boolean): LogEcho =>
      new LogEcho({
        margin: this.label + paint('dim', margin),
        isShown: (line) => isVerbose || isShown(line),
        write: (text) => process.stderr.write(text),
      });
    this.logs = {
      output: echo('│ ', outputFilter()),
      'cloud-init': echo('cloud-init │ ', () => true),
      startup: echo('startup │ ', () => true),
      console: echo('console │ ', consoleFilter()),
    };
    this.reminder = setInterval(() => this.remind(recording.state), REMINDER_MS);
    this.unsubscribe = recording.subscribe((event, state) => this.show(event, state));
  }

  close(): void {
    clearInterval(this.reminder);
    clearTimeout(this.pendingHint);
    this.unsubscribe();
  }

  private show(event: RunEvent, state: RunState): void {
    switch (event.type) {
      case 'waiting':
        return this.showWait(state);
      case 'created':
        return state.provider === null ? undefined : this.say(`Created ${state.id} at ${event.host}.`);
      case 'ordered':
        return this.say(
          `Ordering ${event.size} with ${state.image} in ${event.region}, in the account "${event.account}".`,
        );
      case 'provider-state':
        return state.order ? this.say(`The provider says: ${event.state}.`) : undefined;
      case 'connected':
        return state.isSettled
          ? undefined
          : this.say(`Logged in as ${event.user}. Host key ${event.hostKey}.`);
      case 'note':
        return this.say(event.message);
      case 'delivery':
        return this.say(`Delivery ${event.status}. ${event.message}`);
      case 'log':
        return this.showLog(event, state);
      case 'verdict':
      case 'aborted':
        clearTimeout(this.pendingHint);
        if (event.type === 'verdict') this.showConsole(state);
        return Object.values(this.logs).forEach((log) => log.close());
      case 'destroyed':
        return this.say(`Destroyed ${state.id}.`);
      default:
    }
  }

  private showLog(event: EventOf<'log'>, { login }: RunState): void {
    const { source, data, at } = event;
    if (source === 'cloud-init' && !this.isVerbose) return;
    if (source === 'console' && login !== null) return;
    if (source === 'console' && this.heldConsole) this.heldConsole.push(event);
    else this.logs[source].take(fromStoredBytes(data), at);
  }

  private showWait({ wait }: RunState): void {
    clearTimeout(this.pendingHint);
    if (!wait) return;
    const sayIt = (): void => this.say(`${WAIT_LABELS[wait.name]}: ${wait.hint}`);
    // The lines of an image build are its progress, and come too fast for any of them to stand.
    if (wait.name === this.saidWait && wait.name !== 'image' && !this.isVerbose)
      this.pendingHint = setTimeout(sayIt, HINT_DELAY_MS);
    else sayIt();
    this.saidWait = wait.name;
  }

  private showConsole(state: RunState): void {
    const held = this.heldConsole ?? [];
    this.heldConsole = null;
    for (const event of held) this.showLog(event, state);
  }

  private remind(state: RunState): void {
    const { wait } = state;
    if (!wait) return;
    if (wait.name === 'ssh') this.showConsole(state);
    this.say(`${WAIT_LABELS[wait.name]} (${formatDuration(Date.now() - wait.since)}): ${wait.hint}`);
  }

  private say(text: string): void {
    this.reminder.refresh();
    this.logs.output.catchUp();
    process.stderr.write(`${this.label}${paint('cyan', `» ${text.replaceAll('\n', '\n  ')}`)}\n`);
  }
}
