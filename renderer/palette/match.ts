/**
 * The entries in which every word of the query is found. A label that begins with the query comes first, then
 * those in which each word begins one of the label's own. Equals keep their order.
 */
export function matching<Entry extends { group: string; label: string; detail?: string }>(
  entries: Entry[],
  query: string,
): Entry[] {
  const words = wordsOf(query);
  const rank = ({ group, label, detail = '' }: Entry): number => {
    const own = wordsOf(label);
    if (own.join(' ').startsWith(words.join(' '))) return 0;
    if (words.every((word) => own.some((other) => other.startsWith(word)))) return 1;
    const all = wordsOf(`${group} ${label} ${detail}`).join(' ');
    return words.every((word) => all.includes(word)) ? 2 : Infinity;
  };
  return entries
    .map((entry) => ({ entry, place: rank(entry) }))
    .filter(({ place }) => place !== Infinity)
    .toSorted((left, right) => left.place - right.place)
    .map(({ entry }) => entry);
}

/** Without case, accents and punctuation. */
function wordsOf(text: string): string[] {
  return (
    text
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}
