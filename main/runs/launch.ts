import { basename } from 'node:path';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { Finding } from '../../app/lint/finding.ts';
import { toStoredBytes, toStoredFile } from '../../app/run/stored-files.ts';
import type { Provider } from '../providers/provider.ts';
import { findProvider } from '../providers/registry.ts';
import type { Connection } from '../ssh/connection.ts';
import type { Home } from '../store/home.ts';
import { writePrivate } from '../store/json-file.ts';
import { launchKeyPath, writeLedgerEntry } from '../store/ledger.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import type { Recording } from '../store/recording.ts';
import { beginRun } from './active-run.ts';
import type { ActiveRun } from './active-run.ts';
import { destroyInstance } from './destroy.ts';
import { passLint } from './lint-gate.ts';
import { announceWait } from './watch-context.ts';

export interface LaunchRequest {
  userData: UserData;
  options: LaunchOptions;
  /** Destroy the instance on any outcome. */
  removeAfter?: boolean;
  /** Told what will be sent, and what lint had to say about it, before anything is created. */
  onPrepared?: (encoded: Encoded, findings: Finding[]) => void;
  onConnection?: (connection: Connection) => void;
}

interface Launch extends LaunchRequest {
  home: Home;
  provider: Provider;
  encoded: Encoded;
  recording: Recording;
  stop: AbortSignal;
}

/** Refuses bad input at once, with nothing created. Everything after that happens in the returned run. */
export async function startLaunch(home: Home, request: LaunchRequest): Promise<ActiveRun> {
  const { userData, options } = request;
  const provider = findProvider(options.provider);
  const image = provider.resolveImage(options.image);
  const encoded = await encode(userData, provider.id, {
    ...options,
    allowEmpty: options.allowEmpty || options.force,
  });
  requireSendable(encoded);
  const findings = await passLint(
    encoded.files,
    userData,
    { provider: provider.id, family: image.family },
    options,
  );
  request.onPrepared?.(encoded, findings);

  const fields = {
    name: basename(encoded.files[0]?.name ?? ''),
    provider: provider.id,
    image: image.id,
    fault: options.fault ?? null,
    files: encoded.files.map(toStoredFile),
    payload: toStoredBytes(encoded.payload),
    allowEmpty: options.allowEmpty,
    checks: options.checks,
  };
  return beginRun(home, fields, (recording, stop) =>
    drive({ ...request, home, provider, encoded, recording, stop }),
  );
}

async function drive(launch: Launch): Promise<void> {
  const { home, provider, options, recording, stop } = launch;
  const { id, name } = recording.state;
  // The SSH library and the watcher are slow to load, so they do it while the provider and the guest are at work.
  const [, { generateKeyPair }] = await Promise.all([
    provider.prepare(options, (message) => announceWait(recording, 'image', message), stop),
    import('../ssh/keys.ts'),
  ]);
  stop.throwIfAborted();

  // The ledger hears of the instance before the provider does, so no crash can leave one unlisted.
  const intent: LedgerEntry = {
    id,
    name,
    provider: provider.id,
    scope: provider.scope?.() ?? null,
    createdAt: new Date().toISOString(),
    host: null,
    user: null,
    hostKey: null,
  };
  await writeLedgerEntry(home, intent);
  let isCreated = false;
  try {
    const { publicKey, privateKey } = generateKeyPair(`firstboot-${id}`);
    announceWait(recording, 'create', `On ${provider.id}.`);
    await writePrivate(launchKeyPath(home, id), privateKey);
    const access = await provider.create({ runId: id, options, encoded: launch.encoded, publicKey });
    isCreated = true;
    const entry = { ...intent, ...access };
    await writeLedgerEntry(home, entry);
    recording.append({ type: 'created', host: access.host });

    const [{ launchedTarget }, { watchGuest }] = await Promise.all([
      import('./launched-target.ts'),
      import('./watch.ts'),
    ]);
    const guest = {
      target: await launchedTarget(home, entry),
      readState: async () => (await provider.inspect(id))?.state ?? null,
      readConsole: provider.readConsole?.bind(provider, id),
      onConnection: launch.onConnection,
    };
    await watchGuest(guest, recording, options, stop);
  } finally {
    if (launch.removeAfter || !isCreated) await destroyInstance(home, intent, recording);
  }
}
