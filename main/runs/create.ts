// One ledger entry from its intent to its verdict: an instance, or a group.
import { waitSchema } from '../../app/contract/launch.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { Turns } from '../fleets/turns.ts';
import type { Baker, Plan, Provider } from '../providers/provider.ts';
import type { Home } from '../store/home.ts';
import { writePrivate } from '../store/json-file.ts';
import { Ledger, launchKeyPath, orderIn } from '../store/ledger.ts';
import type { Drive } from './active-run.ts';
import { destroyIfDue } from './destroy.ts';
import { recordHop } from './hops.ts';
import { addNote, announceWait } from './watch-context.ts';

export interface Launch {
  home: Home;
  provider: Provider;
  plan: Plan;
  options: LaunchOptions;
  encoded: Encoded;
  warnings: string[];
  removeAfter: boolean;
  baker: Baker | undefined;
  /** For one of several, which share the provider's API and this machine. */
  among?: { size: number; creating: Turns; steps: Turns };
}

// Up to this many launches look at the provider as often as one does.
const FULL_PACE_LAUNCHES = 4;

export async function createAndWatch(launch: Launch, drive: Drive): Promise<void> {
  const { home, provider, plan, options, among } = launch;
  const { recording, stop } = drive;
  const { id, name } = recording.state;
  // The SSH library and the watcher are slow to load, so they do it while the provider and the guest are at work.
  const [, { generateKeyPair }] = await Promise.all([
    plan.prepare?.((message) => announceWait(recording, 'image', message), stop),
    import('../ssh/keys.ts'),
  ]);
  stop.throwIfAborted();
  if (launch.warnings.length > 0) addNote(recording, 'launch-warning', launch.warnings.join(' '));
  const { publicKey, privateKey } = generateKeyPair(`firstboot-${id}`);
  const ledger = new Ledger(home, {
    id,
    name,
    provider: provider.id,
    createdAt: new Date().toISOString(),
    host: null,
    hostKey: null,
    ...plan.intent(id),
    ...(options.asGroup && { group: { isFollowed: options.follow, hostKeys: {} } }),
    watch: waitSchema.parse(options),
    removeAfter: launch.removeAfter,
    ownerPid: process.pid,
  });

  // The ledger hears of the instance before the provider does, so no crash can leave one unlisted.
  await ledger.update();
  let isCreated = false;
  const work = async (): Promise<void> => {
    await writePrivate(launchKeyPath(home, id), privateKey);
    const watcher = import('./watch-instance.ts');
    await create(launch, ledger, publicKey, drive);
    isCreated = true;
    if (options.asGroup) return (await import('../fleets/own-group.ts')).followOwnGroup(ledger, drive);

    const { asWatched, watchInstance } = await watcher;
    const instance = await provider.open(ledger);
    const pollMs = instance.pollMs * Math.ceil((among?.size ?? 1) / FULL_PACE_LAUNCHES);
    await watchInstance(
      { ...asWatched(ledger, { ...instance, pollMs }), takeTurn: among?.steps.take },
      drive,
    );
    if (launch.baker) await (await import('./bake.ts')).bakeIfReady(ledger, publicKey, launch.baker, drive);
  };
  await destroyIfDue(ledger, recording, work, () => !isCreated);
}

async function create(
  { provider, plan, encoded, among }: Launch,
  ledger: Ledger,
  publicKey: string,
  { recording, stop }: Drive,
): Promise<void> {
  const order = orderIn(ledger.entry);
  if (order) recording.append({ type: 'ordered', ...order });
  const onProgress = (message: string): void => announceWait(recording, 'create', message);
  onProgress(`On ${provider.id}.`);
  const release = await among?.creating.take(stop);
  try {
    await plan.create({
      ledger,
      encoded,
      publicKey,
      signal: stop,
      onProgress,
      onRequest: recordHop.bind(null, recording, 'request'),
    });
  } finally {
    release?.();
  }
}
