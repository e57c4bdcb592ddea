import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { ProviderForm } from '../../app/contract/views.ts';
import type { CarrierId } from '../../app/delivery/carriers.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import type { Route } from '../ssh/route.ts';

export interface CreateRequest {
  /** The provider finds the instance again by this alone, so a create that was cut off leaves nothing unknown. */
  runId: string;
  options: LaunchOptions;
  encoded: Encoded;
  publicKey: string;
}

export interface Access {
  host: string;
  user: string;
}

export interface InstanceStatus {
  runId: string;
  /** In the provider's own words. It is shown, and never decides a verdict. */
  state: string;
}

export interface Provider {
  id: CarrierId;
  describe(): ProviderForm;
  /** Which account or engine the calls go to just now, without any secret. Null for the default one. */
  scope?(): string | null;
  /** The default image if `id` is undefined. An unknown id throws. */
  resolveImage(id: string | undefined): ProviderForm['images'][number];
  /** Slow groundwork that creates nothing which needs destroying, such as building an image. */
  prepare(options: LaunchOptions, onProgress: (message: string) => void, signal: AbortSignal): Promise<void>;
  create(request: CreateRequest): Promise<Access>;
  /** The way to sshd on a host that `create` returned. */
  routeTo(host: string): Route;
  /** Null once it is gone. */
  inspect(runId: string): Promise<InstanceStatus | null>;
  list(): Promise<InstanceStatus[]>;
  /** Succeeds only when nothing of the run is left, which includes there having been nothing. */
  destroy(runId: string): Promise<void>;
  /** All that the instance has printed so far. */
  readConsole?(runId: string): Promise<Uint8Array>;
}
