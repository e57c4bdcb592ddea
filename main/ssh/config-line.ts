/** One line of an ssh configuration. */
export interface ConfigLine {
  /** In lower case. */
  keyword: string;
  /** All that follows the keyword, as it was written. */
  rest: string;
  words: string[];
}

const LINE = /^\s*([a-z\d]+)(?:\s*=\s*|\s+|$)(.*)$/is;
const WORD = /(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s"'])+|["']/g;
// A backslash escapes only quotes, spaces and itself, so a Windows path needs no doubling.
const QUOTING = /\\(["'\\ ])|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g;

/** Splits a line as OpenSSH does, which the parser does not. Null unless its keyword is one of `wanted`. */
export function readConfigLine(line: string, wanted: ReadonlySet<string>): ConfigLine | null {
  if (/^\s*(?:#|$)/.test(line)) return null;
  const [, written, rest = ''] = LINE.exec(line.trimEnd()) ?? [];
  if (!written) throw new Error('it does not start with a keyword and a space');
  const keyword = written.toLowerCase();
  if (!wanted.has(keyword)) return null;
  // A command is for the shell to split.
  const words = keyword === 'proxycommand' ? [rest] : splitWords(rest);
  if (!words[0]) throw new Error(`${written} has no value`);
  return { keyword, rest, words };
}

function splitWords(text: string): string[] {
  const words: string[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (word.startsWith('#')) break;
    if (word === '"' || word === "'") throw new Error('a quote is not closed');
    words.push(
      word.replace(
        QUOTING,
        (_, escaped?: string, double?: string, single?: string) =>
          escaped ?? (double ?? single ?? '').replace(/\\(["'\\])/g, '$1'),
      ),
    );
  }
  return words;
}
