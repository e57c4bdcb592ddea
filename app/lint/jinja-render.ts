import { lineFinder } from './text.ts';

/** Stands in for whatever an expression gives. It is a plain word to both YAML and the shell. */
export const RENDERED = 'JINJA_VALUE';

export interface JinjaTag {
  kind: 'expression' | 'statement';
  code: string;
  /** A statement's first word. */
  keyword: string;
  line: number;
}

export interface Rendering {
  /** One way that the template can come out: each loop once, and one branch of each `if`. */
  text: string;
  /** The template's line for each line of the text. */
  lines: number[];
  tags: JinjaTag[];
  error: { line: number; problem: string } | null;
}

const CLOSERS: Record<string, string> = { '{{': '}}', '{%': '%}', '{#': '#}' };
const BLOCKS = /^(if|for|macro|call|filter|with|block|autoescape)$/;
const SINGLE_STATEMENTS = /^(set|do|print|import|from|include|extends)$/;

/** Nothing is evaluated: real values exist only on the guest, and rules need the lines more than the values. */
export function renderRoughly(template: string, branch: 'if' | 'else' = 'if'): Rendering {
  const lineAt = lineFinder(template);
  const result: Rendering = { text: '', lines: [], tags: [], error: null };
  const open: { keyword: string; line: number; isShown: boolean }[] = [];
  const isShown = (): boolean => open.at(-1)?.isShown ?? true;
  const fail = (line: number, problem: string): Rendering => ({ ...result, error: { line, problem } });

  let isAtLineStart = true;
  const emit = (text: string, offset: number): void => {
    if (!isShown()) return;
    text.split(/(?<=\n)/).forEach((piece, index) => {
      if (piece === '') return;
      if (isAtLineStart) result.lines.push(lineAt(offset) + index);
      isAtLineStart = piece.endsWith('\n');
    });
    result.text += text;
  };

  const opener = /\{[{%#]/g;
  let at = template.indexOf('\n') + 1 || template.length;
  for (;;) {
    opener.lastIndex = at;
    const start = opener.exec(template);
    const literal = template.slice(at, start?.index);
    emit(start && template[start.index + 2] === '-' ? literal.trimEnd() : literal, at);
    if (!start) break;

    const line = lineAt(start.index);
    const closer = CLOSERS[start[0]] ?? '';
    const end = findCloser(template, start.index + 2, closer);
    if (end < 0) return fail(line, `\`${start[0]}\` is never closed with \`${closer}\``);
    const code = template
      .slice(start.index + 2, end)
      .replace(/^[-+]|[-+]$/g, '')
      .trim();
    at = end + 2;
    // cloud-init turns on trim_blocks, which drops the line end after a statement or comment.
    const trimmed = template[end - 1] === '-' ? /\s*/y : closer === '}}' ? null : /\r?\n/y;
    if (trimmed && ((trimmed.lastIndex = at), trimmed.test(template))) at = trimmed.lastIndex;

    if (closer === '}}') {
      result.tags.push({ kind: 'expression', code, keyword: '', line });
      emit(RENDERED, start.index);
    }
    if (closer !== '%}') continue;
    const keyword = /^\w*/.exec(code)?.[0] ?? '';
    const innermost = open.at(-1);
    result.tags.push({ kind: 'statement', code: code.slice(keyword.length), keyword, line });
    if (keyword === 'raw') {
      const rawEnd = /\{%[-+]? *endraw *[-+]?%\}(\r?\n)?/g;
      rawEnd.lastIndex = at;
      const found = rawEnd.exec(template);
      if (!found) return fail(line, '`raw` is never closed with `endraw`');
      emit(template.slice(at, found.index), at);
      at = rawEnd.lastIndex;
    } else if (BLOCKS.test(keyword) || (keyword === 'set' && !code.includes('='))) {
      const isHidden = keyword === 'macro' || keyword === 'set' || (keyword === 'if' && branch === 'else');
      open.push({ keyword, line, isShown: isShown() && !isHidden });
    } else if (innermost && keyword === `end${innermost.keyword}`) open.pop();
    else if (innermost && (keyword === 'else' || keyword === 'elif'))
      innermost.isShown = innermost.keyword === 'if' && keyword === branch && (open.at(-2)?.isShown ?? true);
    else if (!SINGLE_STATEMENTS.test(keyword))
      return fail(line, `Jinja does not expect \`${keyword.slice(0, 40)}\` here`);
  }
  const unclosed = open.at(-1);
  return unclosed
    ? fail(unclosed.line, `\`${unclosed.keyword}\` is never closed with \`end${unclosed.keyword}\``)
    : result;
}

/** A closer inside a string, or one that ends a nested mapping, does not count. */
function findCloser(template: string, from: number, closer: string): number {
  if (closer === '#}') return template.indexOf(closer, from);
  let quote = '';
  let braces = 0;
  for (let at = from; at < template.length; at += 1) {
    const character = template[at];
    if (quote !== '') {
      if (character === '\\') at += 1;
      else if (character === quote) quote = '';
    } else if (braces === 0 && template.startsWith(closer, at)) return at;
    else if (character === '"' || character === "'") quote = character;
    else if (character === '{') braces += 1;
    else if (character === '}' && --braces < 0) return -1;
  }
  return -1;
}
