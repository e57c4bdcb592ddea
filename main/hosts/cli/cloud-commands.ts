import { Argument } from 'commander';
import { CLOUD_IDS } from '../../../app/contract/launch-terms.ts';
import { cloudOption, withPlacementOptions } from './cloud-options.ts';
import { jsonOption } from './options.ts';
import type { Define, DefineIn, Loader } from './program.ts';

const provider = (): Argument => new Argument('<provider>').choices(CLOUD_IDS);

export function defineCloudCommands(define: Define, defineIn: DefineIn): void {
  defineAccounts(defineIn('accounts', 'list, add, test and remove cloud accounts'));
  definePresets(defineIn('presets', 'list, save and remove remembered choices for a launch'));

  define('catalog', "list and search a cloud's regions, sizes or images", () => import('./catalog.ts'))
    .addArgument(new Argument('<kind>').choices(['regions', 'sizes', 'images']))
    .argument('[word...]', 'show only rows that have all of these')
    .addOption(cloudOption('whose to list').makeOptionMandatory())
    .option('--account <name>', 'by default, the first')
    .option('--region <id>', 'where the sizes and images are')
    .option('--refresh', "ask the API, even if the day's copy is still fresh")
    .addOption(jsonOption());

  define(
    'sweep',
    'find expired Firstboot resources by their tags, and destroy them',
    () => import('./sweep.ts'),
  )
    .addOption(cloudOption('look only here'))
    .option('--account <name>', 'look only in accounts of this name')
    .option('--all', 'also what has not expired, whoever launched it')
    .option('--dry-run', 'only list them')
    .option('-y, --yes', 'do not ask')
    .addOption(jsonOption());
}

function defineAccounts(define: Define): void {
  const action =
    (name: 'list' | 'add' | 'test' | 'remove'): Loader =>
    async () => ({ run: (await import('./accounts.ts'))[name] });
  define('list', 'those that were found or added', action('list')).addOption(jsonOption());
  define(
    'add',
    'test credentials and keep them in the keychain; without a terminal, one field a line on standard input',
    action('add'),
  )
    .addArgument(provider())
    .argument('<name>')
    .addOption(jsonOption());
  define('test', 'ask the API who the credentials belong to', action('test'))
    .addArgument(provider())
    .argument('[name]')
    .addOption(jsonOption());
  define('remove', 'forget an account that was added', action('remove'))
    .addArgument(provider())
    .argument('<name>')
    .addOption(jsonOption());
}

function definePresets(define: Define): void {
  const action =
    (name: 'list' | 'save' | 'remove'): Loader =>
    async () => ({ run: (await import('./presets.ts'))[name] });
  define('list', 'those that were saved here or in the window', action('list')).addOption(jsonOption());
  withPlacementOptions(
    define('save <name>', 'make or replace a preset', action('save')).addOption(
      cloudOption('where it launches').makeOptionMandatory(),
    ),
  ).addOption(jsonOption());
  define('remove <name>', 'forget a preset', action('remove')).addOption(jsonOption());
}
