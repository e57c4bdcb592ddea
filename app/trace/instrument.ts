import { forEachChild, parse } from 'unbash';
import type { Statement, SyntaxNode } from 'unbash';
import { RUNS_PER_COMMAND, TRACE_PREFIX } from '../run/trace-records.ts';

/** A stretch of a script that is one command, pipeline or `&&` list. */
export interface Stretch {
  /** Where its statement starts. */
  offset: number;
  end: number;
}

const TRACE_LOG = '/var/log/cloud-init.log';

// A script that watches its own commands would see the added ones.
const WATCHES_ITSELF =
  /(?<![^\n])(?=.*\btrap\b).*\b(?:DEBUG|RETURN)\b|BASH_XTRACEFD|\bset +(?:-[a-z]*v|-o +verbose)|^#!.* -[a-z]*v|\b_fb/;
// Any command in between overwrites these.
const READS_LAST_COMMAND = /PIPESTATUS|\$_(?!\w)|\$\{_\}/;
// A function's text then runs in a shell that lacks the recorder.
const COPIES_FUNCTIONS = /\b(?:export|declare|typeset) +-[a-z]*f|\bset +(?:-[a-z]*a|-o +allexport)/;
const LEAVES = new Set(['Command', 'Pipeline', 'AndOr', 'TestCommand', 'ArithmeticCommand']);
// What is inside these is part of a word.
const WORDS = new Set([
  'Command',
  'Word',
  'TestCommand',
  'ArithmeticCommand',
  'HereDoc',
  'Redirect',
  'HereString',
]);

/** The commands that can be traced, in source order. None if the script is better left alone. */
export function findStretches(text: string): Stretch[] {
  const root = parse(text);
  if (root.errors?.length || WATCHES_ITSELF.test(text)) return [];
  const skipsFunctions = COPIES_FUNCTIONS.test(text);
  const readsLast = (node: SyntaxNode | undefined): boolean =>
    node !== undefined && READS_LAST_COMMAND.test(text.slice(node.pos, node.end));
  const stretches: Stretch[] = [];
  const stack: SyntaxNode[] = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (WORDS.has(node.type) || (node.type === 'Function' && skipsFunctions)) continue;
    if (node.type === 'Statement') {
      if (node.background || readsLast(node)) continue;
      if (isTraceable(node)) stretches.push({ offset: node.pos, end: node.command.end });
    }
    const children: SyntaxNode[] = [];
    forEachChild(node, (inner) => void children.push(inner));
    for (const [index, inner] of children.entries()) if (!readsLast(children[index + 1])) stack.push(inner);
  }
  return stretches.toSorted((left, right) => left.offset - right.offset);
}

function isTraceable({ command }: Statement): boolean {
  if (command.type !== 'Command') return LEAVES.has(command.type);
  const name = command.name?.value ?? '';
  // These never come back, and are no work of their own.
  return !/^(?:return|break|continue)$/.test(name);
}

/**
 * Puts a record before and after each stretch, on the same line, so that no line number changes.
 * The recorder returns the status that it was called with, which keeps `$?`. Left of `&&` that does not set off
 * `set -e` or an ERR trap, and without stderr it stays out of what `set -x` prints.
 */
export function instrument(text: string, stretches: readonly Stretch[], firstId: number): string {
  const record = (edge: string, index: number): string => `{ _fb ${edge} ${firstId + index}&&:;} 2>/dev/null`;
  const insertions = stretches.flatMap(({ offset, end }, index) => [
    { at: offset, order: index, text: `${record('start', index)};` },
    // An inner stretch closes before the one around it.
    { at: end, order: -index - 1, text: `;${record('end', index)}` },
  ]);
  const [first] = parse(text).commands;
  if (!first || stretches.length === 0) return text;
  insertions.push({ at: first.pos, order: -Infinity, text: recorder() });
  let result = '';
  let copied = 0;
  for (const insertion of insertions.toSorted(
    (left, right) => left.at - right.at || left.order - right.order,
  )) {
    result += text.slice(copied, insertion.at) + insertion.text;
    copied = insertion.at;
  }
  return result + text.slice(copied);
}

/** Built-ins only, so that it starts no process and needs no PATH. */
function recorder(): string {
  const steps = [
    'set -- "$?" "$-" "$1" "$2"',
    // Under `set -a`, its variables would reach the environment of the user's commands.
    'set +a',
    'eval "_fb_n=\\$((\\${_fb_$4:-0}+1));_fb_$4=\\$_fb_n"',
    `if command test "$_fb_n" -le ${2 * RUNS_PER_COMMAND}`,
    'then _fb_t=',
    'IFS= command read -r _fb_t </proc/uptime',
    `command echo "${TRACE_PREFIX}$3 $4 $1 $_fb_t" >>${TRACE_LOG}`,
    'fi',
    'case $2 in *a*) set -a;esac',
    'return "$1"',
  ];
  return `_fb(){ ${steps.join(';')};};`;
}
