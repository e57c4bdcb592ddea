import type { AndOr, Statement, SyntaxNode } from 'unbash';
import { TOP_LEVEL, toCall } from '../lint/shell/calls.ts';

/** What becomes of a command's failure, going by what stands around it. */
export interface Context {
  /** The script tests its result, has a fallback or tries again. */
  isHandled: boolean;
  /** Its failure leads straight to an `exit`. */
  isFatal: boolean;
  /** Nothing sees its status: it is early in a pipeline or an `&&` list, or inside `$(…)`. */
  isMasked: boolean;
  isBackground: boolean;
  inFunction: string | null;
  /** Where the top-level statement that holds it starts. */
  statementOffset: number;
  inLoop: boolean;
}

// Commands that answer a question with their status.
const PROBE =
  /^(?:\[|test|id|getent|[ef]?grep|which|command|type|hash|ls|stat|pgrep|pidof|cmp|diff|mountpoint|ping|nc|dpkg-query|needs-restarting)$/;
const PROBING_ARGUMENT = /^(?:is-active|is-enabled|is-failed|status|inspect|--version|-s|-q)$/;

const LONGEST_LOOK = 4000;

export function changeFor(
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
      // A function that ends in a test passes the answer on.
      const isAnswer =
        !following && context.inFunction !== null && node.type === 'Statement' && isProbe(node.command);
      return {
        ...(parent.type === 'Script' && parent.pos === 0 && { statementOffset: node.pos }),
        isHandled: context.isHandled || readsStatus || isAnswer,
      };
    }
    case 'Statement':
      return parent.background ? { isBackground: true, isMasked: true } : {};
    case 'AndOr':
      return changeInList(parent, index, context, text);
    case 'Pipeline':
      if (parent.prefixes.some(({ type }) => type === 'Negation')) return { isHandled: true };
      return node === parent.commands.at(-1) ? {} : { isMasked: true };
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return { isMasked: true };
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

/** It is read once for each command of a list, so the whole of a long one would take quadratic time. */
function startOf(text: string, start: number, end: number): string {
  return text.slice(start, Math.min(end, start + LONGEST_LOOK));
}

function changeInList(list: AndOr, index: number, context: Context, text: string): Partial<Context> {
  const fallback = list.commands[list.operators.indexOf('||', index) + 1 || list.commands.length];
  if (fallback) {
    const isFatal = /\b(?:exit|die|fail|fatal|abort)\b(?! 0)/.test(startOf(text, fallback.pos, fallback.end));
    // `{ a; b; } || exit` looks at the last status only, and excuses nothing before it.
    const isGroup = /^(?:BraceGroup|Subshell|Redirected)$/.test(list.commands[index]?.type ?? '');
    return isFatal && isGroup ? {} : { isHandled: true, isFatal };
  }
  const node = list.commands[index];
  const isFollowed = index < list.operators.length;
  if (!node || !isFollowed) return {};
  return isProbe(node) || isRetry(list, context, text) ? { isHandled: true } : { isMasked: true };
}

/** `download && break`, in a loop. */
function isRetry(list: AndOr, { inLoop }: Context, text: string): boolean {
  return (
    inLoop && /\b(?:break|continue|return|exit)\b/.test(startOf(text, list.commands[1]?.pos ?? 0, list.end))
  );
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
export function isQuestion({ command }: Statement, context: Context, text: string): boolean {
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
