import { eachScalar } from '../cloud-config/yaml-nodes.ts';
import type { YamlError, YamlMap, YamlProblem } from '../cloud-config/yaml-nodes.ts';
import { readYaml } from '../cloud-config/yaml-reader.ts';
import type { YamlDocument } from '../cloud-config/yaml-reader.ts';
import { quoteItem, replaceMatch } from './edits.ts';
import type { Edit } from './edits.ts';
import { placeName } from './scope.ts';
import type { Scope } from './scope.ts';
import { excerpt } from './text.ts';

const PROBLEMS: Record<YamlProblem, string> = {
  tab: 'A tab is allowed only inside quotes and block text: use spaces',
  'control-character': 'The line holds a control character',
  'reserved-character': 'A value starts with a character that YAML reserves: put it in quotes',
  'colon-in-value':
    'A colon and a space cannot stand here: quote the value, or line the key up with its neighbours',
  'dash-in-value': 'A list cannot start here: put each `-` on a line of its own',
  'missing-colon':
    'This line stands where a key should: indent it if it belongs to the text above, or add `: ` after the key',
  indentation: 'The indentation of this line matches nothing above it',
  'text-after-value': 'Text follows a closing quote or bracket: quote the whole value, or use a `|` block',
  'unclosed-quote': 'The quote that opens on this line is not closed where it should be',
  'unclosed-bracket':
    'The bracket that opens on this line is not closed, or holds `?`, a brace or a quote that needs quoting',
  'bad-escape':
    'Inside double quotes a backslash starts an escape, and this one is unknown: use single quotes',
  'block-header': 'Text follows `|` or `>`: start it on the next line, or quote the value',
  anchor:
    'A value that starts with `*` or `&` is an alias or anchor, and this one is malformed, undefined or defined twice',
  tag: 'A value that starts with `!` is a tag, and cloud-init knows no such tag or the value does not suit it',
  'complex-key':
    'A value that starts with `{` or `[` is read as a mapping or list, and here becomes a key: put it in quotes',
  'bad-value': 'YAML gives this value a special meaning that it cannot have here: put it in quotes',
  'second-document': 'A second YAML document starts here, and a cloud-config must be one',
  'too-deep': 'The nesting is too deep',
};

// In the indentation, or straight after a dash or a key.
const NO_BREAK_SYNTAX = /^[ -]*(?:[\w-]{1,80}:)?\u00a0/;

/** Null if cloud-init gets no keys from the part. */
export function readConfig(scope: Scope): YamlMap | null {
  const { root, error, duplicates } = readYaml(scope.text, scope.part.origin.file, scope.index);
  if (error) {
    reportYamlError(scope, error);
  } else if (root === null) {
    const message = 'The cloud-config has no keys. cloud-init does nothing with it, and logs a warning.';
    scope.report('empty-user-data', 1, message, { severity: 'warning' });
  } else if (root.kind !== 'map') {
    const hint =
      root.kind === 'list'
        ? 'Remove the `-` before its top-level keys.'
        : 'Each key needs a colon and a space.';
    const kind = root.kind === 'list' ? 'a list' : 'one string';
    scope.report(
      'not-a-mapping',
      root.line,
      `This cloud-config is ${kind} instead of keys, so cloud-init drops it. ${hint}`,
    );
  } else {
    checkDuplicates(scope, duplicates);
    checkScalars(scope, root);
    return root;
  }
  return null;
}

export function reportYamlError(scope: Scope, error: YamlError): void {
  const { line, cause, edit } = explainError(scope, error);
  const message = `${cause}. As it is, cloud-init cannot read the YAML and drops all of it.`;
  scope.report(error.problem === 'tab' ? 'yaml-tab' : 'yaml-syntax', line, message, {
    severity: scope.isGuess ? 'warning' : 'error',
    edit,
  });
}

function explainError(
  scope: Scope,
  { problem, line }: YamlError,
): { line: number; cause: string; edit?: Edit | undefined } {
  const lines = scope.text.split('\n', line);
  const source = lines.at(-1) ?? '';
  // Where such a space follows a colon or a dash, the line reads as text, and YAML trips only on the next.
  const above = lines.slice(0, -1).findLastIndex((text) => !/^\s*(?:#|$)/.test(text));
  const pasted = [line, above + 1].find((number) => NO_BREAK_SYNTAX.test(lines[number - 1] ?? ''));
  if (pasted && problem !== 'tab') {
    return {
      line: pasted,
      cause: 'The line holds a no-break space, as text copied from a web page does, where YAML needs a space',
      edit: replaceMatch('Use ordinary spaces', /\u00a0/g, ' '),
    };
  }
  if (/[\u00a0\u200b]/.test(source))
    return {
      line,
      cause: 'The line holds an invisible character that is not a space',
      edit: editFor(problem, source),
    };
  if (source.startsWith('```'))
    return { line, cause: 'This is the fence of a Markdown code block: remove it' };
  if (!scope.isGuess && /\{\{ *[a-z]|\{%|%\{/i.test(source))
    return { line, cause: `${PROBLEMS[problem]}, or render the template that it comes from` };
  return { line, cause: PROBLEMS[problem], edit: editFor(problem, source) };
}

function editFor(problem: YamlProblem, source: string): Edit | undefined {
  if (problem === 'tab') return replaceMatch('Replace tabs with spaces', /\t/g, '  ');
  // With a colon straight after its first word, the item may well be meant as a key.
  const isCommand = /^ *- +[\w/.-]+ /.test(source);
  return problem === 'colon-in-value' && isCommand ? quoteItem() : undefined;
}

export function checkDuplicates(scope: Scope, duplicates: YamlDocument['duplicates']): void {
  for (const { lost, kept } of duplicates) {
    const [first, second] = [lost.value, kept.value];
    const isSame = first.kind === 'scalar' && second.kind === 'scalar' && first.value === second.value;
    const outcome = isSame ? 'Remove one of them.' : 'This one silently replaces it: join the two.';
    const message = `${excerpt(kept.key.text)} is already set on ${placeName(scope, lost.key.line)}. ${outcome}`;
    scope.report('duplicate-key', kept.key.line, message, {
      severity: isSame || scope.isGuess ? 'warning' : 'error',
    });
  }
}

function checkScalars(scope: Scope, root: YamlMap): void {
  eachScalar(root, ({ style, text, line }, keys) => {
    if (style !== 'plain' || !/^[“‘][^]*[”’]$/.test(text)) return;
    const isProse = /^(final_message|content|message|gecos)$/.test(keys.at(-1) ?? '');
    scope.report(
      'smart-quotes',
      line,
      `Curly quotes are not YAML quotes, so they stay in the value of ${excerpt(keys.join('.'))}.`,
      {
        severity: isProse ? 'warning' : 'error',
        edit: replaceMatch('Use straight quotes', /[“‘]([^"\\“‘”’]*)[”’]/g, '"$1"'),
      },
    );
  });
}
