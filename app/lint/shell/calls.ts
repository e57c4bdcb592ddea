import { forEachChild } from 'unbash';
import type { Command, Redirection, SyntaxNode } from 'unbash';

/** What surrounds a node. */
export interface Surroundings {
  /** It may not run: it is in a branch, a loop or a function, or after `&&` or `||`. */
  isConditional: boolean;
  /** It follows `&&` only, so it runs when all goes well. */
  followsSuccess: boolean;
  hasInput: boolean;
  isBackground: boolean;
  inFunction: boolean;
  inSubshell: boolean;
  /** Its result is tested, so its failure is expected. */
  isTested: boolean;
  inLoopTest: boolean;
  inQuotes: boolean;
  inHeredoc: boolean;
}

/** It repeats its node's type: nodes have dozens of shapes, which makes each rule's look at one slow. */
export type Visit<Node = SyntaxNode> = Node extends SyntaxNode
  ? { type: Node['type']; node: Node; around: Surroundings }
  : never;

/** A simple command, with `sudo`, `env` and the like taken off. */
export interface Call extends Surroundings {
  node: Command;
  /** As it was written, with its folder. */
  program: string;
  name: string;
  args: string[];
  wrappers: string[];
}

export const TOP_LEVEL: Surroundings = {
  isConditional: false,
  followsSuccess: false,
  hasInput: false,
  isBackground: false,
  inFunction: false,
  inSubshell: false,
  isTested: false,
  inLoopTest: false,
  inQuotes: false,
  inHeredoc: false,
};

/** Programs that run another, with their options that take a value and how many words of their own follow. */
const WRAPPERS = new Map<string, { valued?: RegExp; words?: number }>([
  ['sudo', { valued: /^-\w*[ugphCDRT]$|^--(user|group)$/ }],
  ['env', { valued: /^-[uC]$/ }],
  ['nice', { valued: /^-n$/ }],
  ['timeout', { valued: /^-[ks]$/, words: 1 }],
  ['cloud-init-per', { words: 2 }],
  ['nohup', {}],
  ['setsid', {}],
  ['exec', {}],
  ['eatmydata', {}],
]);

/** Every node in source order. It uses no recursion, because arithmetic can nest without limit. */
export function flatten(root: SyntaxNode, start: Surroundings): Visit[] {
  const visits: Visit[] = [];
  const stack: Visit[] = [toVisit(root, start)];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    visits.push(visit);
    const { type, node, around } = visit;
    const children: Visit[] = [];
    // The positions inside an escaped backtick count in another string.
    if (type === 'Script' && node.source !== undefined) continue;
    forEachChild(node, (inner) => {
      const change = changeFor(node, inner, children.length, around);
      children.push(toVisit(inner, change ? changed(around, change) : around));
    });
    for (let next = children.pop(); next; next = children.pop()) stack.push(next);
  }
  return visits;
}

function toVisit(node: SyntaxNode, around: Surroundings): Visit {
  return { type: node.type, node, around } as Visit;
}

/** Spelt out, because a spread of objects of many shapes is several times slower, and this runs on every keystroke. */
export function changed(around: Surroundings, change: Partial<Surroundings>): Surroundings {
  return {
    isConditional: change.isConditional ?? around.isConditional,
    followsSuccess: change.followsSuccess ?? around.followsSuccess,
    hasInput: change.hasInput ?? around.hasInput,
    isBackground: change.isBackground ?? around.isBackground,
    inFunction: change.inFunction ?? around.inFunction,
    inSubshell: change.inSubshell ?? around.inSubshell,
    isTested: change.isTested ?? around.isTested,
    inLoopTest: change.inLoopTest ?? around.inLoopTest,
    inQuotes: change.inQuotes ?? around.inQuotes,
    inHeredoc: change.inHeredoc ?? around.inHeredoc,
  };
}

function changeFor(
  parent: SyntaxNode,
  node: SyntaxNode,
  index: number,
  around: Surroundings,
): Partial<Surroundings> | null {
  const branch = { isConditional: true, followsSuccess: false };
  switch (parent.type) {
    case 'Statement':
      return parent.background ? { isBackground: true, inSubshell: true } : null;
    case 'AndOr': {
      const isTested =
        around.isTested || (index < parent.operators.length && parent.operators.at(-1) === '||');
      if (index === 0) return { isTested };
      const [first] = parent.commands;
      const startsWithTest =
        first?.type !== 'Command' ||
        /^(\[|test|grep|command|which|needs-restarting)$/.test(first.name?.value ?? '');
      const isHappyPath =
        !around.isConditional &&
        !startsWithTest &&
        parent.operators[index - 1] === '&&' &&
        parent.operators[0] === '&&';
      return { isConditional: true, followsSuccess: isHappyPath, isTested };
    }
    case 'Pipeline':
      return parent.commands.length > 1
        ? { inSubshell: true, hasInput: around.hasInput || node !== parent.commands[0] }
        : null;
    case 'If':
    case 'Elif':
      return node === parent.clause ? { isTested: true } : branch;
    case 'While':
      return node === parent.clause ? { isTested: true, inLoopTest: true } : branch;
    case 'For':
    case 'ArithmeticFor':
    case 'CaseItem':
      return branch;
    case 'Function':
      return { ...branch, inFunction: true };
    case 'Redirected':
      return parent.redirects.some(isInput) ? { hasInput: true } : null;
    case 'Subshell':
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return { inSubshell: true, inQuotes: false, inHeredoc: false };
    case 'DoubleQuoted':
      return { inQuotes: true };
    case 'HereDocBody':
      return { inQuotes: true, inHeredoc: true };
    default:
      return null;
  }
}

function isInput({ operator }: Redirection): boolean {
  return operator.startsWith('<');
}

export function toCall(node: Command, around: Surroundings): Call | null {
  if (!node.name) return null;
  const words = [
    node.name.value,
    ...node.args.map((word) => (word.type === 'Word' ? word.value : word.text)),
  ];
  const wrappers: string[] = [];
  let at = 0;
  for (;;) {
    const name = baseName(words[at] ?? '');
    const wrapper = WRAPPERS.get(name);
    let next = at + 1;
    while (wrapper && /^-|^\w+=/.test(words[next] ?? ''))
      next += wrapper.valued?.test(words[next] ?? '') ? 2 : 1;
    next += wrapper?.words ?? 0;
    if (!wrapper || next >= words.length) {
      const hasInput = around.hasInput || node.redirects.some(isInput);
      // Spelt out for the same reason as in `changed`.
      return {
        isConditional: around.isConditional,
        followsSuccess: around.followsSuccess,
        hasInput,
        isBackground: around.isBackground,
        inFunction: around.inFunction,
        inSubshell: around.inSubshell,
        isTested: around.isTested,
        inLoopTest: around.inLoopTest,
        inQuotes: around.inQuotes,
        inHeredoc: around.inHeredoc,
        node,
        program: words[at] ?? '',
        name,
        args: words.slice(at + 1),
        wrappers,
      };
    }
    wrappers.push(name);
    at = next;
  }
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Finds a short option in a cluster such as `-qy` too. */
export function hasOption({ args }: Call, letters: string, ...names: string[]): boolean {
  return args.some((arg) => {
    if (!arg.startsWith('-')) return false;
    if (/^-[a-zA-Z]+$/.test(arg) && letters.split('').some((letter) => arg.includes(letter))) return true;
    return names.includes(arg.split('=', 1)[0] ?? '');
  });
}

export function operandsOf({ args }: Call): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}
