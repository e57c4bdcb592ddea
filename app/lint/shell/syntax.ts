import type { HereDoc, ParseError, Word } from 'unbash';
import { replaceMatch } from '../edits.ts';
import { excerpt } from '../text.ts';
import type { Call } from './calls.ts';
import type { Script } from './script.ts';

const OPENERS: Record<string, string> = { fi: 'If', esac: 'Case', '}': 'BraceGroup', done: 'For While' };

/** False if the script does not parse, so that its tree is only a guess. */
export function checkSyntax(script: Script): boolean {
  // A self-extracting script carries data after its `exit`, which the shell never reads.
  const end = script.calls.find((call) => call.name === 'exit' && !call.isConditional && !call.inSubshell)
    ?.node.end;
  const isRead = ({ pos }: { pos: number }): boolean => pos <= (end ?? Infinity);
  const errors = script.visits
    .filter((visit) => visit.type === 'Script')
    .flatMap(({ node }) => node.errors ?? [])
    .filter(isRead);
  const heredoc = script.visits.find(
    ({ type, node }) => type === 'HereDoc' && node.delimiter && !node.closing,
  )?.node;
  const [error] = errors;

  if (heredoc?.type === 'HereDoc') reportHeredoc(script, heredoc);
  else if (error) reportError(script, error);
  for (const { type, node, around } of script.visits) {
    if (type === 'Word' && !around.inQuotes && isRead(node)) checkTypography(script, node);
  }
  if (error) return false;
  for (const call of script.calls) if (isRead(call.node)) checkSpacing(script, call);
  return true;
}

function reportError(script: Script, error: ParseError): void {
  // A block that is never closed shows only at the end of the script, far from its cause.
  const closer = /^expected '(fi|esac|\}|done)'/.exec(error.message)?.[1] ?? '';
  const opener = script.visits.findLast(
    ({ node }) => OPENERS[closer]?.split(' ').includes(node.type) && !script.text.endsWith(closer, node.end),
  );
  const lost =
    script.kind === 'commands'
      ? `this item and the rest of \`${script.stage}\` do`
      : 'the rest of the script does';
  const problem = error.message.replace(/\p{Cc}+/gu, ' ').slice(0, 100);
  script.report(
    'shell-syntax',
    opener?.node ?? error,
    `The shell cannot parse this (${problem}), so ${lost} not run.`,
    {
      severity: script.scope.isGuess ? 'warning' : 'error',
    },
  );
}

function reportHeredoc(script: Script, heredoc: HereDoc): void {
  const word = heredoc.delimiter?.value ?? '';
  const lines = heredoc.body.text.trimEnd().split('\n');
  const nearMiss = lines.findIndex((line) => line.trim() === word);
  const cause =
    nearMiss < 0
      ? 'has no closing line'
      : 'is not closed, because its closing line has white space around it';
  const swallowsCommands = nearMiss >= 0 && nearMiss < lines.length - 1;
  script.report(
    'heredoc-unterminated',
    heredoc,
    `The here-document ${excerpt(word)} ${cause}. All that follows becomes its text instead of running.`,
    {
      severity: swallowsCommands || nearMiss < 0 ? 'error' : 'warning',
    },
  );
}

function checkTypography(script: Script, word: Word): void {
  if (!/[\u00a0\u200b\u2013\u2014\u2018\u2019\u201c\u201d]/.test(word.text)) return;
  const bare = word.parts
    ? word.parts.map((part) => (part.type === 'Literal' ? part.text : '_')).join('')
    : word.text;
  const from = Math.max(0, word.pos - 400);
  const lineStart = from + script.text.slice(from, word.pos).lastIndexOf('\n') + 1;
  const line = script.text.slice(lineStart, lineStart + 400).split('\n', 1)[0] ?? '';
  // Printed to the log, the wrong character does no harm.
  const severity = /^\s*echo [^>|]*$/.test(line) ? 'warning' : 'error';
  if (/[“”‘]|^’/.test(bare)) {
    const isSimple = !/["']/.test(line) && !/^\s*[“‘]/.test(line);
    script.report(
      'smart-quotes',
      word,
      'Curly quotes are not shell quotes: they group nothing and stay in the text. Use straight ones.',
      {
        severity,
        edit: isSimple
          ? {
              title: 'Use straight quotes',
              rewrite: (text) => [text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'")],
            }
          : undefined,
      },
    );
  } else if (/^[–—]-?[a-zA-Z]/.test(bare)) {
    script.report(
      'smart-quotes',
      word,
      `${excerpt(word.text)} starts with a long dash, so it is not an option. Type hyphens.`,
      { severity },
    );
  } else if (/[\u00a0\u200b]/.test(bare)) {
    script.report(
      'smart-quotes',
      word,
      'This line has an invisible character that the shell takes as part of a word, not as a space.',
      {
        severity,
        edit: replaceMatch('Use ordinary spaces', /\u00a0/g, ' '),
      },
    );
  }
}

function checkSpacing(script: Script, { node, program, args, wrappers }: Call): void {
  const written = node.name?.text ?? '';
  const last = node.args.at(-1);
  if (last?.text === '\\ ' && /^[ \t]*\n/.test(script.text.slice(last.end, last.end + 80))) {
    const message = 'A space follows the backslash, so the next line runs as a command of its own.';
    script.report('shell-spacing', last, message, {
      edit: replaceMatch('Remove the space', /\\[ \t]+$/, '\\'),
    });
  }
  if (wrappers.length > 0) return;
  if (/^(export|local|readonly)$/.test(written) && node.args[1]?.text === '=') {
    script.report('shell-spacing', node, `With spaces around \`=\`, \`${written}\` sets nothing and fails.`, {
      edit: replaceMatch('Remove the spaces', new RegExp(`(?<=\\b${written} \\w+) += *`), '='),
    });
  } else if (/^\$[A-Za-z_]\w*=/.test(written)) {
    const message =
      'With `$` before the name, the shell runs this as a program instead of setting a variable.';
    script.report('shell-syntax', node, message);
  } else if (/^\[\[?[-!$"]/.test(written)) {
    script.report(
      'shell-spacing',
      node,
      `The shell looks for a program called ${excerpt(written)}. Put a space after the bracket.`,
    );
  } else if (program === '[' && args.at(-1) !== ']' && !args.at(-1)?.startsWith('$')) {
    script.report(
      'shell-spacing',
      node,
      'This test fails with "missing ]". It must end with a space and `]`, before any `&&` or `||`.',
    );
  } else if (
    /^[A-Za-z_]\w*$/.test(written) &&
    node.args[0]?.text === '=' &&
    !/^(echo|printf|test|tr|grep)$/.test(written)
  ) {
    script.report(
      'shell-spacing',
      node,
      `With spaces around \`=\`, the shell runs ${excerpt(written)} as a program instead of setting it.`,
      {
        edit: replaceMatch('Remove the spaces', new RegExp(`\\b${written} += *`), `${written}=`),
      },
    );
  }
}
