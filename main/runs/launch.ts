import { basename } from 'node:path';
import type { ApiRequest } from '../../app/contract/clouds.ts';
import { waitSchema } from '../../app/contract/launch.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { Finding } from '../../app/lint/finding.ts';
import { toStoredBytes, toStoredFile } from '../../app/run/stored-files.ts';
import type { Plan, Provider } from '../providers/provider.ts';
import { findProvider } from '../providers/registry.ts';
import type { Connection } from '../ssh/connection.ts';
import type { Home } from '../store/home.ts';
import { writePrivate } from '../store/json-file.ts';
import { Ledger, launchKeyPath, orderIn } from '../store/ledger.ts';
import type { Recording } from '../store/recording.ts';
import { beginRun } from './active-run.ts';
import type { ActiveRun } from './active-run.ts';
import { needsConsent, requireConsent, warningsOf } from './consent.ts';
import type { AskConsent } from './consent.ts';
import { destroyIfDue } from './destroy.ts';
import { recordHop } from './hops.ts';
import { passLint } from './lint-gate.ts';
import { addNote, announceWait } from './watch-context.ts';

export interface LaunchRequest {
  userData: UserData;
  options: LaunchOptions;
  /** Destroy the instance on any outcome. */
  removeAfter?: boolean;
  /** Nobody is there to agree, so a paid launch needs `yes`, whatever was agreed to before. */
  isUnattended?: boolean;
  /** Without it, terms that were not agreed to are thrown as `needs-consent`. */
  askConsent?: AskConsent;
  /** Told what will be sent, and what lint had to say about it, before anything is created. */
  onPrepared?: (encoded: Encoded, findings: Finding[]) => void;
  onConnection?: (connection: Connection) => void;
}

interface Launch extends LaunchRequest {
  home: Home;
  provider: Provider;
  plan: Plan;
  encoded: Encoded;
  warnings: string[];
  recording: Recording;
  stop: AbortSignal;
}

/** Refuses bad input at once, with nothing created. Everything after that happens in the returned run. */
export async function startLaunch(home: Home, request: LaunchRequest): Promise<ActiveRun> {
  const { userData, options } = request;
  const { provider, encoded } = await prepare(request);
  // What is wrong on any image is refused before the first request.
  if (provider.isPaid) await passLint(encoded.files, userData, { provider: provider.id }, options);
  if (provider.isPaid && request.isUnattended && !options.yes)
    throw needsConsent(
      `A launch on ${CARRIERS[provider.id].label} costs money, so without a terminal it needs --yes.`,
    );

  const plan = await provider.plan(home, options);
  const findings = await passLint(
    encoded.files,
    userData,
    { provider: provider.id, target: plan.image.family },
    options,
  );
  request.onPrepared?.(encoded, findings);
  const warnings = warningsOf(plan, encoded);
  await requireConsent(home, plan, warnings, options, request.askConsent);

  const fields = {
    name: basename(encoded.files[0]?.name ?? ''),
    provider: provider.id,
    image: plan.image.id,
    fault: options.fault ?? null,
    files: encoded.files.map(toStoredFile),
    payload: encoded.hasUserData ? toStoredBytes(encoded.payload) : null,
    allowEmpty: options.allowEmpty,
    checks: options.checks,
  };
  return beginRun(home, fields, (recording, stop) =>
    drive({ ...request, home, provider, plan, encoded, warnings, recording, stop }),
  );
}

/** Refuses what a launch would refuse of the input, and gives the request that it would send. */
export async function dryRun(
  home: Home,
  request: LaunchRequest,
): Promise<{ request: ApiRequest; warnings: string[] }> {
  const { provider, encoded } = await prepare(request);
  const findings = await passLint(
    encoded.files,
    request.userData,
    { provider: provider.id },
    request.options,
  );
  request.onPrepared?.(encoded, findings);
  return provider.describeCreate(home, request.options, encoded);
}

async function prepare({
  userData,
  options,
}: LaunchRequest): Promise<{ provider: Provider; encoded: Encoded }> {
  const provider = await findProvider(options.provider);
  provider.check(options);
  const encoded = await encode(userData, provider.id, {
    ...options,
    allowEmpty: options.allowEmpty || options.force,
  });
  requireSendable(encoded);
  return { provider, encoded };
}

async function drive(launch: Launch): Promise<void> {
  const { home, provider, plan, encoded, options, recording, stop } = launch;
  const { id, name } = recording.state;
  // The SSH library and the watcher are slow to load, so they do it while the provider and the guest are at work.
  const [, { generateKeyPair }] = await Promise.all([
    plan.prepare?.((message) => announceWait(recording, 'image', message), stop),
    import('../ssh/keys.ts'),
  ]);
  stop.throwIfAborted();
  if (launch.warnings.length > 0) addNote(recording, 'launch-warning', launch.warnings.join(' '));

  // The ledger hears of the instance before the provider does, so no crash can leave one unlisted.
  const ledger = new Ledger(home, {
    id,
    name,
    provider: provider.id,
    createdAt: new Date().toISOString(),
    host: null,
    hostKey: null,
    ...plan.intent(id),
    watch: waitSchema.parse(options),
    removeAfter: launch.removeAfter ?? false,
    ownerPid: process.pid,
  });
  await ledger.update();
  let isCreated = false;
  const createAndWatch = async (): Promise<void> => {
    const order = orderIn(ledger.entry);
    if (order) recording.append({ type: 'ordered', ...order });
    const { publicKey, privateKey } = generateKeyPair(`firstboot-${id}`);
    const onProgress = (message: string): void => announceWait(recording, 'create', message);
    onProgress(`On ${provider.id}.`);
    await writePrivate(launchKeyPath(home, id), privateKey);
    const onRequest = recordHop.bind(null, recording, 'request');
    await plan.create({ ledger, encoded, publicKey, signal: stop, onProgress, onRequest });
    isCreated = true;
    const { watchInstance } = await import('./watch-instance.ts');
    await watchInstance(ledger, await provider.open(ledger), recording, stop, launch.onConnection);
  };
  await destroyIfDue(ledger, recording, createAndWatch, () => !isCreated);
}
