import type { YamlScalar } from './yaml-nodes.ts';

type Typed = Pick<YamlScalar, 'type' | 'value'>;

// YAML 1.1 as PyYAML narrows it: `y`, `n`, `1e3` and `0o7` stay strings, and `22:22` is a number.
const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d){0,16})$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d){1,16}\.[\d_]*)$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]| +)\d\d?:\d\d:\d\d(?:\.\d*)?(?: *(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** The type of an unquoted value. Null where PyYAML picks a type and then cannot build it. */
export function typeOfPlain(text: string): Typed | null {
  if (NULL.test(text)) return { type: 'null', value: null };
  if (TRUE.test(text)) return { type: 'boolean', value: true };
  if (FALSE.test(text)) return { type: 'boolean', value: false };
  if (INTEGER.test(text)) return { type: 'integer', value: toNumber(text, /^[-+]?0[0-7_]+$/.test(text)) };
  if (FLOAT.test(text)) return { type: 'number', value: toNumber(text, false) };
  if (NOT_FINITE.test(text)) return { type: 'number', value: Number(text.replace(/\.inf/i, 'Infinity')) };
  if (TIMESTAMP.test(text)) return isCalendarDate(text) ? { type: 'timestamp', value: text } : null;
  return { type: 'string', value: text };
}

/** Null for a tag that the safe loader does not know, or a value that does not suit it. */
export function typeOfTagged(tag: string, text: string): Typed | null {
  if (tag === '!!str') return { type: 'string', value: text };
  if (tag === '!!binary') {
    const value = decodeAsPython(text);
    return value && { type: 'binary', value };
  }
  if (tag === '!!null') return { type: 'null', value: null };
  const typed = typeOfPlain(text);
  if (tag === '!!float' && typeof typed?.value === 'number') return { type: 'number', value: typed.value };
  const wanted = { '!!int': 'integer', '!!bool': 'boolean', '!!timestamp': 'timestamp' }[tag];
  return typed?.type === wanted ? typed : null;
}

export function isCalendarDate(text: string): boolean {
  const [year = 0, month = 0, day = 0] = text.split(/\D/, 3).map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  return year > 0 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
}

function toNumber(text: string, isOctal: boolean): number {
  const digits = text.replace(/^[-+]|_/g, '');
  const size = isOctal
    ? Number.parseInt(digits, 8)
    : digits.split(':').reduce((sum, place) => sum * 60 + Number(place), 0);
  return text.startsWith('-') && size !== 0 ? -size : size;
}

/** Python's base64 skips ASCII that is not in the alphabet, and insists on padding. Null where it fails. */
export function decodeAsPython(text: string): Uint8Array | null {
  if (/[^\0-\x7f]/.test(text)) return null; // oxlint-disable-line no-control-regex
  let digits = '';
  for (const [, run = '', padding = ''] of text.replace(/[^A-Za-z0-9+/=]/g, '').matchAll(/([^=]+)(=*)/g)) {
    digits += run;
    const open = digits.length % 4;
    if (open >= 2 && open + padding.length >= 4) return Buffer.from(digits, 'base64');
  }
  return digits.length % 4 === 0 ? Buffer.from(digits, 'base64') : null;
}
