import { child, itemsOf, pythonString } from '../cloud-config/yaml-nodes.ts';
import type { YamlList, YamlNode, YamlScalar } from '../cloud-config/yaml-nodes.ts';
import { quoteItem, replaceMatch, replaceWord, singleQuoted } from './edits.ts';
import type { Config, Scope } from './scope.ts';
import { excerpt } from './text.ts';

const COMMAND_KEYS = ['bootcmd', 'runcmd'] as const;

const OPERATOR = /^(\||\|\||&&|&|[12&]?>>?|<|2>&1|[12]?>>?\/\S+)$/;
// These hand their arguments to a shell again, or take such characters as arguments of their own.
const TAKES_OPERATORS = /^(eval|ssh|watch|test|\[|expr|tr|cut|awk|sed|grep|printf|sort|column|paste|find)$/;
const STARTS_COMMAND =
  /^(sudo|apt-get|apt|yum|dnf|echo|mkdir|touch|curl|wget|systemctl|chmod|chown|cp|mv|cd|export) /;

/** What YAML makes of the items of `runcmd` and `bootcmd`, before any shell sees them. */
export function checkCommandItems({ scope, root }: Config): void {
  let lines: string[] | undefined;
  const sourceLine = (line: number): string => (lines ??= scope.text.split('\n'))[line - 1] ?? '';
  for (const key of COMMAND_KEYS) {
    for (const item of itemsOf(child(root, key))) {
      if (item.kind === 'list') checkListForm(scope, item);
      else if (item.kind === 'map' || (item.type !== 'string' && item.type !== 'null')) {
        reportNotText(scope, key, item);
      } else if (item.type === 'string') checkStringForm(scope, item, sourceLine);
      // The schema allows an empty item in `runcmd` only.
      else if (key === 'bootcmd')
        scope.report('wrong-type', item.line, 'This item is empty. cloud-init skips it and warns.');
    }
  }
}

function reportNotText(scope: Scope, key: string, item: YamlNode): void {
  const outcome = `cloud-init then runs no item of \`${key}\` at all`;
  if (item.kind === 'scalar') {
    scope.report(
      'value-changes-type',
      item.line,
      `YAML does not read ${excerpt(item.text)} as text, and ${outcome}. Quote it.`,
      {
        severity: 'error',
        edit: quoteItem(),
      },
    );
  } else if (item.kind === 'map') {
    const [entry, ...others] = item.entries.values();
    const isOneLine =
      others.length === 0 && entry?.value.kind === 'scalar' && entry.value.lastLine === item.line;
    const message = `A colon followed by a space or the end of the line makes this item a mapping, and ${outcome}. Quote the whole command.`;
    scope.report('command-is-mapping', item.line, message, { edit: isOneLine ? quoteItem() : undefined });
  }
}

function checkStringForm(scope: Scope, item: YamlScalar, sourceLine: (line: number) => string): void {
  const { style, text, line, lastLine } = item;
  if (style === 'plain' && hasOpenQuote(text) && sourceLine(lastLine).includes(`${text.slice(-8)} #`)) {
    const message =
      'A space and `#` start a YAML comment even inside shell quotes, so the rest of the command is cut off and its quote stays open. Quote the whole command.';
    scope.report('comment-cuts-value', lastLine, message, {
      edit: line === lastLine ? quoteItem() : undefined,
    });
  }
  if (style === 'literal' || lastLine === line) return;
  for (let at = line + (style === 'folded' ? 2 : 1); at <= lastLine; at += 1) {
    const [above, here] = [
      sourceLine(at - 1)
        .trim()
        .replace(/^- +/, ''),
      sourceLine(at).trim(),
    ];
    if (above === '' || !text.includes(`${above.slice(-8)} ${here.slice(0, 8)}`)) continue;
    const isContinued = above.endsWith('\\');
    // Some commands are packages too.
    const namesPackages =
      text.includes(' install ') &&
      /^(sudo|curl|wget)( [a-z][\w+-]*)+$/.test(here) &&
      !STARTS_COMMAND.test(here.replace(/^\w+ /, '').replace(/^(curl|wget) /, ''));
    const isNewCommand =
      !namesPackages &&
      STARTS_COMMAND.test(here) &&
      !/(?:[;&|({'"]|\b(?:then|do|else|sudo|xargs))$/.test(above);
    const isNewItem = style === 'plain' && here.startsWith('- ');
    if (!isContinued && !isNewCommand && !isNewItem && !/<<-? ?['"]?\w+['"]?$/.test(above)) continue;
    const effect = isContinued
      ? 'the backslash escapes a space instead'
      : 'it becomes arguments of that command';
    const advice = isNewItem ? 'Line its dash up with the other items.' : 'Use a `|` block.';
    scope.report('lines-joined', at, `YAML joins this line to the one above, so ${effect}. ${advice}`, {
      severity: isNewCommand ? 'warning' : 'error',
      edit:
        style === 'folded'
          ? { ...replaceMatch('Keep the lines with |', />(?=[+-]?\s*$)/, '|'), line }
          : undefined,
    });
    return;
  }
}

function hasOpenQuote(command: string): boolean {
  return /['"]/.test(command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.){0,4096}"/g, ''));
}

function checkListForm(scope: Scope, list: YamlList): void {
  const words: YamlScalar[] = [];
  for (const item of list.items) {
    if (item.kind === 'scalar') words.push(item);
    else {
      const message = `YAML reads this argument as a ${item.kind === 'map' ? 'mapping' : 'list'}, and the command gets Python's spelling of that. Quote it.`;
      // `{}` is spelt the same in Python, which suits `find -exec`.
      const isEmpty = item.kind === 'map' ? item.entries.size === 0 : item.items.length === 0;
      scope.report('command-is-mapping', item.line, message, { severity: isEmpty ? 'warning' : 'error' });
    }
  }
  for (const word of words) if (word.type !== 'string') reportChangedType(scope, word, 'the command');

  const [program] = words;
  if (!program) return;
  const quoted = 'Each item of a list-form command is quoted for the shell';
  const advice = 'Write the command as one string instead.';
  const operator = words.find(({ text }) => OPERATOR.test(text));
  const variable = words.find(({ text }) => /^\$(\{\w+\}|[A-Z_]{2,}|\(.+\))(\/|$)/.test(text));
  const usesShell = words.some(({ text }) => /^-\w*c$|(^|\/)(eval|ssh|envsubst)$/.test(text));
  if (/^[\w./-]+ +\S/.test(program.text) && (words.length === 1 || !program.text.startsWith('/'))) {
    const message = `${quoted}, so all of ${excerpt(program.text)} is taken as the name of a program. Put commas between the words, or leave the brackets out.`;
    scope.report('list-command-not-shell', program.line, message);
  } else if (operator && !TAKES_OPERATORS.test(program.text.replace(/^.*\//, ''))) {
    scope.report(
      'list-command-not-shell',
      operator.line,
      `${quoted}, so ${excerpt(operator.text)} is passed as an argument. ${advice}`,
    );
  } else if (variable && !usesShell) {
    scope.report(
      'list-command-not-shell',
      variable.line,
      `${quoted}, so ${excerpt(variable.text)} is not expanded. ${advice}`,
      {
        severity: 'warning',
      },
    );
  }
}

/** For a value that should have been text. */
export function reportChangedType(scope: Scope, scalar: YamlScalar, receiver: string, isFatal = false): void {
  const received = pythonString(scalar);
  const isChanged = received !== scalar.text;
  const kind =
    { boolean: 'a boolean', timestamp: 'a date', null: 'no value' }[scalar.type as string] ?? 'a number';
  const outcome = isChanged ? `${receiver} gets \`${received}\`` : 'cloud-init warns that it expected text';
  scope.report(
    'value-changes-type',
    scalar.line,
    `YAML reads unquoted ${excerpt(scalar.text)} as ${kind}, so ${outcome}. Quote it.`,
    {
      severity: isChanged || isFatal ? 'error' : 'warning',
      edit:
        scalar.text === ''
          ? undefined
          : replaceWord('Quote the value', scalar.text, singleQuoted(scalar.text)),
    },
  );
}
