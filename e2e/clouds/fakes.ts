// Cloud APIs on loopback. They share no code with the adapters, so a wrong encoding cannot cancel itself out.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { aws } from './fake/aws.ts';
import { digitalocean } from './fake/digitalocean.ts';
import { google } from './fake/google.ts';
import { Hosts } from './fake/hosts.ts';
import type { Guest } from './fake/hosts.ts';
import { ionos } from './fake/ionos.ts';
import { vultr } from './fake/vultr.ts';
import { Refusal, World } from './fake/world.ts';
import type { Call, Dialect, Quirks, Thing } from './fake/world.ts';

export type { Call, RefusalKind } from './fake/world.ts';

const DIALECTS = { aws, digitalocean, vultr, ionos, google };
export type FakeId = keyof typeof DIALECTS;
export const FAKE_IDS = Object.keys(DIALECTS) as FakeId[];

export interface FakeCloud extends Pick<Dialect, 'env' | 'existing' | 'refuse'> {
  secrets: string[];
  sshPort: number;
  calls: Call[];
  /** All that exists, including what is still being deleted. */
  resources(): Thing[];
  /** The live instances that were made through the API. */
  guests(): Guest[];
  /** The cloud removes that guest of `guests()`, and its group makes another at once, which comes last there. */
  replaceMember(index: number): void;
  /** Takes the marks off a group of Firstboot's and all else of its launch, which then count as foreign. */
  adoptGroup(name: string): void;
  /** It may answer instead, hang, or act after `proceed`. `Response.error()` cuts the connection. */
  intercept: ((call: Call, proceed: () => Promise<Response>) => Promise<Response>) | null;
  quirks: Quirks;
  /** Removes its containers, and throws if the fake itself went wrong. */
  close(): Promise<void>;
}

/** Without `boots`, an instance gets an address at which nothing listens. */
export async function startFake(id: FakeId, { boots = true } = {}): Promise<FakeCloud> {
  const faults: unknown[] = [];
  const server = createServer((incoming, outgoing) => {
    serve(incoming, outgoing).catch((error) => {
      // A client that is killed while it sends is no fault of the fake's.
      if (incoming.complete) faults.push(error);
      outgoing.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hosts = await Hosts.open(boots, faults);
  const world = new World(
    `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hosts,
    () => fake.quirks,
  );
  const dialect: Dialect = DIALECTS[id](world);
  const fake: FakeCloud = {
    env: dialect.env,
    existing: dialect.existing,
    refuse: dialect.refuse,
    secrets: world.secrets,
    sshPort: hosts.sshPort,
    calls: [],
    resources: () => world.resources(),
    guests: () => hosts.guests(),
    replaceMember: (index) => {
      const guest = hosts.guests()[index];
      if (!guest || !dialect.replaceMember) throw new Error(`The fake of ${id} has no member ${index}.`);
      dialect.replaceMember(guest);
    },
    adoptGroup: (name) => {
      if (!dialect.adoptGroup) throw new Error(`The fake of ${id} has no groups.`);
      dialect.adoptGroup(name);
    },
    intercept: null,
    quirks: {},
    close: async () => {
      server.close().closeAllConnections();
      dialect.close?.();
      await hosts.close();
      if (faults.length > 0)
        throw new AggregateError(faults, `The fake of ${id} failed: ${String(faults[0])}`);
    },
  };

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method = 'GET', url = '/' } = incoming;
    const raw = await text(incoming);
    const headers = new Headers(incoming.headers as Record<string, string>);
    const request = new Request(world.origin + url, { method, headers, body: raw || null });
    const { pathname: path, searchParams } = new URL(request.url);
    const call: Call = {
      method,
      path,
      query: Object.fromEntries(searchParams),
      action: `${method} ${path}`,
      isWrite: method !== 'GET',
      body: parse(raw, headers),
      status: 0,
    };
    Object.assign(call, dialect.classify?.(call, headers));
    fake.calls.push(call);
    const proceed = async () => {
      try {
        return await dialect.answer(request, call);
      } catch (error) {
        if (error instanceof Refusal) return error.response;
        throw error;
      }
    };
    const response = await (fake.intercept ? fake.intercept(call, proceed) : proceed());
    if (response.type === 'error') return void outgoing.destroy();
    const reply = await response.text();
    Object.assign(call, { status: response.status, reply: parse(reply, response.headers) });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(reply);
  }

  return fake;
}

function parse(raw: string, headers: Headers): unknown {
  const type = headers.get('content-type') ?? '';
  if (raw === '') return undefined;
  if (type.includes('x-www-form-urlencoded')) return Object.fromEntries(new URLSearchParams(raw));
  return type.includes('json') ? JSON.parse(raw) : raw;
}
