import { waitSchema } from '../../../app/contract/launch.ts';
import { readHosts } from '../../../app/fleet/hosts-file.ts';
import { revisit } from '../../fleets/visit.ts';
import { displayName, readText } from '../../inputs/read-file.ts';
import { readInputs } from '../../inputs/read-input.ts';
import { startAttach } from '../../runs/attach.ts';
import { findHome } from '../../store/home.ts';
import { passphraseAsker } from './ask.ts';
import { usage } from './failure.ts';
import type { VariableFlags, WaitFlags } from './options.ts';
import { seeThrough } from './see-through.ts';
import { toOptions } from './waiting.ts';

interface Flags extends WaitFlags, VariableFlags {
  hosts?: string;
  id?: string;
  identity?: string;
  port?: number;
  config?: string;
  expect?: string;
  showUserData?: boolean;
}

export async function run(named: string[], flags: Flags): Promise<number> {
  const home = findHome();
  const expected = flags.expect === undefined ? undefined : await readInputs([flags.expect], flags.var ?? {});
  const options = await toOptions(waitSchema, flags, expected?.checks ?? []);
  if (flags.id !== undefined) {
    if (named.length > 0) throw usage('Give hosts or --id, not both.');
    return seeThrough(home, await revisit(home, flags.id, options, false), flags);
  }

  const listed =
    flags.hosts === undefined ? [] : readHosts(await readText(flags.hosts), displayName(flags.hosts));
  const destinations = [...named, ...listed.filter((host) => !named.includes(host))];
  if (destinations.length === 0) throw usage('Name a host, or give --hosts or --id.');
  const access = {
    port: flags.port,
    keyFile: flags.identity,
    configFile: flags.config,
    askPassphrase: passphraseAsker(),
  };
  const started = await startAttach(home, { ...access, destinations, expected, options });
  // A CI log is no place for user-data, which often holds secrets.
  const showsUserData = !flags.expect && (flags.showUserData ?? (process.stdout.isTTY && !flags.json));
  return seeThrough(home, started, flags, { isList: true, showsUserData });
}
