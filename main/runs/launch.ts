import { basename } from 'node:path';
import type { ApiRequest } from '../../app/contract/clouds.ts';
import { BAKING_PROVIDERS, GROUP_CLOUDS } from '../../app/contract/launch-terms.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { Finding } from '../../app/lint/finding.ts';
import { cannotCombine } from '../cloud/errors.ts';
import { beginFleet } from '../fleets/several.ts';
import type { Starter } from '../fleets/several.ts';
import { Turns } from '../fleets/turns.ts';
import type { Provider } from '../providers/provider.ts';
import { findProvider } from '../providers/registry.ts';
import type { Home } from '../store/home.ts';
import { beginRun, watchFields } from './active-run.ts';
import type { ActiveRun, StartFields } from './active-run.ts';
import { needsConsent, requireConsent, warningsOf } from './consent.ts';
import type { AskConsent } from './consent.ts';
import { createAndWatch } from './create.ts';
import type { Launch } from './create.ts';
import { passLint } from './lint-gate.ts';
import { sourcesOf } from './run-files.ts';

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
}

// A provider's API, or Podman on this machine, is asked for only this many instances at a time.
const CREATES_AT_ONCE = 4;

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
  const baker = options.bake === undefined ? undefined : await plan.prepareBake(options.bake, encoded);
  await requireConsent(home, plan, warnings, options, request.askConsent);

  const fields = {
    name: basename(encoded.files[0]?.name ?? ''),
    provider: provider.id,
    ...watchFields(options),
    ...sourcesOf(encoded),
    image: plan.image.id,
    fault: options.fault ?? null,
  };
  const removeAfter = Boolean(request.removeAfter || baker);
  const launch = { home, provider, plan, options, encoded, warnings, removeAfter, baker };
  if (options.count !== undefined && !options.asGroup) return launchSeveral(launch, fields, options.count);
  return beginRun(home, { ...fields, ...(options.asGroup && { kind: 'group' }) }, (drive) =>
    createAndWatch(launch, drive),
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
  checkShape(options);
  const encoded = await encode(userData, provider.id, {
    ...options,
    allowEmpty: options.allowEmpty || options.force,
  });
  requireSendable(encoded);
  return { provider, encoded };
}

function checkShape({ provider, count, asGroup, bake }: LaunchOptions): void {
  const isAmong = (ids: readonly string[]): boolean => ids.includes(provider);
  if (asGroup && !isAmong(GROUP_CLOUDS))
    throw cannotCombine(
      `Managed groups are made on ${GROUP_CLOUDS.join(' and ')}. Elsewhere, launch with --count.`,
    );
  if (bake && !isAmong(BAKING_PROVIDERS))
    throw cannotCombine(`Images are baked on ${BAKING_PROVIDERS.join(' and ')}.`);
  if (bake && (asGroup || count !== undefined)) throw cannotCombine('An image is baked from one instance.');
}

function launchSeveral(launch: Launch, fields: StartFields, size: number): Promise<ActiveRun> {
  const creating = new Turns(CREATES_AT_ONCE);
  const start: Starter = (fleet) => {
    const member = { ...launch, among: { size, creating, steps: fleet.turns } };
    return beginRun(launch.home, { ...fields, fleet: fleet.id }, (drive) => createAndWatch(member, drive));
  };
  const starters = Array.from({ length: size }, () => start);
  return beginFleet(
    launch.home,
    { ...fields, name: `${fields.name} × ${size}` },
    launch.options.parallel,
    starters,
    (index) => `#${index + 1}`,
  );
}
