// An adapter and its fake, with nothing of this machine's own accounts in reach.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { defaultImage, defaultSize } from '../../app/cloud/choose.ts';
import { firewallRules } from '../../app/cloud/firewall.ts';
import { makeMark } from '../../app/cloud/mark.ts';
import { placementSchema } from '../../app/contract/clouds.ts';
import type { ApiRequest, Placement } from '../../app/contract/clouds.ts';
import type { Cloud, CloudApi, Maker, Order, Place } from '../../main/cloud/cloud.ts';
import type { CloudError } from '../../main/cloud/errors.ts';
import type { GroupView } from '../../main/cloud/groups.ts';
import { cloud as aws } from '../../main/providers/aws/aws.ts';
import { cloud as digitalocean } from '../../main/providers/digitalocean/digitalocean.ts';
import { cloud as google } from '../../main/providers/google/google.ts';
import { cloud as ionos } from '../../main/providers/ionos/ionos.ts';
import { cloud as vultr } from '../../main/providers/vultr/vultr.ts';
import { THEIR_VARIABLES } from './desk.ts';
import { hex } from './fake/world.ts';
import { startFake } from './fakes.ts';
import type { Call, FakeId } from './fakes.ts';

export { makesInstance } from './desk.ts';

export const CLOUDS: Record<FakeId, Cloud> = { aws, digitalocean, vultr, ionos, google };
export const USER_DATA = Buffer.from('#cloud-config\nruncmd:\n  - echo "é ✓ a+b=c & <d>"\n');

/** Every call that a test of this file has made so far. */
export const recorded: Record<FakeId, Call[]> = {
  aws: [],
  digitalocean: [],
  vultr: [],
  ionos: [],
  google: [],
};

const MOST_LOOKS = 50;

export function setEnv(env: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

/** An adapter that misses an endpoint must fail the test, and not reach the real one. */
function keepToLoopback() {
  const connect = Reflect.get(Socket.prototype, 'connect');
  const strays: string[] = [];
  const spy = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (
    this: Socket,
    ...args: unknown[]
  ) {
    const [first, second] = args.flat();
    const host = typeof second === 'string' ? second : ((first as { host?: string }).host ?? 'localhost');
    if (/^(?:localhost|127(?:\.\d+){3})$/.test(host)) return Reflect.apply(connect, this, args);
    strays.push(host);
    throw new Error(`${host} is not on loopback.`);
  });
  onTestFinished(() => {
    spy.mockRestore();
    expect(strays).toEqual([]);
  });
}

/** Gives a function that writes a file into the new home. */
export function emptyHome() {
  keepToLoopback();
  const home = mkdtempSync(join(tmpdir(), 'firstboot-home-'));
  for (const name of Object.keys(process.env)) if (THEIR_VARIABLES.test(name)) vi.stubEnv(name, undefined);
  setEnv({ HOME: home, AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' });
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, force: true });
  });
  return (path: string, content: string | object) => {
    const file = resolve(home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    return file;
  };
}

export async function connectFirst(cloud: Cloud) {
  const [account] = await cloud.findAccounts();
  if (!account) throw new Error(`No account of ${cloud.form.id} was found.`);
  const api = await cloud.connect(account.credentials);
  // A fake counts time in looks, so a longer pause between them would only make a test slow.
  Object.assign(api.pace, { pollMs: 2, backoffMs: 8 });
  return { api, credentials: account.credentials };
}

export async function rig(id: FakeId, { boots = false } = {}) {
  const write = emptyHome();
  const fake = await startFake(id, { boots });
  onTestFinished(async () => {
    recorded[id].push(...fake.calls);
    await fake.close();
  });
  setEnv(fake.env);
  const cloud = CLOUDS[id];
  const { api, credentials } = await connectFirst(cloud);
  return {
    fake,
    cloud,
    api,
    credentials,
    write,
    order: (choices: Partial<Placement> = {}, more: Partial<Order> = {}) =>
      orderFor(cloud, api, { sshPort: fake.sshPort, ...choices }, more),
    ours: () => fake.resources().filter(({ isForeign }) => !isForeign),
  };
}

