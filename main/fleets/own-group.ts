// Groups that Firstboot made, and that are in its ledger.
import { waitSchema } from '../../app/contract/launch.ts';
import type { LaunchOptions, WaitOptions } from '../../app/contract/launch.ts';
import { GROUP_CLOUDS } from '../../app/contract/launch-terms.ts';
import { formatPrice, plural } from '../../app/contract/wording.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { RunState } from '../../app/run/fold.ts';
import { sessionFor } from '../cloud/accounts.ts';
import type { Cloud, CloudApi } from '../cloud/cloud.ts';
import { groupsOf } from '../cloud/group-access.ts';
import type { GroupsApi } from '../cloud/groups.ts';
import type { Holdings } from '../cloud/holdings.ts';
import { cloudOf, holdingsOf } from '../cloud/instance.ts';
import { makerFor } from '../cloud/maker.ts';
import { carriedFields } from '../cloud/order.ts';
import { loadCloud } from '../providers/registry.ts';
import { recordingPath, takeOver } from '../runs/active-run.ts';
import type { Drive } from '../runs/active-run.ts';
import { needsConsent } from '../runs/consent.ts';
import type { AskConsent } from '../runs/consent.ts';
import { launchedTarget } from '../runs/launched-target.ts';
import { passLint } from '../runs/lint-gate.ts';
import { sourcesOf } from '../runs/run-files.ts';
import type { Home } from '../store/home.ts';
import { Ledger, readLedgerEntry } from '../store/ledger.ts';
import { Recording } from '../store/recording.ts';
import { followGroup } from './group-follower.ts';
import type { FollowedGroup } from './group-follower.ts';

interface OpenGroup {
  cloud: Cloud;
  api: CloudApi;
  groups: GroupsApi;
  holdings: Holdings;
  region: string;
  name: string;
}

async function readGroupEntry(home: Home, id: string): Promise<Ledger> {
  const entry = await readLedgerEntry(home, id);
  if (entry?.group) return new Ledger(home, entry);
  throw new FirstbootError(
    'usage',
    'unknown-run',
    `Firstboot made no group "${id}" that still exists. "firstboot list" shows them.`,
  );
}

/** For the holder of the group's lock. */
export async function followOwnGroup(ledger: Ledger, drive: Drive): Promise<void> {
  const { start, state } = drive.recording;
  const { watch = waitSchema.parse({}), group } = ledger.entry;
  const followed = await asFollowed(ledger, state, watch, group?.isFollowed ?? false);
  const { files, payload, secrets } = start;
  await followGroup(
    ledger.home,
    { ...followed, expected: state.templates.length === 0 ? { files, payload, secrets } : null },
    drive,
  );
}

/** `state` is that of the group's own recording. With a ledger that is only read, host keys are pinned in memory. */
export async function asFollowed(
  ledger: Ledger,
  state: RunState,
  options: WaitOptions,
  isEndless: boolean,
): Promise<FollowedGroup> {
  const { api, groups, holdings, region, name } = await open(ledger);
  const { isPrivate, publicKey: ownKey } = cloudOf(ledger);
  return {
    api,
    groups,
    region,
    name,
    options,
    isEndless,
    isPrivate,
    ownKey,
    known: state.templates.map(({ id, ...sources }) => [id, sources]),
    expected: null,
    targetFor: (host, incarnation) => launchedTarget(ledger, { host, incarnation }),
    isInDoubt: () => holdings.isInDoubt('group'),
  };
}

/** After a crash: whether the create came as far as the group. */
export async function wasGroupCreated(ledger: Ledger, signal: AbortSignal): Promise<boolean> {
  return (await (await open(ledger)).holdings.waitFor('group', signal)) !== null;
}

/** It takes no lock, so it works while another process is watching. Growing is agreed to like any paid launch. */
export async function resizeGroup(home: Home, id: string, size: number, agree: AskConsent): Promise<void> {
  const ledger = await readGroupEntry(home, id);
  const { groups, region, name } = await open(ledger);
  const before = (await groups.inspect(region, name))?.size ?? 0;
  const { hourlyPrice, size: type } = cloudOf(ledger);
  const price = hourlyPrice === null ? '' : `, which cost about ${formatPrice(hourlyPrice * size)} an hour`;
  if (
    size > before &&
    !(await agree([
      `The group grows from ${before} to ${plural(size, 'member')} of the size ${type}${price}.`,
    ]))
  )
    throw needsConsent('Not resized.');
  await groups.resize(region, name, size);
}

/** New members get this user-data. Those that there are stay as they are. Gives the new template's id. */
export async function updateGroup(
  home: Home,
  id: string,
  userData: UserData,
  options: LaunchOptions,
): Promise<string> {
  const provider = providerOf(await readGroupEntry(home, id));
  const encoded = await encode(userData, provider, options);
  requireSendable(encoded);
  await passLint(encoded.files, userData, { provider }, options);
  const release = await takeOver(home, id);
  try {
    const { cloud, groups, holdings, region, name } = await open(await readGroupEntry(home, id));
    const recording = await Recording.open(recordingPath(home, id));
    const revisions = (await holdings.find()).map(({ kind }) =>
      Number(/^template-(\d+)$/.exec(kind)?.[1] ?? 1),
    );
    const quiet = { signal: new AbortController().signal, onProgress: () => {}, onRequest: async () => {} };
    await groups.update(
      { mark: holdings.place.mark, region },
      Math.max(1, ...revisions) + 1,
      carriedFields(encoded),
      makerFor(cloud, holdings, quiet),
    );
    const templateId = (await groups.inspect(region, name))?.templateId ?? '';
    // A look that lags would tie the new files to the old template. Without the tie, the template's own bytes serve.
    if (!recording.state.templates.some((known) => known.id === templateId))
      recording.append({ type: 'template', id: templateId, ...sourcesOf(encoded) });
    return templateId;
  } finally {
    await release();
  }
}

function providerOf({ entry }: Ledger): (typeof GROUP_CLOUDS)[number] {
  const provider = GROUP_CLOUDS.find((candidate) => candidate === entry.provider);
  if (provider) return provider;
  throw new FirstbootError(
    'refused',
    'damaged-file',
    `The ledger has a group on ${entry.provider}, which has no groups.`,
  );
}

async function open(ledger: Ledger): Promise<OpenGroup> {
  const cloud = await loadCloud(providerOf(ledger));
  const { account, region, mark } = cloudOf(ledger);
  const { api } = await sessionFor(ledger.home, cloud, account, ledger.entry.scope);
  return { cloud, api, groups: groupsOf(cloud, api), holdings: holdingsOf(api, ledger), region, name: mark };
}
