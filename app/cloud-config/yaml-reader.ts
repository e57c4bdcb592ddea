// cloud-init reads YAML with PyYAML, and the JavaScript parsers follow YAML 1.2. They accept what it
// rejects (a tab after a value, `?` inside brackets, a repeated anchor) and reject what it accepts
// (brackets and quotes that go on at any indentation). Either difference would be a wrong verdict.
// e2e/guests/official-validator.test.ts compares this reader with the real one.
import { refused } from '../errors.ts';
import { MAX_BYTES, MAX_YAML_ALIASES } from '../userdata/limits.ts';
import { YamlError } from './yaml-nodes.ts';
import type { YamlEntry, YamlList, YamlMap, YamlNode, YamlProblem, YamlScalar } from './yaml-nodes.ts';
import type { RawScalar } from './yaml-scalars.ts';
import { MAX_DEPTH, tokenize } from './yaml-tokens.ts';
import type { Token } from './yaml-tokens.ts';
import { typeOfPlain, typeOfTagged } from './yaml-types.ts';

export interface YamlDocument {
  /** Null if the document is empty or has an error. */
  root: YamlNode | null;
  error: YamlError | null;
  duplicates: { lost: YamlEntry; kept: YamlEntry }[];
}

// oxlint-disable-next-line no-control-regex
const UNPRINTABLE = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
const COLLECTION_TAGS = new Set(['!', '!!seq', '!!map', '!!set', '!!omap', '!!pairs']);
// What one node counts for, in bytes, when aliases are weighed.
const NODE_WEIGHT = 16;

/** `name` is for the refusal when aliases multiply past the limits; `part` marks every node. */
export function readYaml(source: string, name: string, part = 0): YamlDocument {
  const text = source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  try {
    const unprintable = text.search(UNPRINTABLE);
    if (unprintable >= 0) {
      throw new YamlError('control-character', text.slice(0, unprintable).split('\n').length);
    }
    const reader = new Reader(tokenize(text), name, part);
    return { root: reader.readDocument(), error: null, duplicates: reader.duplicates };
  } catch (error) {
    if (error instanceof YamlError) return { root: null, error, duplicates: [] };
    throw error;
  }
}

class Reader {
  readonly duplicates: YamlDocument['duplicates'] = [];
  private readonly tokens: Token[];
  private readonly name: string;
  private readonly part: number;
  /** Null while the anchored node is still being read. */
  private readonly anchors = new Map<string, { node: YamlNode; weight: number } | null>();
  private index = 0;
  private depth = 0;
  private aliases = 0;
  private weight = 0;
  private aliasedWeight = 0;

  constructor(tokens: Token[], name: string, part: number) {
    this.tokens = tokens;
    this.name = name;
    this.part = part;
  }

  readDocument(): YamlNode | null {
    while (this.accept('directive'));
    this.accept('---');
    const root = this.sees('end', '---', '...') ? null : this.readNode();
    let hasEnded = false;
    while (this.accept('...')) hasEnded = true;
    if (hasEnded || this.sees('---')) this.expect('end', 'second-document');
    else this.expectBlockEnd('end');
    return root;
  }

  private peek(): Token {
    const token = this.tokens[this.index] ?? { kind: 'end', line: this.previousLine };
    if (token.kind === 'error') throw token.error;
    return token;
  }

  private get previousLine(): number {
    return this.tokens[this.index - 1]?.line ?? 1;
  }

  private sees(...kinds: Token['kind'][]): boolean {
    return kinds.includes(this.peek().kind);
  }

  private accept(kind: Token['kind']): boolean {
    const found = this.peek().kind === kind;
    if (found) this.index += 1;
    return found;
  }

  private expect(kind: Token['kind'], problem: YamlProblem): void {
    if (!this.accept(kind)) throw new YamlError(problem, this.peek().line);
  }

  private expectBlockEnd(kind: 'close-block' | 'end'): void {
    if (this.accept(kind)) return;
    const previous = this.tokens[this.index - 1];
    const { line } = this.peek();
    const endsHere = previous?.kind === 'scalar' ? previous.raw.lastLine === line : previous?.line === line;
    if (!endsHere || previous?.kind === 'close-block') throw new YamlError('indentation', line);
    // A quote that was left open swallows lines up to the next quote, and the fault shows only there.
    const isRunaway = previous?.kind === 'scalar' && previous.raw.style !== 'plain' && previous.line < line;
    throw isRunaway
      ? new YamlError('unclosed-quote', previous.line)
      : new YamlError('text-after-value', line);
  }

  /** A list that is the value of a key may start at the key's own indentation. */
  private readNode(listMayBeFlush = false): YamlNode {
    const first = this.peek();
    if (first.kind === 'alias') return this.readAlias(first.name, first.line);
    if (++this.depth > MAX_DEPTH) throw new YamlError('too-deep', first.line);

    const properties: { anchor?: string; tag?: string } = {};
    for (let token: Token = first; token.kind === 'anchor' || token.kind === 'tag'; token = this.peek()) {
      if (properties[token.kind] !== undefined) throw new YamlError(token.kind, token.line);
      properties[token.kind] = token.name;
      this.index += 1;
    }
    const { anchor, tag } = properties;
    if (anchor !== undefined) {
      if (this.anchors.has(anchor)) throw new YamlError('anchor', first.line);
      this.anchors.set(anchor, null);
    }

    const weightBefore = this.weight;
    const node = this.readContent(tag, listMayBeFlush);
    if (node.kind !== 'scalar' && tag && !COLLECTION_TAGS.has(tag)) throw new YamlError('tag', first.line);
    this.weight += NODE_WEIGHT + (node.kind === 'scalar' ? node.text.length : 0);
    if (anchor !== undefined) this.anchors.set(anchor, { node, weight: this.weight - weightBefore });
    this.depth -= 1;
    return node;
  }

