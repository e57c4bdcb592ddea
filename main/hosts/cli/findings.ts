import { formatPlace } from '../../../app/contract/wording.ts';
import type { Finding } from '../../../app/lint/finding.ts';
import { paint, printable } from './output.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;

/** One line each, in the form that editors and CI systems turn into links. */
export function writeFindings(findings: readonly Finding[], stream: NodeJS.WriteStream): void {
  for (const finding of findings) {
    const { severity, message, rule } = finding;
    const words = [
      `${printable(formatPlace(finding))}:`,
      paint(COLOURS[severity], `${severity}:`, stream),
      printable(message),
      paint('dim', `[${rule}]`, stream),
    ];
    stream.write(`${words.join(' ')}\n`);
  }
}
