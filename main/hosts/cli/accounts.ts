import { text } from 'node:stream/consumers';
import type { CloudForm } from '../../../app/contract/clouds.ts';
import { nameSchema } from '../../../app/contract/clouds.ts';
import type { CloudId } from '../../../app/contract/launch-terms.ts';
import { FirstbootError } from '../../../app/errors.ts';
import { addAccount, chooseAccount, listAccounts, testCredentials } from '../../cloud/accounts.ts';
import type { Credentials } from '../../cloud/cloud.ts';
import { removeAccount } from '../../cloud/typed-accounts.ts';
import { loadCloud } from '../../providers/registry.ts';
import { findHome } from '../../store/home.ts';
import { askLine, askSecret, hasTerminal } from './ask.ts';
import { usage } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson, printTable, say, warn } from './output.ts';

export async function list(flags: JsonFlag): Promise<number> {
  const { accounts, problems } = await listAccounts(findHome());
  problems.forEach(warn);
  if (flags.json) printJson({ accounts, problems });
  else if (accounts.length === 0)
    say('There is no account. Sign in with a provider\'s own CLI, or run "firstboot accounts add".');
  else
    printTable([
      ['PROVIDER', 'NAME', 'FROM'],
      ...accounts.map(({ provider, name, origin }) => [provider, name, origin]),
    ]);
  return 0;
}

export async function test(provider: CloudId, name: string | undefined, flags: JsonFlag): Promise<number> {
  const cloud = await loadCloud(provider);
  const account = await chooseAccount(findHome(), cloud, name);
  const { label } = await testCredentials(cloud, await account.credentials());
  return report(
    flags,
    { provider, name: account.name, identity: label },
    `"${account.name}" works, and is ${label}.`,
  );
}

export async function add(provider: CloudId, name: string, flags: JsonFlag): Promise<number> {
  if (nameSchema.safeParse(name).data !== name)
    throw usage('Give the account a name of up to 100 characters.');
  const cloud = await loadCloud(provider);
  const { label, isStored } = await addAccount(findHome(), cloud, name, await readFields(cloud.form));
  if (isStored)
    return report(flags, { provider, name, identity: label }, `Added "${name}", which is ${label}.`);
  const message = `The credentials work, but were not kept: there is no keychain here, and Firstboot writes no secret to a file. It also looks in ${cloud.form.lookedIn}.`;
  throw new FirstbootError('provider', 'no-keychain', message);
}

export async function remove(provider: CloudId, name: string, flags: JsonFlag): Promise<number> {
  const home = findHome();
  const { isTyped, origin } = await chooseAccount(home, await loadCloud(provider), name);
  if (!isTyped) throw usage(`"${name}" comes from ${origin}, which Firstboot only reads.`);
  await removeAccount(home, provider, name);
  return report(flags, { provider, name }, `Removed "${name}".`);
}

/** Never from an argument, which every process on the machine can read. */
async function readFields({ fields }: CloudForm): Promise<Credentials> {
  const piped = hasTerminal() ? null : (await text(process.stdin)).split('\n');
  const values: Credentials = {};
  for (const { name, label, isSecret } of fields)
    values[name] = piped
      ? piped.shift()
      : ((await (isSecret ? askSecret(`${label}:`) : askLine(`${label}: `))) ?? undefined);
  return values;
}

function report({ json }: JsonFlag, account: object, sentence: string): number {
  if (json) printJson({ account });
  else print('', sentence);
  return 0;
}
