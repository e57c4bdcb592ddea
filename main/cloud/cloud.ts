// What an adapter must supply. The ledger, look-ups, retries and sweeping are the same for all, and not its job.
import type { FirewallRule } from '../../app/cloud/firewall.ts';
import type { Mark } from '../../app/cloud/mark.ts';
import type { ApiRequest, CloudForm, Image, Placement, Region, Size } from '../../app/contract/clouds.ts';
import type { Carried } from '../../app/run/events.ts';
import type { GroupsApi } from './groups.ts';
import type { Pace } from './pace.ts';

/** It holds secrets, and so stays in main. */
export type Credentials = Record<string, string | undefined>;

export interface FoundAccount {
  name: string;
  origin: string;
  credentials: Credentials;
}

/** A launch with every choice made. */
export interface Order {
  mark: Mark;
  placement: Placement;
  region: string;
  size: Size;
  image: Image;
  user: string;
  publicKey: string;
  rules: FirewallRule[];
  /** The value for the user-data field. Null if only a startup script is sent. */
  wire: string | null;
  extraFields: Record<string, string>;
  startupScript: string | null;
}

export type CarriedBytes = Partial<Record<Carried, Uint8Array>>;

export interface Resource {
  /** A launch asks for at most one of each kind. A server's is `instance`, and a group has many. */
  kind: string;
  id: string;
  mark: Mark;
  region: string | null;
  /** Why it stays: removing it would take something of the user's with it. */
  keptBecause?: string;
}

/** Where one launch's resources are. */
export interface Place {
  mark: Mark;
  region: string | null;
}

export interface InstanceView {
  id: string;
  /** In the provider's own words. */
  state: string;
  publicAddress: string | null;
  privateAddress: string | null;
}

export interface Maker {
  /** `ask` creates one resource and gives its id. It is called once, after the ledger has been told. */
  make(kind: string, ask: () => Promise<string>): Promise<string>;
  /** The same for the server, with the very request that is about to be sent. */
  makeInstance(request: ApiRequest, send: () => Promise<string>): Promise<string>;
  signal: AbortSignal;
}

/** One account's API. */
export interface CloudApi {
  pace: Pace;
  /** `scope` tells accounts apart, whichever credentials lead to them. */
  identify(): Promise<{ scope: string; label: string }>;
  regions(): Promise<Region[]>;
  sizes(region: string): Promise<Size[]>;
  images(region: string): Promise<Image[]>;
  /** One that `images` does not list, such as the user's own. */
  findImage?(region: string, id: string): Promise<Image | null>;
  create(order: Order, maker: Maker): Promise<void>;
  /** What carries a mark, in the order in which it can be removed. It may give more than `place` has. */
  find(place: Place | null): Promise<Resource[]>;
  /** It need not wait until the resource is gone. One that is gone already is no error. */
  remove(resource: Resource): Promise<void>;
  inspect(place: Place): Promise<InstanceView | null>;
  /** By the instance's id alone, so that neither a list that lags nor a tag that was removed can hide it. */
  exists(place: Place, id: string): Promise<boolean>;
  readBack?(place: Place, id: string): Promise<CarriedBytes>;
  readConsole?(place: Place, id: string): Promise<Uint8Array>;
  groups?: GroupsApi;
  /** Stops the instance and makes an image of its disk, which carries no mark. Gives what `findImage` takes. */
  makeImage?(place: Place, id: string, name: string, signal: AbortSignal): Promise<string>;
}

export interface Cloud {
  form: CloudForm;
  /** From the environment and the files of the provider's own CLI. It makes no request. */
  findAccounts(): Promise<FoundAccount[]>;
  /** Throws for choices that this cloud cannot combine. */
  check?(placement: Placement): void;
  /** The create request, with stand-ins for the ids of its groundwork and for secrets. */
  describeCreate(order: Order, credentials: Credentials): ApiRequest;
  /** The same for the template of a group, where there are groups. */
  describeTemplate?(order: Order, credentials: Credentials): ApiRequest;
  /** Decodes a create request's body as the API would. */
  carriedBy(body: unknown): CarriedBytes;
  connect(credentials: Credentials): Promise<CloudApi>;
}
