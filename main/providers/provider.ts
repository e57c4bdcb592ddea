import type { Terms } from '../../app/cloud/terms.ts';
import type { ApiRequest } from '../../app/contract/clouds.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { CarrierId } from '../../app/delivery/carriers.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { TargetId } from '../../app/lint/targets.ts';
import type { CarriedBytes } from '../cloud/cloud.ts';
import type { Route } from '../ssh/route.ts';
import type { Home } from '../store/home.ts';
import type { Ledger, LedgerEntry } from '../store/ledger.ts';

export type OnProgress = (message: string) => void;

export interface CreateRequest {
  ledger: Ledger;
  encoded: Encoded;
  publicKey: string;
  signal: AbortSignal;
  onProgress: OnProgress;
  /** Told what the create request carries, decoded from the request itself. */
  onRequest: (carried: CarriedBytes) => Promise<void>;
}

/** Makes an image of a builder that has been cleaned, and a template from that where the provider has templates. */
export type Baker = (
  ledger: Ledger,
  onProgress: OnProgress,
  signal: AbortSignal,
) => Promise<{ image: string; template: string | null }>;

/** A launch with every choice made, and nothing created yet. */
export interface Plan {
  image: { id: string; family: TargetId | undefined; hasCloudInit: boolean | null };
  warnings: string[];
  /** Null if it costs nothing. */
  terms: Terms | null;
  /** Slow groundwork that creates nothing which needs destroying, such as building an image. */
  prepare?(onProgress: OnProgress, signal: AbortSignal): Promise<void>;
  /** All that is needed to find the instance again, so that a create which was cut off leaves nothing unknown. */
  intent(runId: string): Pick<LedgerEntry, 'scope' | 'user' | 'cloud'>;
  create(request: CreateRequest): Promise<void>;
  /** Throws if the name is taken. */
  prepareBake(name: string, encoded: Encoded): Promise<Baker>;
}

export interface InstanceStatus {
  /** In the provider's own words. It is shown, and never decides a verdict. */
  state: string;
  host: string | null;
}

/** What one ledger entry stands for. */
export interface Instance {
  pollMs: number;
  /** Null once it is gone. One that was asked for and is not listed yet is not gone. */
  inspect(): Promise<InstanceStatus | null>;
  /** After a crash: whether the create came far enough for there to be something to watch. */
  wasCreated(signal: AbortSignal): Promise<boolean>;
  /** All that the instance has printed so far, or the end of it. */
  readConsole?: (() => Promise<Uint8Array>) | undefined;
  readBack?: (() => Promise<CarriedBytes>) | undefined;
  /** Succeeds only when nothing of the run is left, which includes there having been nothing. Says what had to stay. */
  destroy(onProgress: OnProgress): Promise<string[]>;
}

export interface Provider {
  id: CarrierId;
  isPaid: boolean;
  /** Throws for options that do not apply here. It makes no request. */
  check(options: LaunchOptions): void;
  plan(home: Home, options: LaunchOptions): Promise<Plan>;
  /** The create request, with secrets masked. With region, size and image given, it makes no request. */
  describeCreate(
    home: Home,
    options: LaunchOptions,
    encoded: Encoded,
  ): Promise<{ request: ApiRequest; warnings: string[] }>;
  open(ledger: Ledger): Promise<Instance>;
  /** The way to sshd. It needs no account, so that a login works when the credentials have expired. */
  routeTo(entry: LedgerEntry & { host: string }): Promise<Route>;
}

/** Stands for the id of a run that has not begun. */
export const EXAMPLE_RUN_ID = '0000000000';