export async function orderFor(
  cloud: Cloud,
  api: CloudApi,
  choices: Partial<Placement>,
  more: Partial<Order> = {},
): Promise<Order> {
  const placement = placementSchema.parse(choices);
  const region = placement.region ?? cloud.form.defaultRegion;
  const [sizes, images] = await Promise.all([api.sizes(region), api.images(region)]);
  const size = placement.size ? sizes.find(({ id }) => id === placement.size) : defaultSize(sizes, 'x64');
  const image = placement.image
    ? images.find(({ id }) => id === placement.image)
    : defaultImage(images, 'x64');
  if (!size || !image) throw new Error(`${cloud.form.id} offers no such size or image.`);
  cloud.check?.(placement);
  const isText = cloud === digitalocean || cloud === google;
  return {
    placement,
    region,
    size,
    image,
    user: image.user,
    extraFields: {},
    startupScript: null,
    mark: makeMark(hex(10), placement.ttlSeconds, Date.now()),
    publicKey: `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${hex(43)}`,
    rules: firewallRules(placement, cloud.form),
    wire: USER_DATA.toString(isText ? 'utf8' : 'base64'),
    ...more,
  };
}

/** A maker that only takes notes. */
export function noteTaker() {
  const made: Record<string, string> = {};
  const requests: ApiRequest[] = [];
  const maker: Maker = {
    signal: new AbortController().signal,
    make: async (kind, ask) => (made[kind] = await ask()),
    makeInstance: (request, send) => {
      requests.push(request);
      return maker.make('instance', send);
    },
  };
  return { maker, made, requests };
}

export async function create(api: CloudApi, order: Order) {
  const { maker, made, requests } = noteTaker();
  await api.create(order, maker);
  return { made, id: made['instance'] ?? '', request: requests[0] as ApiRequest };
}

export function groupsOf({ groups }: CloudApi) {
  return groups ?? expect.fail('This cloud has no groups.');
}

export async function untilGroup(
  api: CloudApi,
  { mark, region }: Order,
  isThere: (view: GroupView) => boolean,
) {
  for (let look = 0; look < MOST_LOOKS; look += 1) {
    const view = await groupsOf(api).inspect(region, mark.text);
    if (view && isThere(view)) return view;
  }
  throw new Error('The group never got there.');
}

export function hasMembers(count: number) {
  return ({ members }: GroupView) =>
    members.length === count && members.every(({ state, isLeaving }) => /running/i.test(state) && !isLeaving);
}

export async function createGroup(api: CloudApi, order: Order, size: number) {
  const notes = noteTaker();
  await groupsOf(api).create(order, size, notes.maker);
  return { ...notes, view: await untilGroup(api, order, hasMembers(size)) };
}

export async function untilAddressed(
  api: CloudApi,
  place: Place,
  which: 'publicAddress' | 'privateAddress' = 'publicAddress',
) {
  for (let look = 0; look < MOST_LOOKS; look += 1) {
    const view = await api.inspect(place);
    if (view?.[which]) return view;
  }
  throw new Error('The instance got no address.');
}

/** Only ever the first that is left, so that a wrong order in `find` fails on a dependency. */
export async function removeAll(api: CloudApi, place: Place) {
  const asked = new Set<string>();
  for (let look = 0; look < MOST_LOOKS; look += 1) {
    const [first] = (await api.find(place)).filter(
      ({ mark, keptBecause }) => mark.text === place.mark.text && !keptBecause,
    );
    if (!first) return;
    if (asked.has(first.id)) await sleep(5);
    else await api.remove(first);
    asked.add(first.id);
  }
  throw new Error(`This was never removed: ${[...asked].at(-1)}`);
}

export function failureOf(work: Promise<unknown>) {
  return work.then(
    () => Promise.reject(new Error('It was expected to fail.')),
    (error: unknown) => error as CloudError,
  );
}

/** A call of the API itself, and not one for a token. */
export function isOfApi({ path }: Call) {
  return path !== '/token';
}
