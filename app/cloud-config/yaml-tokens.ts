import { Cursor } from './yaml-cursor.ts';
import { YamlError } from './yaml-nodes.ts';
import { readBlock, readPlain, readQuoted } from './yaml-scalars.ts';
import type { RawScalar } from './yaml-scalars.ts';

type Punctuation = '[' | ']' | '{' | '}' | ',' | '-' | '?' | ':' | '---' | '...';
type Structure = 'open-list' | 'open-map' | 'close-block' | 'directive' | 'end';

export type Token = { line: number } & (
  | { kind: Punctuation | Structure }
  | { kind: 'anchor' | 'alias' | 'tag'; name: string }
  | { kind: 'scalar'; raw: RawScalar }
  | { kind: 'error'; error: YamlError }
);

/** Where a key would begin, should a colon follow on the same line. */
interface KeyCandidate {
  tokenIndex: number;
  offset: number;
  line: number;
  column: number;
  /** It stands where nothing but a key can. */
  mustBeKey: boolean;
}

export const MAX_DEPTH = 200;
const LONGEST_KEY = 1024;

/** Makes indentation explicit. A fault becomes the last token, so that an earlier one in the grammar wins. */
export function tokenize(text: string): Token[] {
  const tokenizer = new Tokenizer(text);
  try {
    while (tokenizer.advance());
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    tokenizer.fail(error);
  }
  return tokenizer.tokens;
}

class Tokenizer {
  readonly tokens: Token[] = [];
  private readonly cursor: Cursor;
  private readonly indents: number[] = [];
  /** One for the block level, and one for each open bracket. */
  private readonly candidates: (KeyCandidate | null)[] = [null];
  private keyMayStart = true;

  constructor(text: string) {
    this.cursor = new Cursor(text);
  }

  private get indent(): number {
    return this.indents.at(-1) ?? -1;
  }

  private get inBrackets(): boolean {
    return this.candidates.length > 1;
  }

  /** What was read of a line that should have held a key means nothing without its colon. */
  fail(error: YamlError): void {
    const [candidate] = this.candidates;
    if (candidate?.mustBeKey) this.tokens.length = candidate.tokenIndex;
    this.tokens.push({ kind: 'error', error, line: error.line });
  }

  advance(): boolean {
    const { cursor } = this;
    this.skipToToken();
    this.expireCandidates();
    this.closeBlocks(cursor.column);
    const character = cursor.peek();
    if (character === '' || cursor.isAtDocumentMarker() || (character === '%' && cursor.column === 0)) {
      return this.readBoundary(character);
    }
    const isAlone = cursor.isBlankAt(1);
    if ('[]{},'.includes(character)) this.readBracketOrComma(character as Punctuation);
    else if (character === '-' && isAlone) this.readEntry('-');
    else if (character === '?' && (isAlone || this.inBrackets)) this.readEntry('?');
    else if (character === ':' && (isAlone || this.inBrackets)) this.readColon();
    else if ('&*!'.includes(character)) this.readProperty(character);
    else this.readScalar(character);
    return true;
  }

  private skipToToken(): void {
    for (;;) {
      this.cursor.skipSpaces();
      if (this.cursor.peek() === '#') this.cursor.takeRestOfLine();
      if (!this.cursor.takeLineEnd()) return;
      if (!this.inBrackets) this.keyMayStart = true;
    }
  }

  private expireCandidates(): void {
    const { line, offset } = this.cursor;
    this.candidates.forEach((candidate, level) => {
      if (!candidate || (candidate.line === line && offset - candidate.offset <= LONGEST_KEY)) return;
      if (candidate.mustBeKey) throw new YamlError('missing-colon', candidate.line);
      this.candidates[level] = null;
    });
  }

  private setCandidate(next: KeyCandidate | null): void {
    const previous = this.candidates.at(-1);
    if (previous?.mustBeKey) throw new YamlError('missing-colon', previous.line);
    this.candidates[this.candidates.length - 1] = next;
  }

  private markPossibleKey(): void {
    if (!this.keyMayStart) return;
    const { offset, line, column } = this.cursor;
    const mustBeKey = !this.inBrackets && column === this.indent;
    this.setCandidate({ tokenIndex: this.tokens.length, offset, line, column, mustBeKey });
    this.keyMayStart = false;
  }

