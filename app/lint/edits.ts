// Some patterns hold the user's text, and V8 throws on one of over 32,767 characters.
const LONGEST_PATTERN = 10_000;

/** A fix before it is tied to the user's file. It gives null if the line is not as expected, and is then not offered. */
export interface Edit {
  title: string;
  /** The line to change, if it is not the line of the finding. */
  line?: number;
  /** How many further lines go with it. */
  dropsLines?: number;
  rewrite: (line: string) => string[] | null;
}

export function replaceText(title: string, from: string, to: string): Edit {
  return {
    title,
    rewrite: (line) => {
      const pieces = line.split(from);
      return pieces.length === 2 ? [pieces.join(to)] : null;
    },
  };
}

export function replaceMatch(title: string, pattern: RegExp, to: string): Edit {
  const matches = (line: string): boolean =>
    pattern.source.length <= LONGEST_PATTERN && line.search(pattern) >= 0;
  return { title, rewrite: (line) => (matches(line) ? [line.replace(pattern, to)] : null) };
}

/** Replaces a YAML value or key that stands once on its line, and not as a piece of a longer word. */
export function replaceWord(title: string, word: string, to: string): Edit {
  const escaped = word.replace(/[^\w ]/g, '\\$&');
  const pattern = new RegExp(`(?<=^|[ ,[{"'])${escaped}(?=$|[ ,\\]}"']|:(?: |$))`);
  return {
    title,
    rewrite: (line) => {
      const pieces = escaped.length <= LONGEST_PATTERN ? line.split(pattern) : [];
      return pieces.length === 2 ? [pieces.join(to)] : null;
    },
  };
}

export function insertAbove(title: string, text: string): Edit {
  return { title, rewrite: (line) => [indentOf(line) + text, line] };
}

export function insertBelow(title: string, text: string): Edit {
  return { title, rewrite: (line) => [line, indentOf(line) + text] };
}

export function indentOf(line: string): string {
  return /^ */.exec(line)?.[0] ?? '';
}

export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Quotes all that follows the dash of a list item. */
export function quoteItem(): Edit {
  return {
    title: 'Quote the command',
    rewrite: (line) => {
      const [, dash, command] = /^( *- +)([^ '"[{].*)$/.exec(line.trimEnd()) ?? [];
      return dash && command ? [dash + singleQuoted(command)] : null;
    },
  };
}
