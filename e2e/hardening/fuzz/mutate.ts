// Changes that keep most of an input's structure, so that they reach past the first check.
import { gzipSync } from 'node:zlib';

/** mulberry32. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = seed;
  }

  below(limit: number) {
    let mixed = (this.state = (this.state + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)] as Item;
  }
}

/** Texts are in latin1, so that any bytes can be one. */
export type Change = (text: string, dice: Dice, others: string[]) => string;

const MARKS = [
  ...'\n\t \r\0"\'`:-#{}[]()$\\|&<>*!?%@=,;./~+'.split(''),
  ...String.raw`{{ }} {% %} {# #} ${'${'} $( $(( <<EOF <<- && || ;; --- ... &a *a <<: !!binary !!set !!int !!timestamp !!pairs
    |- >+2 \x \u \U00110000 \ud800 0x 0o 1e999 -1 1:2:3 .nan null true 2026-13-45 99999999999999999999 __proto__
    constructor toString =?utf-8?b? --b --b-- ../ password= Bearer https:// H4sI -----BEGIN sudo eval`.split(
    /\s+/,
  ),
  '- ',
  ': ',
  '? ',
  '\r\n',
  '\n  ',
  '\\\n',
  'sh -c ',
  '{% if a %}',
  '{% endif %}',
  '{% raw %}',
  '\u001b[',
  '\u001b]',
  '\xff',
  '\xef\xbb\xbf',
  '\xc3\xa9',
  '\xe2\x80\xa8',
  '\xc2\x85',
  '\xf0\x9f\x98\x80',
];
const NESTS = [
  ['[', ']'],
  ['{a: ', '}'],
  ['{"a":', '}'],
  ['(', ')'],
  ['$(', ')'],
  ['"$(', ')"'],
  ['${a:-', '}'],
  ['{ ', '; }'],
  ['if a; then ', '; fi'],
  ['{% if a %}', '{% endif %}'],
] as const;
const ODD_VALUES = [
  null,
  true,
  0,
  -1,
  1.5,
  1e21,
  2 ** 53 - 1,
  -9e15,
  '',
  '\0',
  '__proto__',
  '../a',
  'a/b',
  [],
  {},
  [[]],
];

/** A place in the text and what stands there: a few characters, a word, a line or some lines. */
function span(text: string, dice: Dice): [number, number] {
  const at = dice.below(text.length + 1);
  const kind = dice.below(5);
  if (kind === 0) return [at, at];
  if (kind === 1) return [at, at + 1 + dice.below(6)];
  const isBorder = kind === 2 ? /[^\w-]/ : /\n/;
  let [start, end] = [at, at];
  while (start > 0 && !isBorder.test(text[start - 1] ?? '')) start -= 1;
  for (let left = kind === 4 ? 2 + dice.below(3) : 1; left > 0; left -= 1) {
    while (end < text.length && !isBorder.test(text[end] ?? '')) end += 1;
    if (kind > 2) end += 1;
  }
  return [start, end];
}

function atSpan(replace: (old: string, dice: Dice, others: string[]) => string): Change {
  return (text, dice, others) => {
    const [start, end] = span(text, dice);
    return text.slice(0, start) + replace(text.slice(start, end), dice, others) + text.slice(end);
  };
}

function borrow(dice: Dice, others: string[]) {
  const other = dice.pick(others);
  return other.slice(...span(other, dice));
}

const EDITS: Change[] = [
  atSpan(() => ''),
  atSpan((old) => old + old),
  atSpan((_, dice) => dice.pick(MARKS)),
  atSpan((old, dice) => dice.pick(MARKS) + old),
  atSpan((_, dice, others) => borrow(dice, others)),
  atSpan((old, dice, others) => old + borrow(dice, others)),
  atSpan((old, dice) => dice.pick(NESTS).join(old)),
  // The value of a key of YAML.
  atSpan((old, dice) => old.replace(/(?<=: |- ).*/, JSON.stringify(dice.pick(ODD_VALUES)))),
  atSpan((old, dice) => (dice.below(9) === 0 ? '' : String.fromCharCode(dice.below(256)) + old.slice(1))),
];

