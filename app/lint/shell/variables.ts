import type { SyntaxNode } from 'unbash';
import { RENDERED } from '../jinja-render.ts';
import { excerpt } from '../text.ts';
import { operandsOf } from './calls.ts';
import type { Script } from './script.ts';

// Set by the shell, by systemd or by cloud-init, or commonly by an image.
const PROVIDED =
  /^(PATH|PWD|OLDPWD|IFS|PPID|PS[124]|OPTARG|OPTIND|LINENO|REPLY|RANDOM|SRANDOM|SECONDS|EPOCH\w+|E?UID|GROUPS|HOSTNAME|HOSTTYPE|MACHTYPE|OSTYPE|SHELL|SHELLOPTS|SHLVL|FUNCNAME|PIPESTATUS|MAPFILE|BASH\w*|LANG|LANGUAGE|LC_\w+|TERM|TMPDIR|TZ|INSTANCE_ID|INVOCATION_ID|JOURNAL_STREAM|_|(https?|no|ftp|all)_proxy|(HTTPS?|NO|FTP|ALL)_PROXY)$/;
const LOGIN_VARIABLES = /^(HOME|USER|LOGNAME|SUDO_USER)$/;
const SETS_ITS_OPERANDS =
  /^(read|mapfile|readarray|getopts|local|declare|typeset|export|readonly|unset|printf|let|wait)$/;
// These set upper-case names only.
const RELEASE_FILE = /(os|lsb)-release$/;

/** The names that a script gives a value, or shows that it expects to be unset. */
export function namesSetBy({ visits, calls, text }: Script): Set<string> {
  const names = new Set<string>();
  const addWords = (source: string): void => {
    for (const [name] of source.matchAll(/[A-Za-z_]\w*/g)) names.add(name);
  };
  for (const { type, node } of visits) {
    if (type === 'Assignment') names.add(node.name);
    else if (type === 'For' || type === 'Select' || type === 'Coproc')
      names.add(node.name?.value ?? 'COPROC');
    else if (type === 'ArithmeticWord') addWords(node.value);
    else if (type === 'FileDescriptorVariable') names.add(node.name);
    else if (type === 'ParameterExpansion' && node.operation?.type === 'Default') names.add(node.parameter);
  }
  for (const call of calls) {
    if (!SETS_ITS_OPERANDS.test(call.name)) continue;
    const targets =
      call.name === 'printf' ? call.args.slice(1, call.args[0] === '-v' ? 2 : 1) : operandsOf(call);
    for (const target of targets) names.add(/^\w*/.exec(target)?.[0] ?? '');
  }
  for (const [, name = ''] of text.matchAll(/-[zn] +"?\$\{?(\w+)/g)) names.add(name);
  return names;
}

/** `inherited`: the names that other commands of the user-data may have set for this script. */
export function checkVariables(script: Script, own: Set<string>, inherited: (name: string) => boolean): void {
  const loaders = script.calls.filter(({ name }) => name === '.' || name === 'source' || name === 'eval');
  const exportsBlindly = script.calls.some(
    ({ name, args }) => /^(export|declare)$/.test(name) && args.some((arg) => /^[$`]/.test(arg)),
  );
  const loadsAnything = exportsBlindly || loaders.some(({ args }) => !RELEASE_FILE.test(args[0] ?? ''));
  const isStartedByCloudInit =
    script.stage !== 'never' && (script.kind === 'part' || script.kind === 'commands');
  const reported = new Set<string>();

  for (const { type, node, around } of script.visits) {
    if (type === 'ParameterExpansion' && node.operation?.type === 'Unknown')
      reportBadSubstitution(script, node);
    else if (type === 'CommandExpansion' && /^\$\{ +[\w.]+ *\}/.test(node.text))
      reportBadSubstitution(script, node);
    const name = type === 'SimpleExpansion' || type === 'ParameterExpansion' ? variableOf(node) : null;
    if (
      name === null ||
      own.has(name) ||
      reported.has(name) ||
      PROVIDED.test(name) ||
      name.includes(RENDERED)
    )
      continue;
    if (LOGIN_VARIABLES.test(name)) {
      if (!isStartedByCloudInit || inherited(name)) continue;
      const value =
        name === 'HOME'
          ? 'is not set. Write /root, or `export HOME=/root` first'
          : 'is empty or root, never your login user. Write the name';
      script.report(
        'missing-environment',
        node,
        `cloud-init runs this without a login, so \`$${name}\` ${value}.`,
      );
      reported.add(name);
      continue;
    }
    const isLowerCase = /[a-z]/.test(name);
    if (loadsAnything || (loaders.length > 0 && !isLowerCase) || inherited(name)) continue;
    if (node.type === 'ParameterExpansion' && isLowerCase) {
      const message = `Nothing sets ${excerpt(node.text)}, so the shell puts nothing in its place. If a template should have filled it, it was never rendered.`;
      const isCertain =
        isStartedByCloudInit && !script.scope.isGuess && !around.isConditional && !around.inHeredoc;
      script.report('unrendered-placeholder', node, message, { severity: isCertain ? 'error' : 'warning' });
    } else if (isStartedByCloudInit) {
      const advice = around.inHeredoc
        ? "To keep it as text, quote the here-document's word, as in <<'EOF'."
        : 'cloud-init passes on no variables from your machine or from /etc/environment.';
      script.report(
        'unset-variable',
        node,
        `Nothing sets \`$${name}\`, so the shell puts nothing in its place. ${advice}`,
      );
    }
    reported.add(name);
  }
  if (isStartedByCloudInit && !own.has('HOME') && !inherited('HOME')) checkHomeUse(script);
}

function variableOf(node: SyntaxNode): string | null {
  if (node.type === 'SimpleExpansion') return /^\$([A-Za-z_]\w*)$/.exec(node.text)?.[1] ?? null;
  const isBare = node.type === 'ParameterExpansion' && !node.operation && !node.prefix && !node.index;
  return isBare && /^[A-Za-z_]/.test(node.parameter) ? node.parameter : null;
}

function reportBadSubstitution(script: Script, node: SyntaxNode & { text: string }): void {
  const message = `${excerpt(node.text)} is not shell syntax, so the script stops with "Bad substitution". It looks like a template's placeholder that was never filled.`;
  script.report('unrendered-placeholder', node, message);
}

function checkHomeUse(script: Script): void {
  const mayBeDash = script.shell === 'dash' || (script.shell === 'sh' && script.scope.target?.sh !== 'bash');
  const tilde =
    mayBeDash &&
    script.visits.find(
      ({ type, node, around }) => type === 'Word' && !around.inQuotes && /^~(\/|$)/.test(node.text),
    );
  if (tilde) {
    script.report(
      'missing-environment',
      tilde.node,
      'cloud-init sets no `$HOME`, and without it dash leaves `~` as it is. Write /root.',
    );
  }
  if (/GOCACHE|COMPOSER_HOME/.test(script.text)) return;
  for (const { name, args, wrappers, node } of script.calls) {
    const needsHome =
      (name === 'git' && args.includes('--global')) ||
      name === 'composer' ||
      (name === 'go' && /^(build|install|run|get)$/.test(args[0] ?? ''));
    if (!needsHome || wrappers.length > 0) continue;
    script.report(
      'missing-environment',
      node,
      `cloud-init sets no \`$HOME\`, and this \`${name}\` command fails without it. Put \`export HOME=/root\` before it.`,
    );
  }
}
