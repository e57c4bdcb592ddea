import { replaceMatch } from '../edits.ts';
import type { Details } from '../report.ts';
import { excerpt } from '../text.ts';
import { hasOption, operandsOf } from './calls.ts';
import type { Call } from './calls.ts';
import { QUESTIONS } from './questions.ts';
import type { Script } from './script.ts';

type Prompt = [message: string, details?: Details];

const NOBODY = 'Nobody can answer during boot';
const APT_ASKS =
  /^(install|reinstall|remove|purge|autoremove|autopurge|upgrade|dist-upgrade|full-upgrade|build-dep)$/;
const DNF_ASKS =
  /^(install|reinstall|localinstall|groupinstall|remove|erase|update|upgrade|downgrade|autoremove)$/;
const NEEDS_TERMINAL =
  /^(nano|vi|vim|emacs|visudo|mysql_secure_installation|mariadb-secure-installation|tzselect)$/;

/** `assumesYes`: something in the user-data configures the package manager not to ask. */
export function checkPrompts(script: Script, assumesYes: boolean): void {
  const redirectsInput = script.calls.some(({ name, hasInput }) => name === 'exec' && hasInput);
  const functions = new Set<string>();
  for (const { type, node } of script.visits) if (type === 'Function') functions.add(node.name.value);
  const isPreseeded = /noninteractive/i.test(script.text);
  for (const call of script.calls) {
    if (functions.has(call.program) || hasOption(call, '', '--help', '--version')) continue;
    // A variable may hold the very option that is missing.
    const hidesOptions = call.args.some((arg) => /^\$(\{?[@*]|\{?\w*(opt|flag|arg|yes))/i.test(arg));
    const isAnswered = call.hasInput || redirectsInput || hidesOptions;
    const prompt =
      terminalPrompt(call) ??
      (isAnswered
        ? null
        : ((assumesYes ? null : packagePrompt(call)) ?? otherPrompt(call, script, isPreseeded)));
    if (prompt) script.report('interactive-prompt', call.node, ...prompt);
    if (!isAnswered) checkUserSwitch(script, call);
  }
}

function packagePrompt(call: Call): Prompt | null {
  const { name, args } = call;
  const ask = (verb: string, option: string, isCertain: boolean): Prompt => [
    `\`${name} ${verb}\` ${isCertain ? 'asks for confirmation' : 'asks for confirmation when other packages are affected'}. ${NOBODY}, so it aborts. Add \`${option}\`.`,
    {
      severity: isCertain ? 'error' : 'warning',
      edit: replaceMatch(
        `Add ${option}`,
        new RegExp(`\\b${name}(?= [^;&|]{0,200}\\b${verb}\\b)`),
        `${name} ${option}`,
      ),
    },
  ];
  if (/^(apt|apt-get|aptitude)$/.test(name)) {
    const verb = args.find((arg) => APT_ASKS.test(arg));
    const isQuiet =
      args.some((arg) => /^-\w*qq|^(-q|--quiet)=?2/.test(arg)) ||
      args.filter((arg) => arg === '-q').length > 1;
    const saysYes = hasOption(
      call,
      'ys',
      '--yes',
      '--assume-yes',
      '--assume-no',
      '--simulate',
      '--dry-run',
      '--just-print',
      '--no-act',
      '--print-uris',
    );
    return verb && !saysYes && !isQuiet ? ask(verb, '-y', verb === 'remove' || verb === 'purge') : null;
  }
  if (/^(yum|dnf|tdnf)$/.test(name)) {
    const verb = args.find((arg) => DNF_ASKS.test(arg));
    return verb && !hasOption(call, 'y', '--assumeyes', '--assumeno') ? ask(verb, '-y', true) : null;
  }
  if (name === 'zypper') {
    const verb = args.find((arg) => /^(install|in|remove|rm|update|up|dup|patch)$/.test(arg));
    return verb && !hasOption(call, 'ny', '--non-interactive', '--no-confirm') ? ask(verb, '-n', true) : null;
  }
  if (name === 'pacman') {
    const verb = args.find((arg) => /^-(S(yy?u|u)?|R\w*|U)$/.test(arg));
    return verb && !args.includes('--noconfirm') ? ask(verb, '--noconfirm', true) : null;
  }
  return null;
}

function terminalPrompt(call: Call): Prompt | null {
  const { name, args } = call;
  if (
    name !== 'docker' ||
    !args.slice(0, 2).some((arg) => arg === 'run' || arg === 'exec') ||
    args[0] === 'compose'
  )
    return null;
  const option = args.slice(0, 8).find((arg) => /^-(it|ti)$/.test(arg));
  if (!option || hasOption(call, 'd', '--detach')) return null;
  return [
    `There is no terminal during boot, so \`docker\` fails with "the input device is not a TTY". Remove \`${option}\`.`,
    { edit: replaceMatch(`Remove ${option}`, / -(it|ti)(?= )/, '') },
  ];
}

function otherPrompt(call: Call, script: Script, isPreseeded: boolean): Prompt | null {
  const { name, args } = call;
  const options = args.filter((arg) => arg.startsWith('-'));
  const maybe: Details = { severity: 'warning' };
  if (name === 'passwd' && options.length === 0) {
    return [`\`passwd\` asks for the password. ${NOBODY}, so it fails. Use \`chpasswd\`.`];
  }
  if (name === 'read' && !call.inFunction && !hasOption(call, 'ut')) {
    return [
      `\`read\` waits for an answer. ${NOBODY}, so it fails and leaves its variable empty.`,
      call.isConditional ? maybe : {},
    ];
  }
  if ((NEEDS_TERMINAL.test(name) && options.length === 0) || (name === 'crontab' && args.includes('-e'))) {
    return [
      `${excerpt(name)} needs a person at a terminal. ${NOBODY}, so it fails or hangs.`,
      args.some((arg) => arg.startsWith('+')) ? maybe : {},
    ];
  }
  if (
    name === 'adduser' &&
    options.length === 0 &&
    args.length === 1 &&
    script.scope.target?.packageManager !== 'dnf'
  ) {
    return [
      `On Debian and Ubuntu \`adduser\` asks for a password. ${NOBODY}. Add \`--disabled-password --gecos ""\`.`,
      maybe,
    ];
  }
  const question = QUESTIONS.get(name);
  if (question?.isAsked(call))
    return [
      `\`${name}\` asks ${question.about}. ${NOBODY}, so it ${question.isMild ? 'may fail' : 'fails'}. ${question.advice}.`,
      question.isMild ? maybe : {},
    ];
  if (name === 'dpkg-reconfigure' && !isPreseeded) {
    return [`\`dpkg-reconfigure\` asks questions. ${NOBODY}. Add \`-f noninteractive\`.`, maybe];
  }
  if (
    name === 'certbot' &&
    args.some((arg) => /^(-d|--nginx|--apache|certonly)$/.test(arg)) &&
    !hasOption(call, 'nq', '--agree-tos', '--non-interactive', '--noninteractive')
  ) {
    return [
      `\`certbot\` asks you to accept its terms. ${NOBODY}. Add \`--non-interactive --agree-tos\`.`,
      maybe,
    ];
  }
  return null;
}

function checkUserSwitch(script: Script, call: Call): void {
  const { name, wrappers, args } = call;
  const operands = operandsOf(call);
  if (wrappers.at(-1) === 'sudo' && /^(cd|source|export)$/.test(call.program)) {
    const message = `\`${name}\` is part of the shell, so sudo cannot run it for the lines after it. Leave \`sudo\` out: cloud-init runs as root.`;
    script.report('user-switch', call.node, message);
  }
  const opensShell =
    (name === 'su' && !hasOption(call, 'c', '--command') && operands.length <= 1) ||
    (name === 'sudo' && hasOption(call, 'is', '--login')) ||
    name === 'newgrp' ||
    (name === 'bash' && args.length === 0 && wrappers.includes('sudo'));
  // Root that asks to become root loses nothing.
  if (!opensShell || operands.every((user) => user === 'root')) return;
  script.report(
    'user-switch',
    call.node,
    `\`${name}\` opens a shell that ends at once, and the lines after it still run as root with root's groups. Use \`runuser -u USER -- COMMAND\` for each command.`,
  );
}