  private closeBlocks(column: number): void {
    while (!this.inBrackets && this.indent > column) {
      this.indents.pop();
      this.tokens.push({ kind: 'close-block', line: this.cursor.line });
    }
  }

  private openBlock(kind: 'open-list' | 'open-map', column: number, index: number): void {
    if (this.inBrackets || column <= this.indent) return;
    this.indents.push(column);
    this.tokens.splice(index, 0, { kind, line: this.cursor.line });
  }

  private punctuate(kind: Punctuation): void {
    this.tokens.push({ kind, line: this.cursor.line });
    this.cursor.offset += kind.length;
  }

  private readBoundary(character: string): boolean {
    this.closeBlocks(-1);
    this.setCandidate(null);
    this.keyMayStart = false;
    const { line } = this.cursor;
    if (character === '') this.tokens.push({ kind: 'end', line });
    else if (character !== '%') this.punctuate(character === '-' ? '---' : '...');
    else if (/^%[\w-]+( |$)/.test(this.cursor.takeRestOfLine()))
      this.tokens.push({ kind: 'directive', line });
    else throw new YamlError('reserved-character', line);
    return character !== '';
  }

  private readBracketOrComma(kind: Punctuation): void {
    const opens = kind === '[' || kind === '{';
    if (opens) {
      this.markPossibleKey();
      if (this.candidates.push(null) > MAX_DEPTH) throw new YamlError('too-deep', this.cursor.line);
    } else {
      this.setCandidate(null);
      if (kind !== ',' && this.inBrackets) this.candidates.pop();
    }
    this.keyMayStart = opens || kind === ',';
    this.punctuate(kind);
  }

  private readEntry(kind: '-' | '?'): void {
    if (!this.inBrackets && !this.keyMayStart) throw new YamlError('dash-in-value', this.cursor.line);
    this.openBlock(kind === '-' ? 'open-list' : 'open-map', this.cursor.column, this.tokens.length);
    this.keyMayStart = kind === '-' || !this.inBrackets;
    this.setCandidate(null);
    this.punctuate(kind);
  }

  private readColon(): void {
    const key = this.candidates.at(-1);
    if (key) {
      this.candidates[this.candidates.length - 1] = null;
      this.tokens.splice(key.tokenIndex, 0, { kind: '?', line: key.line });
      this.openBlock('open-map', key.column, key.tokenIndex);
    } else {
      if (!this.inBrackets && !this.keyMayStart) throw new YamlError('colon-in-value', this.cursor.line);
      this.openBlock('open-map', this.cursor.column, this.tokens.length);
    }
    this.keyMayStart = !key && !this.inBrackets;
    this.punctuate(':');
  }

  private readProperty(sign: string): void {
    const { cursor } = this;
    this.markPossibleKey();
    if (sign === '!') {
      this.tokens.push({ kind: 'tag', name: cursor.take(/[^ \n]+/y), line: cursor.line });
      return;
    }
    const name = cursor.take(/[&*][\w-]+(?![^ \t\n?:,\]}%@`])/y).slice(1);
    if (name === '') throw new YamlError('anchor', cursor.line);
    this.tokens.push({ kind: sign === '&' ? 'anchor' : 'alias', name, line: cursor.line });
  }

  private readScalar(character: string): void {
    const { cursor } = this;
    const { line } = cursor;
    if (character === '\t') throw new YamlError('tab', line);
    const isBlock = character === '|' || character === '>';
    if ('%@`'.includes(character) || (isBlock && this.inBrackets)) {
      throw new YamlError('reserved-character', line);
    }
    if (isBlock) this.setCandidate(null);
    else this.markPossibleKey();

    let raw: RawScalar;
    if (isBlock) raw = readBlock(cursor, Math.max(1, this.indent + 1));
    else if (character === '"' || character === "'") raw = readQuoted(cursor);
    else raw = readPlain(cursor, this.inBrackets ? null : this.indent + 1);
    this.keyMayStart = isBlock || (raw.style === 'plain' && cursor.line > raw.lastLine);
    this.tokens.push({ kind: 'scalar', raw, line });
  }
}
