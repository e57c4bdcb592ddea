import { Argument, Command, CommanderError, Option } from 'commander';
import { FAULTS, MAX_COUNT } from '../../../app/contract/launch-terms.ts';
import { TARGET_IDS } from '../../../app/lint/targets.ts';
import { version } from '../../../package.json';
import { defineCloudCommands } from './cloud-commands.ts';
import { withLaunchOptions } from './cloud-options.ts';
import { examplesHelp } from './examples.ts';
import { usage } from './failure.ts';
import { defineFleetCommands, defineProjectExport } from './fleet-commands.ts';
import {
  countParser,
  failOnOption,
  gzipOption,
  jsonOption,
  parsePort,
  providerOption,
  variableOption,
  withReportOptions,
  withWaitOptions,
} from './options.ts';
import { COMPLETE_COMMAND, SHELLS } from './shells.ts';
import { defineExportRun, defineTeachCommands } from './teach-commands.ts';

export type Loader = () => Promise<{ run: (...args: never[]) => Promise<number> }>;
export type Define = (signature: string, description: string, load: Loader) => Command;
/** For a command that has commands of its own. Its `list` is the default. */
export type DefineIn = (name: string, description: string) => Define;

const FILE_HELP = `
A FILE is a user-data file, - for standard input, a project's folder, or
plan.json#ADDRESS for one resource in the output of "terraform show -json".`;

/** Gives the exit code. */
export async function runProgram(args: string[]): Promise<number> {
  let exitCode = 0;
  const program = defineProgram(async (load, values) => {
    exitCode = await (await load()).run(...values);
  });
  // A half-typed line is not for commander to parse: it would obey a `--version` in it.
  if (args[0] === COMPLETE_COMMAND) return (await import('./completion.ts')).answer(program, args.slice(1));
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    throw usage(error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, ''));
  }
  return exitCode;
}

/** `execute` gets the chosen command's loader, and the values for its `run`. */
export function defineProgram(execute: (load: Loader, values: never[]) => Promise<void>): Command {
  const program = new Command('firstboot')
    .description('See what user-data is sent, prove that it arrived, and learn whether it worked.')
    .version(version)
    .addHelpText('after', FILE_HELP)
    .addHelpText('afterAll', ({ command }) => examplesHelp(command))
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  // A command loads only when it runs, so that `check` does not wait for SSH or the schema library.
  const definerFor =
    (parent: Command): Define =>
    (signature, description, load) =>
      parent
        .command(signature, { isDefault: parent !== program && signature === 'list' })
        .description(description)
        .action((...values: unknown[]) => execute(load, values as never[]));
  const define = definerFor(program);
  defineFileCommands(define);
  defineRunCommands(define);
  defineHousekeeping(define);
  const defineIn: DefineIn = (name, description) =>
    definerFor(program.command(name).description(description));
  defineCloudCommands(define, defineIn);
  defineFleetCommands(define, defineIn);
  const inExport = defineIn('export', 'write a project or a run for use elsewhere');
  defineProjectExport(inExport);
  defineExportRun(inExport);
  defineTeachCommands(define, defineIn('image', 'save the sandbox image to a file, or load it from one'));
  defineCompletion(define);
  return program;
}

function defineFileCommands(define: Define): void {
  define('check <file...>', 'lint each file on its own; exit 1 on any error', () => import('./check.ts'))
    .addOption(providerOption('also check what this provider can carry'))
    .addOption(new Option('--target <family>', 'the kind of image that will boot it').choices(TARGET_IDS))
    .addOption(variableOption())
    .addOption(jsonOption());

  define('encode <file...>', "print the value for a provider's user-data field", () => import('./encode.ts'))
    .addOption(providerOption('whose field to fill').makeOptionMandatory())
    .addOption(gzipOption())
    .option('--verbatim', "no repair, addition or compression: the file's exact bytes")
    .option('--allow-empty', 'accept user-data that is empty')
    .addOption(variableOption())
    .addOption(jsonOption());

  define(
    'decode <file>',
    'peel base64, gzip and MIME, and print the content',
    () => import('./decode.ts'),
  ).addOption(jsonOption());
}

function defineRunCommands(define: Define): void {
  const launch = define(
    'launch [file...]',
    'boot the user-data, watch cloud-init and give a verdict',
    () => import('./launch.ts'),
  );
  withLaunchOptions(launch.addOption(providerOption('where to launch (default: sandbox)')))
    .option('--count <number>', 'launch this many, as a fleet', countParser(1, MAX_COUNT))
    .option('--dry-run', 'print the create request, and send nothing')
    .option('--rm', 'destroy the instance on any outcome')
    .addOption(new Option('--fault <kind>', 'simulate damage on the way to the sandbox').choices(FAULTS));

  withReportOptions(
    define(
      'resume [id...]',
      'carry on with launches and destroys that were cut off',
      () => import('./resume.ts'),
    ),
  );

  withWaitOptions(
    define(
      'watch [host...]',
      'attach to hosts ([user@]host[:port]) over SSH and give a verdict',
      () => import('./watch.ts'),
    )
      .option('--hosts <file>', 'more hosts, one a line')
      .addOption(
        new Option('--id <id>', 'what Firstboot launched under this id, instead of hosts').conflicts([
          'hosts',
          'identity',
          'port',
          'config',
          'expect',
        ]),
      )
      .option('-i, --identity <file>', 'a private key')
      .option('-p, --port <number>', 'the SSH port', parsePort)
      .option('-F, --config <file>', 'an ssh configuration, instead of ~/.ssh/config')
      .option('--expect <file>', 'prove that the guest holds this user-data')
      .option('--show-user-data', 'print the user-data that the guest holds (the default at a terminal)')
      .addOption(variableOption()),
  );

  define('explain <log...>', 'diagnose saved logs or a collect-logs archive', () => import('./explain.ts'))
    .option('--user-data <file>', 'the user-data of that boot, so that causes name its lines')
    .option('--allow-empty', 'accept that the guest got no user-data')
    .addOption(failOnOption())
    .addOption(jsonOption());
}

function defineHousekeeping(define: Define): void {
  define('list', 'list the instances that Firstboot launched and that still exist', () => import('./list.ts'))
    .option('--all', 'list past runs too')
    .addOption(jsonOption());

  define('destroy [id...]', 'destroy instances and delete their keys', () => import('./destroy.ts'))
    .option('--all', 'every instance that "list" shows')
    .addOption(jsonOption());

  define('ssh <id> [command...]', 'log in to an instance with OpenSSH', () => import('./ssh.ts'))
    .option('--print', 'print the ssh command instead')
    .addOption(jsonOption());

  define('ui', 'serve the workbench to a browser on 127.0.0.1', () => import('./ui.ts'))
    .option('--port <number>', 'the port; by default, any that is free', parsePort)
    .addOption(jsonOption());

  define('doctor', 'say what the sandbox lacks and how to get it', () => import('./doctor.ts')).addOption(
    jsonOption(),
  );
}

function defineCompletion(define: Define): void {
  define('completion', 'print the script that makes Tab complete in a shell', () => import('./completion.ts'))
    .addArgument(new Argument('<shell>').choices(SHELLS))
    .addOption(jsonOption());
}
