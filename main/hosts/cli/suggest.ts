import type { Argument, Command, Option } from 'commander';

interface Candidate {
  word: string;
  about?: string;
}
type Suggestion = Candidate[] | 'files';

interface Position {
  command: Command;
  /** How many of its arguments have been given. */
  given: number;
  /** The option whose value comes next. */
  pending?: Option;
  /** After `--`. */
  isPastOptions?: boolean;
}

/** A placeholder such as `<file>`, `<log...>` or `<id|file>`. */
const PATH_PLACEHOLDER = /\b(?:file|log)\b/;

/** What the last of the words may become. They are all that follows the program's name, up to the cursor. */
export function suggest(program: Command, words: string[]): Suggestion {
  const [typed = '', ...before] = splitValue(words.at(-1) ?? '').toReversed();
  const position = [...words.slice(0, -1), ...before].reduce(advance, { command: program, given: 0 });
  // A value that is joined to a flag which takes none.
  if (before.length > 0 && !position.pending) return [];
  const all = candidatesAt(position, typed);
  return all === 'files' ? all : all.filter(({ word }) => word.startsWith(typed));
}

function splitValue(word: string): string[] {
  return /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
}

function advance({ pending, ...position }: Position, word: string): Position {
  const { command, given, isPastOptions } = position;
  if (pending) return position;
  if (!isPastOptions && word === '--') return { ...position, isPastOptions: true };
  if (!isPastOptions && /^-./.test(word)) {
    const option = optionsOf(command).find(({ long, short }) => word === long || word === short);
    return option?.required ? { ...position, pending: option } : position;
  }
  if (word === 'help' && command.commands.length > 0) return position;
  const inner = command.commands.find((other) => other.name() === word);
  return inner ? { command: inner, given: 0 } : { ...position, given: given + 1 };
}

function candidatesAt({ command, given, pending, isPastOptions }: Position, typed: string): Suggestion {
  if (pending) return valuesOf(pending, pending.flags.replace(/^[^<]*/, ''));
  if (typed.startsWith('-') && !isPastOptions)
    return optionsOf(command).flatMap(({ long, description }) =>
      long ? { word: long, about: description } : [],
    );
  if (command.commands.length > 0 && given === 0) {
    const commands = command.createHelp().visibleCommands(command);
    return commands.map((inner) => ({ word: inner.name(), about: inner.description() }));
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[given] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(argument, argument.name()) : [];
}

/** With `--help`, and with those of `list` where that runs by default. */
function optionsOf(command: Command): Option[] {
  const byDefault = command.parent && command.commands.find((inner) => inner.name() === 'list');
  return command.createHelp().visibleOptions(byDefault ?? command);
}

function valuesOf({ argChoices = [] }: Option | Argument, placeholder: string): Suggestion {
  return PATH_PLACEHOLDER.test(placeholder) ? 'files' : argChoices.map((word) => ({ word }));
}
