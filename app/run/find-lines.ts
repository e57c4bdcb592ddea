import type { LineRange } from './events.ts';

const FINAL_STAGE = /^Cloud-init v\. \S+ running 'modules:final'/;

/** Where lines from the journal stand in the output of the final stage. It stops at the first that differs. */
export function findLines(output: string, journal: string): LineRange | null {
  const lines = output.split('\n').map((line) => line.trim());
  // The journal drops blank lines, and the space at the ends of the others.
  const wanted = journal
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const first = lines.indexOf(
    wanted[0] ?? '\n',
    Math.max(
      0,
      lines.findIndex((line) => FINAL_STAGE.test(line)),
    ),
  );
  if (first === -1) return null;
  let [last, matched] = [first, 0];
  for (let at = first; at < lines.length && matched < wanted.length; at += 1) {
    if (lines[at] === wanted[matched]) [last, matched] = [at, matched + 1];
    else if (lines[at] !== '') break;
  }
  return { firstLine: first + 1, lastLine: last + 1 };
}
