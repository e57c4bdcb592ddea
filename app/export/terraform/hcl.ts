// Writes HCL as `terraform fmt` would, and text so that HCL reads back the same characters.
import { isUtf8 } from 'node:buffer';
import { toText } from '../../userdata/bytes.ts';

/** What is false or undefined is left out. */
export type Line = string | false | undefined;
export type Value = string | number | boolean | null | readonly string[] | readonly number[];

const ATTRIBUTE = /^([\w-]+|"[\w-]+") = ([^\n]*)$/;
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/**
 * Every string in HCL is normalised to NFC, the result of `base64decode` too.
 * Its normaliser also breaks up a run of 30 combining marks.
 */
export function isHoldable(text: string): boolean {
  return text === text.normalize('NFC') && !/\p{M}{10}/u.test(text);
}

/** Null if no HCL string can hold these bytes. */
export function holdableText(bytes: Uint8Array): string | null {
  return isUtf8(bytes) && isHoldable(toText(bytes)) ? toText(bytes) : null;
}

export function quote(text: string): string {
  const escaped = text.replace(/["\\]/g, '\\$&').replace(INVISIBLE, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return (
      SHORT_ESCAPES[character] ??
      (code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`)
    );
  });
  return `"${withoutTemplates(escaped)}"`;
}

export function literal(value: Value): string {
  if (typeof value === 'string') return quote(value);
  return typeof value === 'object' && value ? `[${value.map(literal).join(', ')}]` : String(value);
}

/** For an attribute of a top-level block. The result must not be indented any further. */
export function longText(text: string): string {
  // In a heredoc a CR could not be seen, and an editor or Git would change it.
  if (text.replace(/[\n\t]/g, '').search(INVISIBLE) !== -1) {
    const lines = text.split(/(?<=\n)/).map((line) => `    ${quote(line)},\n`);
    return `join("", [\n${lines.join('')}  ])`;
  }
  let end = 'EOT';
  for (let count = 2; text.includes(end); count += 1) end = `EOT_${count}`;
  const body = withoutTemplates(text);
  return text.endsWith('\n') ? `<<${end}\n${body}${end}` : `chomp(<<${end}\n${body}\n${end}\n  )`;
}

/** Doubling the sign is the usual escape, but HCL misreads it after another sign. */
function withoutTemplates(text: string): string {
  return text.replace(/[$%]+\{?/g, (signs) => {
    if (!signs.endsWith('{')) return signs;
    return signs.length === 2 ? signs.charAt(0) + signs : `\${"${signs.slice(0, -1)}"}{`;
  });
}

/** A line may be a block itself. The equals signs of neighbouring attributes are lined up. */
export function block(header: string, ...body: Line[]): string {
  const lines = body.filter((line) => typeof line === 'string');
  const keys = lines.map((line) => ATTRIBUTE.exec(line)?.[1]);
  const aligned = lines.map((line, index) => {
    const key = keys[index];
    if (key === undefined) return line;
    const [start, end] = [
      keys.lastIndexOf(undefined, index) + 1,
      [...keys, undefined].indexOf(undefined, index),
    ];
    return (
      key.padEnd(Math.max(...keys.slice(start, end).map((other = '') => other.length))) +
      line.slice(key.length)
    );
  });
  return lines.length === 0
    ? `${header} {}`
    : `${header} {\n${aligned.join('\n').replace(/^(?=.)/gm, '  ')}\n}`;
}

/** Without a value, Terraform asks for one. */
export function variable(name: string, type: string, value: Value | undefined, description?: string): string {
  return block(
    `variable "${name}"`,
    description && `description = ${quote(description)}`,
    `type = ${type}`,
    value !== undefined && `default = ${literal(value)}`,
  );
}
