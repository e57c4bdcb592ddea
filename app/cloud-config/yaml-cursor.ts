/** A position in a document whose line ends are all LF. */
export class Cursor {
  readonly text: string;
  offset = 0;
  line = 1;
  private lineStart = 0;

  constructor(text: string) {
    this.text = text;
  }

  get column(): number {
    return this.offset - this.lineStart;
  }

  /** The empty string past the end. */
  peek(ahead = 0): string {
    return this.text.charAt(this.offset + ahead);
  }

  isBlankAt(ahead: number): boolean {
    return ' \t\n'.includes(this.peek(ahead));
  }

  isAtDocumentMarker(): boolean {
    if (this.column !== 0 || !this.isBlankAt(3)) return false;
    return this.text.startsWith('---', this.offset) || this.text.startsWith('...', this.offset);
  }

  /** Moves over what a sticky pattern matches here. The pattern must not match a line end. */
  take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    if (pattern.test(this.text)) this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  skipSpaces(upToColumn = Infinity): void {
    while (this.peek() === ' ' && this.column < upToColumn) this.offset += 1;
  }

  takeRestOfLine(): string {
    return this.take(/[^\n]*/y);
  }

  takeLineEnd(): boolean {
    if (this.peek() !== '\n') return false;
    this.offset += 1;
    this.line += 1;
    this.lineStart = this.offset;
    return true;
  }
}
