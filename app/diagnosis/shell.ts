import { forEachChild, parse } from 'unbash';
import type { AndOr, Command, Statement, SyntaxNode } from 'unbash';
import { TOP_LEVEL, toCall } from '../lint/shell/calls.ts';
import { lineFinder } from '../lint/text.ts';

/** A simple command, with `sudo` and the like taken off, and what the script does about its failure. */
export interface ShellCommand {
  /** As it was written, with its folder. */
  program: string;
  name: string;
  args: string[];
  wrappers: string[];
  text: string;
  offset: number;
  line: number;
  lastLine: number;
  /** The script tests its result, has a fallback or tries again. */
  isHandled: boolean;
  /** Its failure leads straight to an `exit`. */
  isFatal: boolean;
  isBackground: boolean;
  inFunction: string | null;
  /** Where the top-level statement that holds it starts. */
  statementOffset: number;
}

export interface Shell {
  commands: ShellCommand[];
  writtenFiles: { path: string; text: string; line: number }[];
  /** The statements whose failure the script expects, by their offset. */
  handledStatements: Set<number>;
}

interface Context extends Pick<
  ShellCommand,
  'isHandled' | 'isFatal' | 'isBackground' | 'inFunction' | 'statementOffset'
> {
  inLoop: boolean;
}

const MAX_NESTED_SHELLS = 3;
// Commands that answer a question with their status.
const PROBE =
  /^(?:\[|test|id|getent|[ef]?grep|which|command|type|hash|ls|stat|pgrep|pidof|cmp|diff|mountpoint|ping|nc|dpkg-query|needs-restarting)$/;
const PROBING_ARGUMENT = /^(?:is-active|is-enabled|is-failed|status|inspect|--version|-s|-q)$/;

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function readShell(text: string, depth = 0): Shell {
  const shell: Shell = { commands: [], writtenFiles: [], handledStatements: new Set() };
  const lineAt = lineFinder(text);
  const top = {
    isHandled: false,
    isFatal: false,
    isBackground: false,
    inFunction: null,
    inLoop: false,
    statementOffset: 0,
  };
  const statements: { offset: number; context: Context }[] = [];
  // No recursion, because arithmetic can nest without limit.
  const stack: [SyntaxNode, Context][] = [[parse(text), top]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, context] = next;
    // The positions inside an escaped backtick count in another string.
    if (node.type === 'Script' && node.source !== undefined) continue;
    if (node.type === 'Command') readCommand(node, context, { shell, text, lineAt, depth });
    if (node.type === 'Statement') {
      const isHandled = context.isHandled || isQuestion(node, context, text);
      statements.push({ offset: node.pos, context: { ...context, isHandled } });
    }
    const children: SyntaxNode[] = [];
    forEachChild(node, (inner) => void children.push(inner));
    for (let index = children.length - 1; index >= 0; index -= 1) {
      const change = changeFor(node, children, index, context, text);
      stack.push([children[index] as SyntaxNode, { ...context, ...change }]);
    }
  }

  const guarded = guardedFunctions(shell.commands);
  const isHandled = (context: Pick<Context, 'isHandled' | 'inFunction'>): boolean =>
    context.isHandled || guarded.has(context.inFunction ?? '');
  for (const command of shell.commands) command.isHandled = isHandled(command);
  shell.commands.push(...forwardedCommands(shell.commands));
  shell.commands.sort((left, right) => left.offset - right.offset);
  for (const { offset, context } of statements) if (isHandled(context)) shell.handledStatements.add(offset);
  return shell;
}

