import { placementSchema } from '../../../app/contract/clouds.ts';
import { waitSchema } from '../../../app/contract/launch.ts';
import { plural } from '../../../app/contract/wording.ts';
import { resizeGroup, updateGroup } from '../../fleets/own-group.ts';
import { browse } from '../../fleets/templates.ts';
import { revisit, visitGroup } from '../../fleets/visit.ts';
import { readInputs } from '../../inputs/read-input.ts';
import { needsConsent } from '../../runs/consent.ts';
import { findHome } from '../../store/home.ts';
import { confirm, hasTerminal, passphraseAsker } from './ask.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { parseOrRefuse } from './failure.ts';
import { explainRefusal, readRequest } from './launch-request.ts';
import type { LaunchFlags } from './launch-request.ts';
import type { JsonFlag, VariableFlags, WaitFlags } from './options.ts';
import { print, printJson, printTable, say } from './output.ts';
import { placementOf, whereOf } from './placement.ts';
import { seeThrough } from './see-through.ts';
import { toOptions } from './waiting.ts';

interface WatchFlags extends WaitFlags, VariableFlags, PlacementFlags {
  identity?: string;
  expect?: string;
  follow?: boolean;
}

export async function list(flags: PlacementFlags & JsonFlag): Promise<number> {
  const home = findHome();
  const { region, groups } = await browse(home, await whereOf(home, flags));
  if (flags.json) printJson({ region, groups });
  else if (groups.length === 0) say('', `There is no group in ${region}.`);
  else printTable([['NAME', 'SIZE'], ...groups.map(({ name, size }) => [name, String(size)])]);
  return 0;
}

export async function watch(name: string, flags: WatchFlags): Promise<number> {
  const home = findHome();
  const isEndless = flags.follow ?? false;
  const expected = flags.expect === undefined ? undefined : await readInputs([flags.expect], flags.var ?? {});
  const options = await toOptions(waitSchema, flags, expected?.checks ?? []);
  if (!flags.provider && !flags.preset)
    return seeThrough(home, await revisit(home, name, options, isEndless), flags);

  const login = {
    ...parseOrRefuse(placementSchema, await placementOf(home, flags)),
    keyFile: flags.identity,
  };
  const visit = {
    where: await whereOf(home, flags),
    name,
    login,
    expected,
    options,
    isEndless,
    askPassphrase: passphraseAsker(),
  };
  return seeThrough(home, await visitGroup(home, visit), flags);
}

export async function resize(id: string, size: number, flags: JsonFlag & { yes?: boolean }): Promise<number> {
  await resizeGroup(findHome(), id, size, async (terms) => {
    if (!flags.yes && !hasTerminal())
      throw needsConsent(`${terms.join(' ')} Without a terminal, that needs --yes.`);
    return flags.yes ?? confirm(terms, 'Resize it?');
  });
  if (flags.json) printJson({ id, size });
  else
    print(
      '',
      `The group is to have ${plural(size, 'member')}. To see them come up: firstboot group watch ${id}`,
    );
  return 0;
}

export async function update(id: string, paths: string[], flags: LaunchFlags): Promise<number> {
  const home = findHome();
  const { userData, options } = await readRequest(home, paths, flags);
  const template = await updateGroup(home, id, userData, options).catch(explainRefusal);
  if (flags.json) printJson({ id, template });
  else print('', `New members are made from ${template}. Those that there are keep their user-data.`);
  return 0;
}
