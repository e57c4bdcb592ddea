import { isRoutine } from '../../../app/logs/routine-lines.ts';

const SYSTEMD_ROUTINE = /^(?:\[ {2}OK {2}\] | {9}[A-Z]\w+ing |$)/;
const CONSOLE_PREFIX = /^\[[\d. ]+\] cloud-init\[\d+\]: /;

/** Tells of each line of cloud-init's output, in order, whether it is worth a person's attention. */
export function outputFilter(): (line: string) => boolean {
  const state = { isInHostKey: false };
  return (line) => !isRoutine(state, line);
}

/** The same for the console, where systemd's reports of success come in between. */
export function consoleFilter(): (line: string) => boolean {
  const isShown = outputFilter();
  return (line) => !SYSTEMD_ROUTINE.test(line) && isShown(line.replace(CONSOLE_PREFIX, ''));
}
