import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { defineProgram } from './program.ts';

const family = (command: Command): Command[] => [command, ...command.commands.flatMap(family)];
const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

function examplesInHelp(command: Command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.match(/\S.*/g) ?? [];
}

/** The command that the line would run. Commander throws if it does not parse. */
async function parse(line: string) {
  const words = line.replace(/ [<>] .*/, '').match(/'[^']*'|\S+/g) ?? [];
  let chosen = '';
  await defineProgram(async (_load, values: Command[]) => {
    chosen = pathOf(values.at(-1) as Command);
  }).parseAsync(
    words.slice(1).map((word) => word.replaceAll("'", '')),
    { from: 'user' },
  );
  return chosen;
}

test.each(family(defineProgram(async () => {})).map((command) => [pathOf(command), command] as const))(
  'the help of %s has examples of it, which parse',
  async (path, command) => {
    const examples = examplesInHelp(command);
    expect(examples).not.toEqual([]);
    for (const line of examples) {
      expect(await parse(line)).toMatch(new RegExp(`^${path}\\b`));
    }
  },
);
