import type { SecretKind } from '../contract/share.ts';
import type { Found } from './patterns.ts';

const KEY_LENGTH = 4;
// A shorter value would turn up inside other words, so it counts only on its own.
const SHORTEST_INFIX = 6;
// The base64 of a longer value is found by decoding it.
const SHORTEST_DECODED = 12;
// Beyond these, a flood of tokens would slow every search. They are still masked wherever they are named.
const MOST_VALUES = 5000;
const LONGEST_VALUE = 8192;
// Masking these everywhere would hide the logs' own words, and so give the value away.
const EVERYDAY = /^(?:password|passwd|secret|token|changed|required|failed|error)$/i;
const ELLIPSIS = Buffer.from('…').toString('latin1');

/** Secrets that were seen once, so that they are found again where nothing announces them. */
export class KnownValues {
  private readonly byStart = new Map<string, Map<string, SecretKind>>();
  private size = 0;
  private starts: RegExp | null = null;

  /** Also as JSON, a URL, YAML and base64 would write it, and each of its lines alone. */
  add(value: string, kind: SecretKind): void {
    const isDeclared = kind === 'variable';
    if (!isDeclared && (this.size >= MOST_VALUES || EVERYDAY.test(value))) return;
    for (const line of value.split('\n').map((text) => text.replace(/^[ \t]+|[ \t\r]+$/g, ''))) {
      if (line.length < (isDeclared ? 1 : KEY_LENGTH) || /^\*+$/.test(line)) continue;
      if (!isDeclared && line.length > LONGEST_VALUE) continue;
      const bytes = Buffer.from(line, 'latin1');
      const forms = [
        line,
        JSON.stringify(line).slice(1, -1),
        line.replace(/\\(.)/g, '$1'),
        line.replaceAll("''", "'"),
        line.replaceAll("'", `'\\''`),
        encodeURIComponent(bytes.toString()),
        ...(line.length < KEY_LENGTH || line.length >= SHORTEST_DECODED
          ? []
          : [bytes.toString('base64'), btoa(`${line}\n`)]),
      ];
      for (const form of forms) this.addForm(form, kind);
    }
  }

  find(text: string): Found[] {
    if (this.size === 0) return [];
    const starts = (this.starts ??= this.compile());
    const found = this.findCutStart(text);
    starts.lastIndex = 0;
    for (let match = starts.exec(text); match; match = starts.exec(text)) {
      const start = match.index;
      let longest = 0;
      for (let keyLength = match[0].length; keyLength > 0; keyLength -= 1) {
        for (const [value, kind] of this.byStart.get(match[0].slice(0, keyLength)) ?? []) {
          const end = start + matchedLength(text, start, value);
          if (end > start) found.push({ start, end, kind });
          longest = Math.max(longest, end - start);
        }
      }
      // Two secrets may overlap, but looking again at every byte of one that repeats itself would take for ever.
      starts.lastIndex = start + 1 + Math.floor(longest / 2);
    }
    return found;
  }

  private addForm(form: string, kind: SecretKind): void {
    const key = form.slice(0, KEY_LENGTH);
    const values = this.byStart.get(key) ?? new Map<string, SecretKind>();
    if (values.has(form)) return;
    if (values.size === 0) this.starts = null;
    this.byStart.set(key, values.set(form, kind));
    this.size += 1;
  }

  private compile(): RegExp {
    const keys = [...this.byStart.keys()].toSorted((left, right) => right.length - left.length);
    return new RegExp(keys.map((key) => key.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), 'g');
  }

  /** Of long output only the end is kept, which may begin inside a secret. */
  private findCutStart(text: string): Found[] {
    if (text.length < 500) return [];
    const head = text.slice(0, SHORTEST_INFIX);
    return [...this.byStart.values()]
      .flatMap((values) => [...values])
      .flatMap(([value, kind]) => {
        const at = value.indexOf(head, 1);
        return at > 0 && text.startsWith(value.slice(at)) ? { start: 0, end: value.length - at, kind } : [];
      });
  }
}

/** All of the value, or as much as is left of it where a message or a growing log is cut off. */
function matchedLength(text: string, start: number, value: string): number {
  let length = 0;
  while (length < value.length && text[start + length] === value[length]) length += 1;
  const end = start + length;
  if (length < value.length) {
    const isCut = end === text.length || text.startsWith(ELLIPSIS, end) || text.startsWith('...', end);
    return isCut ? length : 0;
  }
  const isInWord = /[a-z\d]/i.test((text[start - 1] ?? '') + (text[end] ?? ''));
  return length < SHORTEST_INFIX && isInWord ? 0 : length;
}
