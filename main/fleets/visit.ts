// Watching what is there already, in a recording of its own. Nothing in the cloud or the ledger is changed.
import type { Placement } from '../../app/contract/clouds.ts';
import type { Where } from '../../app/contract/fleets.ts';
import type { WaitOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import { FirstbootError } from '../../app/errors.ts';
import { unknownChoice } from '../../app/cloud/choose.ts';
import { openGroups } from '../cloud/group-access.ts';
import { routeTo } from '../cloud/route.ts';
import { findProvider } from '../providers/registry.ts';
import { beginRun, recordingPath, watchFields } from '../runs/active-run.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import { sourcesOf } from '../runs/run-files.ts';
import { asWatched, watchInstance } from '../runs/watch-instance.ts';
import type { SshTarget } from '../ssh/connection.ts';
import type { AskPassphrase } from '../ssh/identities.ts';
import { pinnedHostKey } from '../ssh/pinned-key.ts';
import { userTarget } from '../ssh/user-target.ts';
import { unknownRun } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { ifMissing } from '../store/json-file.ts';
import { Ledger, readLedgerEntry } from '../store/ledger.ts';
import { Recording } from '../store/recording.ts';
import { followGroup } from './group-follower.ts';
import { asFollowed } from './own-group.ts';
import { beginFleet } from './several.ts';
import type { Starter } from './several.ts';

export interface GroupVisit {
  where: Where;
  name: string;
  login: Pick<Placement, 'user' | 'sshPort' | 'isPrivate' | 'jump'> & { keyFile?: string | undefined };
  askPassphrase: AskPassphrase;
  /** What its current template should hold. */
  expected?: UserData | undefined;
  options: WaitOptions;
  isEndless: boolean;
}

/** Any group, with the user's own SSH keys. */
export async function visitGroup(home: Home, visit: GroupVisit): Promise<ActiveRun> {
  const { where, name, login, options, isEndless, askPassphrase } = visit;
  const encoded = visit.expected && (await encode(visit.expected, where.provider, options));
  if (encoded) requireSendable(encoded);
  const { api, groups, region } = await openGroups(home, where);
  if (!(await groups.inspect(region, name))) {
    const all = await groups.listGroups(region);
    throw unknownChoice(
      'group',
      name,
      all.map((group) => ({ id: group.name })),
      `${where.provider} in ${region}`,
    );
  }
  const targetFor = async (host: string): Promise<SshTarget> => {
    const destination = login.user ? `${login.user}@${host}` : host;
    const target = await userTarget({
      destination,
      port: login.sshPort,
      keyFile: login.keyFile,
      askPassphrase,
      onPinned: () => {},
    });
    const route = login.jump ? await routeTo(login, host, target.user) : target.route;
    // A group reuses addresses, so `known_hosts` would fill with keys that are soon wrong.
    return { ...target, route, hostKeys: pinnedHostKey(null, async () => {}) };
  };
  // A key that cannot be read is refused now, and not once for each member.
  await targetFor('member.invalid');
  const expected = encoded ? sourcesOf(encoded) : null;
  const fields = {
    name,
    provider: where.provider,
    ...watchFields(options),
    ...expected,
    kind: 'group' as const,
  };
  const group = {
    api,
    groups,
    region,
    name,
    options,
    isEndless,
    isPrivate: login.isPrivate,
    known: [],
    expected,
    targetFor,
  };
  return beginRun(home, fields, (drive) => followGroup(home, group, drive));
}

/** Another look at an instance, a fleet or a group that Firstboot launched, with other steps and checks. */
export async function revisit(
  home: Home,
  id: string,
  options: WaitOptions,
  isEndless: boolean,
): Promise<ActiveRun> {
  const { start, state } = await Recording.open(recordingPath(home, id)).catch((error: unknown) =>
    Promise.reject(ifMissing(unknownRun(id))(error)),
  );
  const { name, provider, image, files, payload, secrets } = start;
  const own = {
    ...options,
    allowEmpty: options.allowEmpty || start.allowEmpty,
    checks: [...start.checks, ...options.checks],
  };
  const fields = { name, provider, ...watchFields(own), image, files, payload, secrets };
  const entries = await Promise.all(
    [id, ...state.members.map((member) => member.id)].map((other) => readLedgerEntry(home, other)),
  );
  const ledgers = entries.flatMap((entry) => (entry ? new Ledger(home, entry, { isReadOnly: true }) : []));
  const [first] = ledgers;
  if (!first) throw new FirstbootError('usage', 'unknown-run', `Nothing that ${id} launched still exists.`);
  if (first.entry.group) {
    const group = await asFollowed(first, state, own, isEndless);
    return beginRun(home, { ...fields, kind: 'group' }, (drive) => followGroup(home, group, drive));
  }
  const starters = ledgers.map((ledger): Starter => async (fleet) => {
    const instance = await (await findProvider(ledger.entry.provider)).open(ledger);
    const watched = { ...asWatched(ledger, instance), options: own, takeTurn: fleet.turns.take };
    return beginRun(home, { ...fields, fleet: fleet.id }, (drive) => watchInstance(watched, drive));
  });
  const nameOf = (index: number): string =>
    state.members.find((member) => member.id === ledgers[index]?.entry.id)?.name ?? '';
  return beginFleet(home, fields, options.parallel, starters, nameOf);
}
