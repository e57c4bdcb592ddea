import { distance } from 'fastest-levenshtein';

const LONGEST_EXCERPT = 60;
const LONGEST_NAME = 64;

/** Turns offsets into 1-based lines. The index is built on first use, as most text has no finding. */
export function lineFinder(text: string): (offset: number) => number {
  let starts: number[] | undefined;
  return (offset) => {
    if (!starts) {
      starts = [0];
      for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
    }
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

/** The user's own text, short and safe enough to print inside a message. */
export function excerpt(text: string): string {
  const shown = text.slice(0, LONGEST_EXCERPT).replace(/\p{Cc}+/gu, ' ');
  return `\`${shown.trim()}${text.length > LONGEST_EXCERPT ? '…' : ''}\``;
}

/** The candidate that a word is most likely a slip for, if any is near enough. */
export function closest(word: string, candidates: Iterable<string>): string | null {
  if (word.length > LONGEST_NAME) return null;
  const wanted = squash(word);
  let best: string | null = null;
  let least = wanted.length < 7 ? 2 : 3;
  for (const candidate of candidates) {
    const other = squash(candidate);
    const gap = distance(wanted, other);
    // Two letters that changed places are one slip.
    const slips = gap === 2 && sortedLetters(wanted) === sortedLetters(other) ? 1 : gap;
    if (slips < least && (slips === 0 || wanted.length > 2)) [best, least] = [candidate, slips];
  }
  return best;
}

function squash(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}

function sortedLetters(word: string): string {
  return word.split('').toSorted().join('');
}

export function listWords(words: readonly string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
}