export const edit: Change = (text, dice, others) => {
  let result = text;
  for (let left = 1 + dice.below(4); left > 0; left -= 1) result = dice.pick(EDITS)(result, dice, others);
  return dice.below(20) === 0 ? result.slice(0, dice.below(result.length)) : result;
};

/** Makes one piece `bytes` long, which shows up quadratic work, deep recursion and patterns that backtrack. */
export function grow(bytes: number): Change {
  const times = (piece: string, of = piece) => piece.repeat(Math.ceil(bytes / Math.max(1, of.length)));
  const numbered = (piece: string) =>
    Array.from({ length: bytes / (piece.length + 4) }, (_, index) =>
      piece.replace(/\w+(?=[:=])|\w+(?=\W*$)/, (word) => word + index),
    ).join('');
  return atSpan((old, dice) => {
    const [open, close] = dice.pick(NESTS);
    return dice.pick([
      () => times(old || 'a'),
      () => times(old || ' '),
      () => numbered(old),
      () => times(dice.pick(MARKS)) + old,
      () => times(dice.pick(MARKS) + dice.pick([...MARKS, old])) + old,
      () => times(open, open + close) + old + times(close, open + close),
    ])();
  });
}

const base64 = (text: string) => Buffer.from(text, 'latin1').toString('base64');
export const gzip = (text: string) => gzipSync(Buffer.from(text, 'latin1')).toString('latin1');
const mime = (headers: string, body: string) =>
  `Content-Type: multipart/mixed; boundary="f"\nMIME-Version: 1.0\n\n--f\n${headers}\n\n${body}\n--f--\n`;

/** The layers that user-data comes in. */
export const WRAPPERS: ((text: string) => string)[] = [
  base64,
  gzip,
  (text) => mime('Content-Type: text/plain', text),
  (text) => mime('Content-Type: application/x-gzip\nContent-Transfer-Encoding: base64', base64(gzip(text))),
  (text) => mime('Content-Type: text/cloud-config; charset="utf-8"\nMerge-Type: list(append)+dict()', text),
  (text) => `#cloud-config-archive\n- filename: a\n  content: ${JSON.stringify(text)}\n`,
  (text) => `## template: jinja\n${text}`,
  (text) =>
    `#cloud-config\nwrite_files:\n  - path: /a.sh\n    encoding: b64\n    content: ${base64(text)}\nruncmd: [sh /a.sh]\n`,
  (text) => `\xff\xfe${Buffer.from(text, 'utf16le').toString('latin1')}`,
];

/** Changes one value somewhere in a JSON document. A text is changed by `change`, inside its base64 if it has any. */
export function inJson(change: Change): Change {
  return (json, dice, others) => {
    const descend = (value: unknown, key = ''): unknown => {
      const keys = value && typeof value === 'object' ? Object.keys(value) : [];
      if (keys.length > 0 && dice.below(12) > 0) {
        const [holder, inner] = [value as Record<string, unknown>, dice.pick(keys)];
        holder[inner] = descend(holder[inner], inner);
        return holder;
      }
      if (typeof value !== 'string' || dice.below(6) === 0) {
        const like = ODD_VALUES.filter((odd) => typeof odd === typeof value);
        return dice.pick(like.length > 0 && dice.below(3) > 0 ? like : [...ODD_VALUES, undefined]);
      }
      if (key !== 'data' && key !== 'payload') return change(value, dice, others);
      return base64(change(Buffer.from(value, 'base64').toString('latin1'), dice, others));
    };
    const changed = JSON.stringify(descend(JSON.parse(Buffer.from(json, 'latin1').toString()))) ?? '';
    return Buffer.from(changed).toString('latin1');
  };
}
