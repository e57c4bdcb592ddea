import { WAITS } from '../contract/run-terms.ts';
import type { SecretKind } from '../contract/share.ts';
import { toBytes } from '../userdata/bytes.ts';
import { MAX_LAYERS } from '../userdata/limits.ts';
import { KnownValues } from './known-values.ts';
import { findAddresses, findSecrets } from './patterns.ts';
import type { Found } from './patterns.ts';
import {
  RAW_GZIP,
  base64Runs,
  fromByteText,
  readingsOf,
  rewriteRun,
  toByteText,
  unwrap,
} from './wrappings.ts';

/** Told of each thing that is masked, with the line that it leaves. */
export type OnHidden = (kind: SecretKind, line: string) => void;

const SAMPLE_REACH = 40;
// Such fields hold one word of a fixed list. Were a password to equal it, masking would only break the format.
const FIXED_FIELD =
  /^(?:type|kind|source|verdict|status|state|phase|presence|reason|trouble|hop|of|code|rule|level|severity|provider|stage|init(?:-local)?|modules-\w+)$/;

/**
 * Masks a byte with a star, so that lines, offsets and chunks all stay where they were.
 * Let it learn from everything first: a secret is often named in one place and bare in another.
 */
export class Masker {
  private readonly known = new KnownValues();

  remember(value: string, kind: SecretKind): void {
    this.known.add(toByteText(toBytes(value)), kind);
  }

  learn(bytes: Uint8Array): void {
    this.learnFrom(toByteText(bytes), 0);
  }

  /** For a log that is then shown line by line, where a block of base64 can no longer be decoded. */
  learnLines(bytes: Uint8Array): void {
    this.learn(bytes);
    for (const { text, inner } of base64Runs(toByteText(bytes)))
      if (text.includes('\n') && this.mask(inner, 1) !== inner) this.known.add(text, 'encoded');
  }

  maskBytes(bytes: Uint8Array, onHidden?: OnHidden): Buffer {
    return fromByteText(this.mask(toByteText(bytes), 0, onHidden));
  }

  /** Always of the same length, whatever the log starts with. */
  maskLog(bytes: Uint8Array, onHidden?: OnHidden): Buffer {
    return fromByteText(this.maskInPlace(toByteText(bytes), 0, onHidden));
  }

  maskText(text: string, onHidden?: OnHidden): string {
    return this.maskLog(toBytes(text), onHidden).toString();
  }

  private learnFrom(text: string, depth: number): void {
    if (depth > MAX_LAYERS) return;
    const wrapped = unwrap(text);
    if (wrapped) return this.learnFrom(wrapped.inner, depth + 1);
    for (const { text: readable } of [{ text }, ...readingsOf(text)]) {
      for (const { start, end, kind } of findSecrets(readable)) {
        const value = readable.slice(start, end);
        // On a console, each line of a key follows a time and a program's name.
        const pieces =
          kind === 'private-key'
            ? value.match(/(?<![\w+/=\\])[\w+/=]{4,}(?=\r?$|\\n)|(?<=\\n)[\w+/=]{4,}/gm)
            : [value];
        for (const piece of pieces ?? []) this.known.add(piece, kind);
      }
    }
    for (const inner of new Set(Array.from(base64Runs(text), (run) => run.inner)))
      this.learnFrom(inner, depth + 1);
  }

  private mask(text: string, depth: number, onHidden?: OnHidden): string {
    if (depth > MAX_LAYERS) {
      onHidden?.('encoded', '');
      return stars(text);
    }
    const wrapped = unwrap(text);
    if (!wrapped) return this.maskInPlace(text, depth, onHidden);
    const inner = this.mask(wrapped.inner, depth + 1, onHidden);
    return inner === wrapped.inner ? text : wrapped.wrap(inner);
  }

  private maskInPlace(text: string, depth: number, onHidden?: OnHidden): string {
    const found = this.find(text);
    for (const { text: readable, places, ends } of readingsOf(text))
      for (const { start, end, kind } of this.find(readable))
        found.push({ start: places[start] ?? 0, end: ends[end - 1] ?? 0, kind });
    for (const { index, 0: all } of text.matchAll(RAW_GZIP))
      found.push({ start: index, end: index + all.length, kind: 'encoded' });

    const masked = fromByteText(text);
    const harmless = new Set<string>();
    for (const run of base64Runs(text)) {
      if (harmless.has(run.inner)) continue;
      const shorter = this.mask(run.inner, depth + 1, onHidden);
      // Stars pack well, and a reader of gzip ignores zeros after its end.
      const inner = shorter.startsWith('\x1f\x8b') ? shorter.padEnd(run.inner.length, '\0') : shorter;
      if (inner === run.inner) harmless.add(inner);
      else if (inner.length === run.inner.length) masked.write(rewriteRun(run, inner), run.start, 'latin1');
      // Packed again, it would not fit its place.
      else found.push({ start: run.start, end: run.start + run.text.length, kind: 'encoded' });
    }

    const spans = joined(found);
    for (const { start, end } of spans) masked.write(stars(text.slice(start, end)), start, 'latin1');
    const result = toByteText(masked);
    if (onHidden) for (const span of spans) onHidden(span.kind, lineAround(result, span));
    return result;
  }

  private find(text: string): Found[] {
    return [...this.known.find(text), ...findSecrets(text), ...findAddresses(text)];
  }
}

/** A copy in which `change` has been given every string, with the name of its field. Bytes pass as they are. */
export function mapStrings<Value>(value: Value, change: (text: string, field: string) => string): Value {
  const walk = (item: unknown, field: string): unknown => {
    if (typeof item === 'string') return isFixedWord(item, field) ? item : change(item, field);
    if (Array.isArray(item)) return item.map((element) => walk(element, field));
    if (typeof item !== 'object' || item === null || item instanceof Uint8Array) return item;
    return Object.fromEntries(Object.entries(item).map(([key, inner]) => [key, walk(inner, key)]));
  };
  return walk(value, '') as Value;
}

function isFixedWord(text: string, field: string): boolean {
  if (field === 'name') return WAITS.some((wait) => wait === text);
  return FIXED_FIELD.test(field) && /^[a-z-]{1,32}$/.test(text);
}

/** Indentation and line ends stay, so that masked YAML keeps its shape. */
function stars(text: string): string {
  return text.replace(/(\r?\n *)|[^]/g, (_, lineEnd?: string) => lineEnd ?? '*');
}

function joined(found: Found[]): Found[] {
  const spans: Found[] = [];
  for (const span of found.toSorted((left, right) => left.start - right.start)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else if (span.end > span.start) spans.push({ ...span });
  }
  return spans;
}

function lineAround(text: string, { start, end }: Found): string {
  const before = text.slice(Math.max(0, start - SAMPLE_REACH), start).replace(/^[^]*\n/, '');
  const rest = text
    .slice(start, Math.min(end, start + SAMPLE_REACH) + SAMPLE_REACH / 2)
    .replace(/\n[^]*/, '');
  return fromByteText(before + rest)
    .toString()
    .trim();
}