function changeFor(
  parent: SyntaxNode,
  children: SyntaxNode[],
  index: number,
  context: Context,
  text: string,
): Partial<Context> {
  const node = children[index] as SyntaxNode;
  switch (parent.type) {
    case 'Script':
    case 'CompoundList': {
      const following = children[index + 1];
      const readsStatus =
        following !== undefined && /\$\{?(?:\?|PIPESTATUS)/.test(firstLine(following, text));
      return {
        ...(parent.type === 'Script' && parent.pos === 0 && { statementOffset: node.pos }),
        isHandled: context.isHandled || readsStatus,
      };
    }
    case 'Statement':
      return parent.background ? { isBackground: true } : {};
    case 'AndOr':
      return changeInList(parent, index, context, text);
    case 'Pipeline':
      return parent.prefixes.some(({ type }) => type === 'Negation') ? { isHandled: true } : {};
    case 'If':
    case 'Elif':
      return node === parent.clause ? { isHandled: true } : {};
    case 'While':
      return node === parent.clause ? { isHandled: true } : { inLoop: true };
    case 'For':
    case 'ArithmeticFor':
      return { inLoop: true };
    case 'Function':
      return { inFunction: parent.name.value };
    default:
      return {};
  }
}

function firstLine({ pos, end }: SyntaxNode, text: string): string {
  return text.slice(pos, Math.min(end, pos + 200)).split('\n', 1)[0] ?? '';
}

function changeInList(list: AndOr, index: number, context: Context, text: string): Partial<Context> {
  const fallback = list.commands[list.operators.indexOf('||', index) + 1 || list.commands.length];
  if (fallback) {
    const isFatal = /\b(?:exit|die|fail|fatal|abort)\b(?! 0)/.test(text.slice(fallback.pos, fallback.end));
    return { isHandled: true, isFatal };
  }
  const node = list.commands[index];
  const isFollowed = index < list.operators.length;
  return isFollowed && node && (isProbe(node) || isRetry(list, context, text)) ? { isHandled: true } : {};
}

/** `download && break`, in a loop. */
function isRetry(list: AndOr, { inLoop }: Context, text: string): boolean {
  return inLoop && /\b(?:break|return|exit)\b/.test(text.slice(list.commands[1]?.pos, list.end));
}

function isProbe(node: SyntaxNode): boolean {
  if (node.type === 'Pipeline') {
    const last = node.commands.at(-1);
    return node.prefixes.some(({ type }) => type === 'Negation') || (last !== undefined && isProbe(last));
  }
  if (node.type !== 'Command') return node.type === 'TestCommand' || node.type === 'ArithmeticCommand';
  const call = toCall(node, TOP_LEVEL);
  if (!call) return false;
  const asksAbout =
    /^(?:systemctl|docker|dpkg|rpm)$/.test(call.name) && PROBING_ARGUMENT.test(call.args[0] ?? '');
  return PROBE.test(call.name) || asksAbout;
}

/** A statement whose status of 1 is an answer: `[ -f x ] && …`, `! …`, `(( n++ ))`. */
function isQuestion({ command }: Statement, context: Context, text: string): boolean {
  if (command.type === 'AndOr')
    return (
      command.operators.at(-1) === '&&' &&
      (command.commands.slice(0, -1).some(isProbe) || isRetry(command, context, text))
    );
  if (command.type === 'Pipeline') return command.prefixes.some(({ type }) => type === 'Negation');
  return (
    command.type === 'ArithmeticCommand' ||
    (command.type === 'Command' && /^(?:let|read)$/.test(command.name?.value ?? ''))
  );
}

interface Reading {
  shell: Shell;
  text: string;
  lineAt: (offset: number) => number;
  depth: number;
}

function readCommand(
  node: Command,
  { inLoop: _inLoop, ...context }: Context,
  { shell, text, lineAt, depth }: Reading,
): void {
  const call = toCall(node, TOP_LEVEL);
  const { program = '', name = '', args = [], wrappers = [] } = call ?? {};
  const [line, lastLine] = [lineAt(node.pos), lineAt(Math.max(node.pos, node.end - 1))];
  const written = text.slice(node.pos, node.end);
  shell.commands.push({
    ...context,
    program,
    name,
    args,
    wrappers,
    text: written,
    offset: node.pos,
    line,
    lastLine,
  });

  const heredoc = node.redirects.find((redirect) => redirect.type === 'HereDoc')?.body;
  const output = node.redirects.find(({ operator }) => operator === '>');
  const path = name === 'tee' ? args.at(-1) : output?.type === 'Redirect' ? output.target?.value : undefined;
  if (heredoc && path && /^(?:cat|tee)$/.test(name))
    shell.writtenFiles.push({ path, text: heredoc.text, line: lineAt(heredoc.pos) });

  if (depth >= MAX_NESTED_SHELLS || !/^(?:sh|bash|dash|su|runuser|sudo)$/.test(name)) return;
  const argument = args[args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) + 1 || args.length];
  const start =
    argument === undefined
      ? heredoc
      : node.args.find((word) => word.type === 'Word' && word.value === argument);
  if (!start) return;
  const shift = lineAt(start.pos) - 1;
  for (const inner of readShell(argument ?? start.text, depth + 1).commands) {
    shell.commands.push({
      ...inner,
      ...context,
      offset: start.pos + inner.offset,
      line: inner.line + shift,
      lastLine: inner.lastLine + shift,
      isHandled: context.isHandled || inner.isHandled,
    });
  }
}

/** The functions whose every call is handled, so that a failure inside them is too. */
function guardedFunctions(commands: ShellCommand[]): Set<string> {
  const guarded = new Set<string>();
  const runners = findRunners(commands);
  const names = new Set(commands.flatMap(({ inFunction }) => inFunction ?? []));
  const exposed = new Set<string>();
  for (const { name, args, isHandled } of commands) {
    const passed = runners.has(name) ? args.filter((arg) => names.has(arg)) : [];
    for (const callee of passed) (isHandled || runners.get(name) ? guarded : exposed).add(callee);
    if (names.has(name)) (isHandled ? guarded : exposed).add(name);
  }
  return new Set([...guarded].filter((name) => !exposed.has(name)));
}

/** The functions that run their arguments, and whether each handles a failure. */
function findRunners(commands: ShellCommand[]): Map<string, boolean> {
  const runsArguments = ({ program, name, args }: ShellCommand): boolean =>
    /^\$\{?[@*]/.test(name === 'eval' ? (args[0] ?? '') : program);
  return new Map(
    commands.filter(runsArguments).map(({ inFunction, isHandled }) => [inFunction ?? '\0', isHandled]),
  );
}

/** The `curl …` in `retry 5 curl …`. */
function forwardedCommands(commands: ShellCommand[]): ShellCommand[] {
  const runners = findRunners(commands);
  return commands.flatMap((command) => {
    const at = runners.has(command.name) ? command.args.findIndex((arg) => !/^[\d-]/.test(arg)) : -1;
    const program = command.args[at];
    if (program === undefined) return [];
    const isHandled = command.isHandled || runners.get(command.name) === true;
    return { ...command, program, name: baseName(program), args: command.args.slice(at + 1), isHandled };
  });
}
