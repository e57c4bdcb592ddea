import { Argument, Option } from 'commander';
import type { Command } from 'commander';
import { BAKING_PROVIDERS, GROUP_CLOUDS, MAX_COUNT } from '../../../app/contract/launch-terms.ts';
import {
  cloudOption,
  presetOption,
  withLaunchOptions,
  withPlacementOptions,
  withUserDataOptions,
} from './cloud-options.ts';
import { countParser, jsonOption, parsePort, variableOption, withWaitOptions } from './options.ts';
import type { Define, DefineIn, Loader } from './program.ts';

export function defineFleetCommands(define: Define, defineIn: DefineIn): void {
  defineGroups(defineIn('group', 'create, watch, resize and update managed groups; "destroy" removes one'));
  defineTemplates(defineIn('template', 'list, show, compare and create instance templates'));
  const bake = define(
    'bake <name> [file...]',
    'launch a builder, and if it is ready make an image of it',
    async () => ({ run: (await import('./launch.ts')).bake }),
  );
  withLaunchOptions(
    bake.addOption(
      new Option('--provider <id>', 'where to bake (default: sandbox)').choices(BAKING_PROVIDERS),
    ),
  );
}

export function defineProjectExport(define: Define): void {
  const command = define(
    'project [file...]',
    'write the user-data, an instance and a wait step as Terraform',
    () => import('./export-project.ts'),
  )
    .addOption(
      new Option('--format <format>', 'OpenTofu reads it too').choices(['terraform']).default('terraform'),
    )
    .addOption(cloudOption('whose resources to write'))
    .addOption(presetOption())
    .option('-o, --out <file>', 'write it here instead of to standard output');
  withUserDataOptions(withPlacementOptions(command)).addOption(jsonOption());
}

function withProvider(command: Command): Command {
  return command.addOption(
    new Option('--provider <id>', 'a cloud that has groups and templates').choices(GROUP_CLOUDS),
  );
}

function withWhere(command: Command): Command {
  return withProvider(command)
    .addOption(presetOption())
    .option('--account <name>', 'by default, the first')
    .option('--region <id>', 'on Google, a zone');
}

function followOption(): Option {
  return new Option('--follow', 'go on watching new members until Ctrl-C');
}

function defineGroups(define: Define): void {
  const action =
    (name: 'list' | 'watch' | 'resize' | 'update'): Loader =>
    async () => ({ run: (await import('./group.ts'))[name] });
  withWhere(define('list', 'the groups in a region, whoever made them', action('list'))).addOption(
    jsonOption(),
  );

  const create = define(
    'create [file...]',
    'make a template and a group, and watch its members',
    async () => ({ run: (await import('./launch.ts')).createGroup }),
  );
  withLaunchOptions(withProvider(create))
    .addOption(
      new Option('--count <number>', 'how many members')
        .argParser(countParser(1, MAX_COUNT))
        .makeOptionMandatory(),
    )
    .addOption(followOption())
    .option('--rm', 'destroy the group on any outcome')
    .option('--dry-run', "print the template's request, and send nothing");

  withWaitOptions(
    withWhere(
      define(
        'watch <id-or-name>',
        "watch a group of Firstboot's by its id, or with --provider any group by its name",
        action('watch'),
      ),
    )
      .option('--user <name>', 'log in as this user')
      .option('-i, --identity <file>', 'a private key')
      .option('--ssh-port <number>', 'where sshd listens', parsePort)
      .option('--private', "use the members' private addresses")
      .option('--jump <[user@]host>', 'log in through this host')
      .option('--expect <file>', "prove that members of the group's current template hold this user-data")
      .addOption(variableOption())
      .addOption(followOption()),
  );

  define('resize <id>', "set how many members a group of Firstboot's is to have", action('resize'))
    .addArgument(new Argument('<size>').argParser(countParser(0, MAX_COUNT)))
    .option('-y, --yes', 'agree to the cost of more members')
    .addOption(jsonOption());
  withUserDataOptions(
    define('update <id> [file...]', 'give the new members of a group other user-data', action('update')),
  )
    .option('--force', 'go on despite lint errors')
    .addOption(jsonOption());
}

function defineTemplates(define: Define): void {
  const action =
    (name: 'list' | 'show' | 'diff' | 'create'): Loader =>
    async () => ({ run: (await import('./template.ts'))[name] });
  withWhere(define('list', 'the templates in a region', action('list'))).addOption(jsonOption());
  withWhere(define('show <id>', "print a template's user-data, decoded", action('show'))).addOption(
    jsonOption(),
  );
  withUserDataOptions(
    withWhere(
      define(
        'diff <id> [file...]',
        'compare a template with the files; exit 1 if they differ',
        action('diff'),
      ),
    ),
  ).addOption(jsonOption());
  const create = withProvider(
    define('create <name> [file...]', 'make a template, or on AWS a new version of one', action('create')),
  )
    .addOption(presetOption())
    .option('--from <id>', 'take all else from this template');
  withUserDataOptions(withPlacementOptions(create))
    .option('--force', 'go on despite lint errors')
    .addOption(jsonOption());
}