  private readAlias(name: string, line: number): YamlNode {
    const anchored = this.anchors.get(name);
    if (anchored === undefined) throw new YamlError('anchor', line);
    this.index += 1;
    // An alias inside its own anchor never ends.
    const weight = anchored?.weight ?? Infinity;
    this.weight += weight;
    this.aliasedWeight += weight;
    if (!anchored || ++this.aliases > MAX_YAML_ALIASES || this.aliasedWeight > MAX_BYTES) {
      throw refused(
        'yaml-aliases',
        `${this.name} has more than ${MAX_YAML_ALIASES} YAML aliases, or aliases that expand past 8 MiB.`,
      );
    }
    return anchored.node;
  }

  private readContent(tag: string | undefined, listMayBeFlush: boolean): YamlNode {
    const token = this.peek();
    if (token.kind === 'scalar') {
      this.index += 1;
      return this.scalar(token.raw, token.line, tag);
    }
    if (listMayBeFlush && token.kind === '-') return this.readDashes(token.line);
    if (this.accept('open-map')) return this.readBlockMap(token.line);
    if (this.accept('open-list')) {
      const list = this.readDashes(token.line);
      this.expectBlockEnd('close-block');
      return list;
    }
    if (this.accept('[')) return this.readBracketList(token.line);
    if (this.accept('{'))
      return this.toMap(
        token.line,
        this.readBrackets(token.line, '}', () => this.readPair('}')),
      );
    const previous = this.tokens[this.index - 1]?.kind;
    if (previous === 'anchor' || previous === 'tag') return this.empty(tag);
    throw new YamlError(token.kind === 'close-block' ? 'indentation' : 'reserved-character', token.line);
  }

  private readDashes(line: number): YamlList {
    const items: YamlNode[] = [];
    while (this.accept('-'))
      items.push(this.sees('-', '?', ':', 'close-block') ? this.empty() : this.readNode());
    return { kind: 'list', part: this.part, line, items };
  }

  private readBlockMap(line: number): YamlMap {
    const readSide = (): YamlNode =>
      this.sees('?', ':', 'close-block') ? this.empty() : this.readNode(true);
    const pairs: [YamlNode, YamlNode][] = [];
    while (this.accept('?')) pairs.push([readSide(), this.accept(':') ? readSide() : this.empty()]);
    this.expectBlockEnd('close-block');
    return this.toMap(line, pairs);
  }

  private readBracketList(line: number): YamlList {
    const items = this.readBrackets(line, ']', () =>
      this.sees('?') ? this.toMap(this.peek().line, [this.readPair(']')]) : this.readNode(),
    );
    return { kind: 'list', part: this.part, line, items };
  }

  private readBrackets<Item>(line: number, closer: ']' | '}', readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(closer)) {
      if (this.sees('end')) throw new YamlError('unclosed-bracket', line);
      items.push(readItem());
      if (!this.sees(closer) && !this.accept(',')) throw new YamlError('unclosed-bracket', line);
    }
    return items;
  }

  private readPair(closer: ']' | '}'): [YamlNode, YamlNode] {
    if (!this.accept('?')) return [this.readNode(), this.empty()];
    const key = this.sees(':', ',', closer) ? this.empty() : this.readNode();
    return [key, this.accept(':') && !this.sees(',', closer) ? this.readNode() : this.empty()];
  }

  private toMap(line: number, pairs: [YamlNode, YamlNode][]): YamlMap {
    const inherited: [string, YamlEntry][] = [];
    const own = new Map<string, YamlEntry>();
    for (const [key, value] of pairs) {
      if (key.kind !== 'scalar') throw new YamlError('complex-key', key.line);
      if (key.style === 'plain' && key.text === '<<') {
        for (const base of value.kind === 'list' ? value.items.toReversed() : [value]) {
          if (base.kind !== 'map') throw new YamlError('bad-value', key.line);
          for (const entry of base.entries) inherited.push(entry);
        }
        continue;
      }
      const name = key.type === 'binary' ? key.text : String(key.value);
      const lost = own.get(name);
      if (lost) this.duplicates.push({ lost, kept: { key, value } });
      own.set(name, { key, value });
    }
    const entries = inherited.length > 0 ? new Map([...inherited, ...own]) : own;
    return { kind: 'map', part: this.part, line, entries };
  }

  private empty(tag?: string): YamlScalar {
    return this.scalar({ style: 'plain', text: '', lastLine: this.previousLine }, this.previousLine, tag);
  }

  private scalar({ style, text, lastLine }: RawScalar, line: number, tag?: string): YamlScalar {
    const isUntagged = tag === '!' || (tag === undefined && style === 'plain');
    const typed = isUntagged ? typeOfPlain(text) : typeOfTagged(tag ?? '!!str', text);
    if (!typed) throw new YamlError(isUntagged ? 'bad-value' : 'tag', line);
    // These two have a meaning as keys, and PyYAML cannot build them as anything else.
    if (isUntagged && (text === '=' || text === '<<') && !this.sees(':'))
      throw new YamlError('bad-value', line);
    return {
      kind: 'scalar',
      part: this.part,
      line,
      lastLine,
      style,
      text,
      type: typed.type,
      value: typed.value,
    };
  }
}
