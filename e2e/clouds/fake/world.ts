// What the five fakes have in common: their inventory, their clock and their paging.
import { randomBytes } from 'node:crypto';
import { BlockList } from 'node:net';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Guest, Hosts } from './hosts.ts';

export interface Call {
  method: string;
  path: string;
  query: Record<string, string>;
  /** "POST /v2/droplets", or the AWS action. */
  action: string;
  isWrite: boolean;
  /** JSON, or the fields of a form. */
  body: unknown;
  /** 0 until it is answered. */
  status: number;
  reply?: unknown;
}

export type RefusalKind = 'bad-credentials' | 'quota' | 'no-capacity' | 'rate-limited' | 'server-error';

export interface Quirks {
  /** User-data is accepted and never stored. */
  dropsUserData?: boolean;
  /** How many looks at a new instance show no address. 1 unless set. */
  addressAfterPolls?: number;
  vendorScriptFails?: boolean;
  /** As on a busy machine, the journal takes the vendor script's lines after the user's scripts have started. */
  journalLags?: boolean;
  /** No group can make a member, and this is the reason that it gives. */
  membersFail?: string;
}

export interface Thing {
  kind: string;
  id: string;
  /** It was there before Firstboot came. */
  isForeign: boolean;
}

export interface Dialect {
  env: Record<string, string>;
  /** The user's own, for a launch in the default region to name. The group lets SSH in from anywhere. */
  existing: { subnet?: string; securityGroup?: string; role?: string };
  classify?(call: Call, headers: Headers): Partial<Call>;
  answer(request: Request, call: Call): Response | Promise<Response>;
  refuse: (kind: RefusalKind, call: Call) => Response;
  replaceMember?(guest: Guest): void;
  adoptGroup?(name: string): void;
  close?(): void;
}

/** Thrown to answer with an error from anywhere in a handler. */
export class Refusal extends Error {
  readonly response: Response;

  constructor(response: Response) {
    super(`Refused with ${response.status}`);
    this.response = response;
  }
}

/** The names of what each account holds at the start. None is a mark, and they fill more than a page. */
export const FOREIGN_NAMES = ['firstboot-notours', 'firstboot-0123456789', 'firstboot-0123456789-kept-copy'];
export const FOREIGN_KEY = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`;
export const FOREIGN_ADDRESS = '127.0.2.1';
export const CREATED_AT = '2026-01-01T00:00:00Z';
export const PUBLIC_KEY = /^(?:ssh-(?:ed25519|rsa)|ecdsa-\S+) AAAA[\w+/=]+(?: .*)?\n?$/;
/** A template that each account has at the start, and a group of size 0 that uses it. */
export const FOREIGN_GROUP = 'firstboot-0123456789-kept-web';
export const FOREIGN_USER_DATA = '#cloud-config\nruncmd:\n  - echo theirs\n';
/** Small, so that every list has pages. A benchmark that counts calls gives it the real APIs' size. */
export const paging = { size: 2 };

export class Table<Row> {
  private readonly rows = new Map<string, Row & Thing>();
  private readonly kind: string;
  private readonly missing: (id: string) => never;

  constructor(kind: string, missing: (id: string) => never) {
    this.kind = kind;
    this.missing = missing;
  }

  add(id: string, row: Row, isForeign = false): Row & Thing {
    const thing = { ...row, kind: this.kind, id, isForeign };
    this.rows.set(id, thing);
    return thing;
  }

  get(id: string): Row & Thing {
    return this.rows.get(id) ?? this.missing(id);
  }

  has(id: string) {
    return this.rows.has(id);
  }

  all() {
    return [...this.rows.values()];
  }

  delete(id: string) {
    this.rows.delete(id);
  }
}

export class World {
  readonly origin: string;
  readonly hosts: Hosts;
  readonly quirks: () => Quirks;
  readonly secrets: string[] = [];
  private readonly tables: { all(): Thing[] }[] = [];
  private readonly chores: (() => void)[] = [];
  private pending: { looks: number; happen: () => void }[] = [];

  constructor(origin: string, hosts: Hosts, quirks: () => Quirks) {
    this.origin = origin;
    this.hosts = hosts;
    this.quirks = quirks;
  }

  plant(prefix = '') {
    const secret = prefix + hex(40);
    this.secrets.push(secret);
    return secret;
  }

  table<Row>(kind: string, missing: (id: string) => never) {
    const table = new Table<Row>(kind, missing);
    this.tables.push(table);
    return table;
  }

  resources(): Thing[] {
    return this.tables
      .flatMap((table) => table.all())
      .map(({ kind, id, isForeign }) => ({ kind, id, isForeign }));
  }

  /** Time is counted in looks, so that no test depends on the speed of the machine. */
  after(looks: number, happen: () => void) {
    this.pending.push({ looks, happen });
  }

  afterAddressPolls(happen: () => void) {
    this.after(this.quirks().addressAfterPolls ?? 1, happen);
  }

  /** For what a group does by itself, which happens at every second look. */
  regularly(chore: () => void) {
    let looks = 0;
    this.chores.push(() => {
      looks += 1;
      if (looks % 2 === 0) chore();
    });
  }

  look() {
    for (const event of this.pending) event.looks -= 1;
    const due = this.pending.filter(({ looks }) => looks < 0);
    this.pending = this.pending.filter(({ looks }) => looks >= 0);
    for (const { happen } of due) happen();
    for (const chore of this.chores) chore();
  }

  /** What the provider keeps of the user-data that it was sent. */
  stored<Value>(userData: Value): Value | undefined {
    return this.quirks().dropsUserData ? undefined : userData;
  }
}

export function hex(length: number) {
  return randomBytes(length).toString('hex').slice(0, length);
}

/** However many are asked for, so that a client that does not page misses something. */
export function pageOf<Item>(all: Item[], start: number) {
  const end = start + paging.size;
  return { items: all.slice(start, end), next: end < all.length ? end : null };
}

export function pageNumbered<Item>(all: Item[], number: number) {
  return pageOf(all, (number - 1) * paging.size);
}

/** For the APIs whose cursors are opaque. */
export function pageAt<Item>(all: Item[], cursor: string | undefined, invalid: () => never) {
  const start = cursor
    ? (/^from (\d+)\?$/.exec(Buffer.from(cursor, 'base64').toString()) ?? invalid())[1]
    : 0;
  const { items, next } = pageOf(all, Number(start));
  return { items, next: next === null ? undefined : btoa(`from ${next}?`) };
}

/** Node's own decoder skips what it does not understand, and the providers' do not. */
export function decodeBase64(text: string, invalid: () => never): Buffer {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : invalid();
}

export function inRange(address: string, range: string) {
  const [network = '', bits = '32'] = range.split('/');
  if (network.includes(':')) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits));
  return list.check(address);
}

/** `ports` is "22", "20-30" or "20:30". */
export function inPorts(port: number, ports: string) {
  const [first = 0, last = first] = ports.split(/[-:]/).map(Number);
  return first <= port && port <= last;
}

export function checked<Output>(schema: z.ZodType<Output>, input: unknown, invalid: (why: string) => never) {
  const { success, data, error } = schema.safeParse(input);
  return success ? data : invalid(z.prettifyError(error));
}

/** A router that leaves errors to its caller, and whose handlers find the parsed call in `env`. */
export function router(notFound: () => never) {
  return new Hono<{ Bindings: Call }>().notFound(notFound).onError((error) => {
    throw error;
  });
}

export function bearerOf(request: Request) {
  return /^Bearer (.+)$/.exec(request.headers.get('authorization') ?? '')?.[1] ?? '';
}
