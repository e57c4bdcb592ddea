import type { SyntaxNode } from 'unbash';
import { replaceMatch } from '../edits.ts';
import type { Edit } from '../edits.ts';
import { TARGETS } from '../targets.ts';
import type { Call, Visit } from './calls.ts';
import type { Script } from './script.ts';

interface Bashism {
  what: string;
  /** What dash does with it. */
  effect: string;
  edit?: Edit;
  /** The script may do its work all the same. */
  isMild?: boolean;
}

const STOPS = 'stops with a syntax error';
const NOT_FOUND = 'reports "not found" and goes on';
const BASH_BUILTINS = /^(declare|typeset|let|pushd|popd|shopt|mapfile|readarray|disown|compgen)$/;
const BASH_VARIABLE = /^\$\{?(RANDOM|E?UID|HOSTNAME|SECONDS|BASH_SOURCE|BASH_REMATCH|PIPESTATUS|OSTYPE)\}?$/;

export function checkBashisms(script: Script): void {
  const { target } = script.scope;
  if (script.shell === 'bash' || (script.shell === 'sh' && target?.sh === 'bash')) return;
  // A script that looks at which shell it has is taken to handle both.
  if (script.text.includes('BASH_VERSION')) return;
  const isDash = script.shell === 'dash' || target !== null;
  const defined = new Set<string>();
  for (const { type, node } of script.visits) {
    if (type === 'Function') defined.add(node.name.value);
    else if (type === 'Assignment') defined.add(node.name);
  }

  const report = (at: SyntaxNode, { what, effect, edit, isMild }: Bashism): void => {
    const runner =
      script.kind === 'commands' ? `\`${script.stage}\` runs under /bin/sh` : 'this runs under /bin/sh';
    const advice =
      script.kind === 'commands'
        ? 'Move it into a bash script, or wrap it in `bash -c`.'
        : 'Ask for bash instead.';
    const message = `${what} needs bash, but ${runner}, which on ${target?.label ?? 'Debian and Ubuntu'} is dash and ${effect}. ${advice}`;
    script.report('bashism', at, message, { severity: isDash && !isMild ? 'error' : 'warning', edit });
  };
  for (const visit of script.visits) {
    const found = inSyntax(visit, script.text, defined);
    if (found) report(visit.node, found);
  }
  for (const call of script.calls) {
    const found = call.wrappers.length === 0 && !defined.has(call.program) && inBuiltin(call, script);
    if (found) report(call.node, found);
  }
}

