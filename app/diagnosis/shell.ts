import { forEachChild, parse } from 'unbash';
import type { Command, SyntaxNode } from 'unbash';
import { TOP_LEVEL, toCall } from '../lint/shell/calls.ts';
import { lineFinder } from '../lint/text.ts';
import { changeFor, isQuestion } from './shell-context.ts';
import type { Context } from './shell-context.ts';

/** A simple command, with `sudo` and the like taken off, and what the script does about its failure. */
export interface ShellCommand extends Omit<Context, 'inLoop'> {
  /** As it was written, with its folder. */
  program: string;
  name: string;
  args: string[];
  wrappers: string[];
  text: string;
  offset: number;
  line: number;
  lastLine: number;
  /** `set -e` is on where it is written. */
  isUnderErrexit: boolean;
}

export interface Shell {
  commands: ShellCommand[];
  writtenFiles: { path: string; text: string; line: number }[];
  /** The statements whose failure the script expects, by their offset. */
  handledStatements: Set<number>;
}

const MAX_NESTED_SHELLS = 3;

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function readShell(text: string, depth = 0): Shell {
  const shell: Shell = { commands: [], writtenFiles: [], handledStatements: new Set() };
  const lineAt = lineFinder(text);
  const top = {
    isHandled: false,
    isFatal: false,
    isMasked: false,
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
  markErrexit(shell.commands, text);
  for (const { offset, context } of statements) if (isHandled(context)) shell.handledStatements.add(offset);
  return shell;
}

interface Reading {
  shell: Shell;
  text: string;
  lineAt: (offset: number) => number;
  depth: number;
}

function readCommand(
  node: Command,
  { isHandled, isFatal, isMasked, isBackground, inFunction, statementOffset }: Context,
  { shell, text, lineAt, depth }: Reading,
): void {
  const call = toCall(node, TOP_LEVEL);
  const { program = '', name = '', args = [], wrappers = [] } = call ?? {};
  const [line, lastLine] = [lineAt(node.pos), lineAt(Math.max(node.pos, node.end - 1))];
  const written = text.slice(node.pos, node.end);
  // Field by field: a spread that is added to makes an object several times as large, and there may be a million.
  shell.commands.push({
    isHandled,
    isFatal,
    isMasked,
    isBackground,
    inFunction,
    statementOffset,
    isUnderErrexit: false,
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
      isFatal,
      isBackground,
      inFunction,
      statementOffset,
      offset: start.pos + inner.offset,
      line: inner.line + shift,
      lastLine: inner.lastLine + shift,
      isHandled: isHandled || inner.isHandled,
      isMasked: true,
    });
  }
}

/** The functions whose every call is handled, so that a failure inside them is too. */
function guardedFunctions(commands: ShellCommand[]): Set<string> {
  const guarded = new Set<string>();
  const runners = findRunners(commands);
  const names = new Set(commands.flatMap(({ inFunction }) => inFunction ?? []));
  const exposed = new Set<string>();
  for (const { name, args, isHandled: isTested, isFatal } of commands) {
    // `main || exit 1` looks at the function's last status only.
    const isHandled = isTested && !isFatal;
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
  const runners = new Map<string, boolean>();
  for (const { inFunction, isHandled, isFatal } of commands.filter(runsArguments)) {
    if (inFunction !== null)
      runners.set(inFunction, (isHandled && !isFatal) || (runners.get(inFunction) ?? false));
  }
  return runners;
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

function markErrexit(commands: ShellCommand[], text: string): void {
  let isOn = /^#!.* -[a-z]*e/.test(text);
  for (const command of commands) {
    const sign =
      command.name === 'set' &&
      !command.isMasked &&
      /(?:^| )([-+])(?:[a-z]*e|o errexit)/.exec(command.args.join(' '))?.[1];
    if (sign) isOn = sign === '-';
    command.isUnderErrexit = isOn;
  }
}
