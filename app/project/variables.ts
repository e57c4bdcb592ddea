import { isUtf8 } from 'node:buffer';
import { toBytes, toText } from '../userdata/bytes.ts';
import { requireSize } from '../userdata/limits.ts';
import type { SourceFile } from '../userdata/source.ts';

export type Variables = Readonly<Record<string, string>>;

export interface Unfilled {
  file: string;
  line: number;
  /** Null for a Terraform expression or directive, which no value can fill. */
  name: string | null;
  text: string;
}

export interface Filled {
  file: SourceFile;
  /** Every variable that the file uses, set or not. */
  used: string[];
  unfilled: Unfilled[];
}

// `@var{` means nothing to a shell, Jinja, YAML or Terraform. A second `@` escapes it.
const OWN_SYNTAX = /@?@var\{[\w-]+\}/g;
const TERRAFORM_SYNTAX = /@?@var\{[\w-]+\}|\$\$\{|%%\{|[$%]\{[^}]{0,200}\}?/g;
const PLAIN_NAME = /^(?:@var|\$)\{\s*([\w-]+)\s*\}$/;

/** Values go in as they are. Whatever cannot be filled stays in the text and is reported. */
export function fillVariables(file: SourceFile, variables: Variables): Filled {
  const syntax = file.name.endsWith('.tftpl') ? TERRAFORM_SYNTAX : OWN_SYNTAX;
  const text = toText(file.bytes);
  if (text.search(syntax) === -1 || !isUtf8(file.bytes)) return { file, used: [], unfilled: [] };

  const used = new Set<string>();
  const unfilled: Unfilled[] = [];
  let size = text.length;
  const fill = (match: string, line: number): string => {
    if (match[0] === match[1]) return match.slice(1);
    const name = PLAIN_NAME.exec(match)?.[1] ?? null;
    if (name !== null) used.add(name);
    const value = name !== null && Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (value === undefined) unfilled.push({ file: file.name, line, name, text: match });
    requireSize((size += value?.length ?? 0), `${file.name}, with its variables filled in,`);
    return value ?? match;
  };

  const lines = text
    .split('\n')
    .map((line, index) => line.replace(syntax, (match) => fill(match, index + 1)));
  const lineMap = lines.flatMap((line, index) => line.split('\n').map(() => index + 1));
  const filled = {
    ...file,
    bytes: toBytes(lines.join('\n')),
    ...(lineMap.length > lines.length && { lineMap }),
  };
  return { file: filled, used: [...used], unfilled };
}

export function describeUnfilled({ name, text }: Unfilled): string {
  return name === null
    ? `${text} is a Terraform expression, and only plain \${name} values are filled in. If it is meant for the shell, write $\${. Otherwise let Terraform render it, and open the output of "terraform show -json".`
    : `${text} has no value. Set it in the project's variables, or with --var ${name}=VALUE.`;
}
