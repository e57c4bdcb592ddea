import type { LineRange } from './events.ts';

const FINAL_STAGE = /^Cloud-init v\. \S+ running 'modules:final'/;

/**
 * Where lines from the journal stand in the output of the final stage. It stops at the first that differs.
 * A busy journal takes its last lines too late, so those that `isKnown` vouches for count as well.
 */
export function findLines(
  output: string,
  journal: string,
  isKnown: (line: string) => boolean,
): LineRange | null {
  const lines = output.split('\n').map((line) => line.trim());
  // The journal drops blank lines, and the space at the ends of the others.
  const wanted = journal
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const stageStart = lines.findIndex((line) => FINAL_STAGE.test(line));
  const first = lines.findIndex(
    (line, at) => at >= stageStart && line !== '' && (wanted.length > 0 ? line === wanted[0] : isKnown(line)),
  );
  if (first === -1) return null;
  let [last, matched] = [first, 0];
  for (let at = first; at < lines.length; at += 1) {
    const line = lines[at] ?? '';
    if (line === '') continue;
    if (line === wanted[matched]) matched += 1;
    else if (!isKnown(line)) break;
    last = at;
  }
  return { firstLine: first + 1, lastLine: last + 1 };
}
