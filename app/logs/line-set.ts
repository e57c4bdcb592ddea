/** Sorted line numbers, kept as ranges, so that a million lines in a row cost nothing. */
export class LineSet {
  size = 0;
  private readonly firstLines: number[] = [];
  private readonly firstRows: number[] = [];

  get rangeCount(): number {
    return this.firstLines.length;
  }

  /** The lines must come after all that are here. */
  add(first: number, count: number): void {
    if (this.size === 0 || this.lineAt(this.size - 1) + 1 !== first) {
      this.firstLines.push(first);
      this.firstRows.push(this.size);
    }
    this.size += count;
  }

  removeLast(): void {
    this.size -= 1;
    if (this.firstRows.at(-1) !== this.size) return;
    this.firstLines.pop();
    this.firstRows.pop();
  }

  lineAt(row: number): number {
    const range = firstIndex(this.firstRows, (first) => first > row) - 1;
    return (this.firstLines[range] ?? 0) + row - (this.firstRows[range] ?? 0);
  }

  countUpTo(line: number): number {
    const range = firstIndex(this.firstLines, (first) => first > line) - 1;
    if (range < 0) return 0;
    const ifInRange = (this.firstRows[range] ?? 0) + line - (this.firstLines[range] ?? 0) + 1;
    return Math.min(ifInRange, this.firstRows[range + 1] ?? this.size);
  }
}

/** Binary search, for a test that fails on a first run of the items and holds for the rest. */
export function firstIndex<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}
