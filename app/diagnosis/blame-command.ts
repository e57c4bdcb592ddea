import type { SeenSign } from '../run/digest-types.ts';
import type { Place } from './observation.ts';
import type { Command, Script } from './scripts.ts';
import { baseName } from './shell.ts';
import type { Source } from './source.ts';

/** The place in the user-data that a sign of failure comes from. */
export interface Culprit {
  script: Script;
  /** Null if the shell stumbled over something that is no command. */
  command: Command | null;
  place: Place;
  isHandled: boolean;
}

/** Programs that print their errors under another name. */
const FAMILIES = new Map([
  ['apt', /^(?:apt|apt-get|aptitude|add-apt-repository)$/],
  ['dnf', /^(?:dnf|yum|microdnf)$/],
  ['systemctl', /^(?:systemctl|service)$/],
  ['pip', /^(?:pip[\d.x]*|python[\d.]*)$/],
  ['python', /^python[\d.]*$/],
  ['docker', /^docker(?:-compose)?$/],
  ['gzip', /^(?:gzip|gunzip|zcat|tar)$/],
  ['gpg', /^(?:gpg|apt-key)$/],
  ['useradd', /^(?:useradd|adduser)$/],
]);
// Installers and packages run these too, so the message must name one of the command's own arguments.
const UBIQUITOUS =
  /^(?:cp|mv|rm|rmdir|cat|chmod|chown|chgrp|ln|mkdir|touch|ls|grep|sed|find|install|stat|head|tail|id|systemctl)$/;
const NAMES_NO_ARGUMENT = /operand|option|argument|expression|\bbus\b|no input files/;
// No script means to cause these, even where it tests the result.
const BROKEN_SYNTAX =
  /syntax error|bad substitution|unexpected operator|: \[\[?: |: test: |bad (?:for loop|fd number)/i;

export function findCulprit(
  sign: SeenSign,
  source: Source,
  canHaveFailed: (command: Command) => boolean,
): Culprit | null {
  const script = sign.script && source.scriptAt(sign.script.path);
  if (script && sign.script) return inScript(sign, script, sign.script.line);
  const candidates = source.commands.filter((command) => couldPrint(command, sign) && canHaveFailed(command));
  const scored = candidates.map((command) => ({ command, score: likeness(command, sign.text) }));
  const best = Math.max(0, ...scored.map(({ score }) => score));
  const mustBeNamed = !sign.script && UBIQUITOUS.test(sign.program) && !NAMES_NO_ARGUMENT.test(sign.text);
  const tied = scored
    .filter(
      ({ command, score }) => score === best && (best > 0 || !mustBeNamed || /[$*?`{]/.test(command.text)),
    )
    .map(({ command }) => command);
  // Equal commands fail in their order: a first try that is handled, then the fallback.
  const command = tied.slice(0, sign.times).find(({ isHandled }) => !isHandled) ?? tied[0];
  if (!command) return null;
  return {
    script: command.script,
    command,
    place: command.place,
    isHandled: command.isHandled || isRetried(command, sign),
  };
}

function inScript({ program, text }: SeenSign, script: Script, line: number): Culprit {
  const isNamed = (command: Command): boolean =>
    program === '' ? likeness(command, text) > 0 : [command.program, ...command.wrappers].includes(program);
  const onLine = script.commands.filter((command) => command.line <= line && line <= command.lastLine);
  // Rendering moves the lines of a template.
  const moved = script.isTemplate
    ? script.commands.find((command) => command.line >= line && isNamed(command))
    : undefined;
  const command =
    onLine.find(isNamed) ??
    moved ??
    (onLine.length === 1 && program !== '[[' ? onLine[0] : undefined) ??
    null;
  const isHandled = command
    ? command.isHandled
    : onLine.length > 0 && onLine.every((other) => other.isHandled);
  return {
    script,
    command,
    place: command?.place ?? script.placeOf(line),
    isHandled: isHandled && !BROKEN_SYNTAX.test(text),
  };
}

function couldPrint(command: Command, { program, script, text }: SeenSign): boolean {
  const { name, wrappers, args } = command;
  if (!script)
    return name === program || wrappers.includes(program) || Boolean(FAMILIES.get(program)?.test(name));
  if (program === 'python' && script.path.startsWith('<')) return /^python[\d.]*$/.test(name);
  // A shell that got its commands from `-c` has no file to name.
  if (/^-?(?:ba|da)?sh$/.test(baseName(script.path)))
    return program === '' ? command.isMasked && likeness(command, text) > 0 : command.program === program;
  return [command.program, ...(/sh$|^python|^\.$|^source$/.test(name) ? args : [])].some(
    (word) => baseName(word) === baseName(script.path),
  );
}

/** How much of the command's own words the message repeats. */
function likeness({ text, program, wrappers, args }: Command, message: string): number {
  const targets = [...text.matchAll(/[<>] *['"]?(\/[^\s'";]+)/g)].map(([, path = '']) => path);
  const said = message.slice(message.indexOf(' ') + 1);
  const words = [...(wrappers.length > 0 ? [program] : []), ...args, ...targets].flatMap((arg) => {
    const [, host, port] = /^\w+:\/\/([^/:]+)(?::(\d+))?/.exec(arg) ?? [];
    return host
      ? [arg, host, `port ${port}`, `:${port}`]
      : [arg.replace(/^-[\w-]*=?/, '').replace(/[$*?].*|\/$/, '')];
  });
  const isSaid = (word: string): boolean => {
    for (let at = said.indexOf(word); at !== -1; at = said.indexOf(word, at + 1))
      if (
        !/[\w-]/.test(said[at - 1] ?? '') &&
        (word.endsWith('/') || !/[\w-]/.test(said[at + word.length] ?? ''))
      )
        return true;
    return false;
  };
  // A verb such as `start` is in many messages, and singles out no command.
  const isTelling = (word: string): boolean =>
    word !== '' && !/^(?:(?:re)?start|stop|reload|enable|disable|install)$/.test(word);
  return words.filter((word) => isTelling(word) && isSaid(word)).reduce((sum, word) => sum + word.length, 0);
}

/** curl prints its error for each attempt, so one more than `--retry` allows means that the last failed too. */
function isRetried({ name, args }: Command, { times, text }: SeenSign): boolean {
  const retries = name === 'curl' && args.includes('--retry') ? Number(args[args.indexOf('--retry') + 1]) : 0;
  const isTransient =
    args.includes('--retry-all-errors') ||
    /^curl: \((?:6|28)\)|error: (?:408|429|50[0234])/.test(text) ||
    (args.includes('--retry-connrefused') && text.startsWith('curl: (7)'));
  return isTransient && times <= retries;
}