function inSyntax({ type, node }: Visit, text: string, defined: Set<string>): Bashism | null {
  switch (type) {
    case 'TestCommand':
      return { what: '`[[`', effect: 'takes the test as false' };
    case 'ArithmeticCommand':
      return { what: '`(( ))`', effect: 'runs what is inside as a command' };
    case 'ArithmeticFor':
      return { what: '`for (( ))`', effect: STOPS };
    case 'ArrayValue':
      return { what: 'An array', effect: STOPS };
    case 'Select':
      return { what: '`select`', effect: STOPS };
    case 'ExtendedGlob':
      return { what: `\`${node.operator}( )\``, effect: STOPS };
    case 'CaseItem':
      return node.terminator?.includes('&') ? { what: `\`${node.terminator}\``, effect: STOPS } : null;
    case 'Time':
      return {
        what: '`time`',
        effect: 'runs nothing unless a program of that name is installed',
        isMild: true,
      };
    case 'ArithmeticUnary':
    case 'ArithmeticBinary':
      return /^(\+\+|--|\*\*)$/.test(node.operator) ? { what: `\`${node.operator}\``, effect: STOPS } : null;
    case 'ArithmeticExpansion':
      return node.text.startsWith('$[') ? { what: '`$[ ]`', effect: 'keeps it as text' } : null;
    case 'CommandExpansion':
      return /^\$\( *< *[^\s()]+ *\)$/.test(node.text)
        ? { what: '`$(<file)`', effect: 'gives nothing' }
        : null;
    case 'HereString':
      return { what: '`<<<`', effect: STOPS };
    case 'ProcessSubstitution':
      return { what: `\`${node.operator}( )\``, effect: STOPS };
    case 'AnsiCQuoted':
      return { what: "`$'…'`", effect: 'keeps the dollar sign and the backslashes' };
    case 'BraceExpansion':
      return /[\s"':]/.test(node.text)
        ? null
        : { what: 'Brace expansion', effect: 'keeps the braces as they are' };
    case 'Function':
      if (/[-.:]/.test(node.name.value))
        return { what: 'Punctuation in the name of a function', effect: STOPS };
      return text.startsWith('function', node.pos) && node.name.pos > node.pos
        ? { what: 'The `function` keyword', effect: STOPS }
        : null;
    case 'Pipeline':
      return node.operators.includes('|&') ? { what: '`|&`', effect: STOPS } : null;
    case 'Assignment':
      return node.append || node.index
        ? { what: node.append ? '`+=`' : 'An array', effect: NOT_FOUND }
        : null;
    case 'Redirect':
      if (/^\/dev\/(tcp|udp)\//.test(node.target?.value ?? ''))
        return { what: '`/dev/tcp`', effect: 'finds no such file' };
      if (node.operator === '>&' && /^[/.a-z]/i.test(node.target?.value ?? ''))
        return { what: '`>&` with a file', effect: STOPS };
      if (!node.operator.startsWith('&')) return null;
      return {
        what: `\`${node.operator}\``,
        effect: 'runs the command in the background, with its output not redirected',
        edit: replaceMatch('Redirect with 2>&1', /&(>>? *[\w/.$-]+)(?=$|[\s;)])/g, '$1 2>&1'),
        isMild: true,
      };
    case 'ParameterExpansion':
      if (
        node.index ||
        node.prefix === '!' ||
        /^(Replace|Slice|CaseModification|Transform)$/.test(node.operation?.type ?? '')
      ) {
        return node.text.includes('::') && !defined.has(node.parameter)
          ? null
          : { what: 'This kind of `${…}`', effect: 'stops with "Bad substitution"' };
      }
      return inVariable(node.text, defined);
    case 'SimpleExpansion':
      return inVariable(node.text, defined);
    default:
      return null;
  }
}

function inVariable(text: string, defined: Set<string>): Bashism | null {
  const name = BASH_VARIABLE.exec(text)?.[1];
  return name && !defined.has(name) ? { what: `\`$${name}\``, effect: 'leaves it empty' } : null;
}

function inBuiltin({ program, args }: Call, { scope }: Script): Bashism | null {
  const [first = ''] = args;
  if (BASH_BUILTINS.test(program)) return { what: `\`${program}\``, effect: NOT_FOUND };
  if (program === 'source') {
    return {
      what: '`source`',
      effect: NOT_FOUND,
      edit: replaceMatch('Use . instead', /(?=source )(?<=^\s*|[-;&|] +)source /, '. '),
    };
  }
  if ((program === '[' || program === 'test') && args.includes('==')) {
    return {
      what: '`==` in a test',
      effect: 'takes the test as false',
      edit: replaceMatch('Use =', /(?<=\[ [^\]]{1,200}) == /g, ' = '),
    };
  }
  if (program === 'echo' && /^-(e|ne|en)$/.test(first))
    return { what: '`echo -e`', effect: 'prints the `-e` too', isMild: true };
  if (program === 'read' && /^-\w*[asndt]/.test(first))
    return { what: `\`read ${first}\``, effect: 'rejects the option' };
  if ((program === 'printf' && first === '-v') || (program === 'export' && first === '-f'))
    return { what: `\`${program} ${first}\``, effect: 'rejects the option' };
  if (program === 'set' && (/^-[a-z]*[ET]/.test(first) || args.includes('errtrace')))
    return { what: '`set -E`', effect: 'stops with "Illegal option"' };
  if (program === 'trap' && args.slice(1).some((arg) => /^(ERR|DEBUG|RETURN|SIG\w+)$/.test(arg))) {
    return { what: 'This `trap`', effect: 'rejects it as a bad trap', isMild: true };
  }
  if (program === 'set' && args.includes('pipefail')) {
    // Debian 13's dash has it, and Debian 12's does not.
    return {
      what: '`pipefail`',
      effect: 'in most releases stops with "Illegal option"',
      isMild: scope.target !== TARGETS.ubuntu,
    };
  }
  return null;
}
