import type { Headers } from 'undici';
import { z } from 'zod';
import type { ApiRequest } from '../../app/contract/clouds.ts';
import { FirstbootError } from '../../app/errors.ts';
import { CloudError, guessFault, nullIfGone, withoutSecrets } from './errors.ts';
import type { CloudFault } from './errors.ts';
import { cloudFetch, describeFailure } from './network.ts';
import { limiterFor, paceFor } from './pace.ts';
import type { Limiter, Pace, Rate } from './pace.ts';
import { retrying } from './retry.ts';

export type Query = Record<string, string | number | boolean | undefined>;

export type RestRequest = Pick<ApiRequest, 'method' | 'url'> & { body?: object };

export interface Complaint {
  message: string;
  fault?: CloudFault | undefined;
  advice?: string | undefined;
}

interface Dialect {
  label: string;
  endpoint: string;
  rate(method: string): Rate;
  headers(): Record<string, string> | Promise<Record<string, string>>;
  /** Reads the body of an error, if it is in the provider's own form. */
  complaint: z.ZodType<Complaint>;
}

interface Reply {
  headers: Headers;
  body: unknown;
}

export const MASKED_BEARER = { Authorization: 'Bearer ***' };

const MAX_PAGES = 200;

/** A JSON API. */
export class Rest {
  readonly pace: Pace;
  readonly endpoint: string;
  private readonly dialect: Dialect;
  private readonly awaitTurn: Limiter;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    this.endpoint = dialect.endpoint;
    this.pace = paceFor(dialect.endpoint);
    this.awaitTurn = limiterFor(dialect.endpoint);
  }

  async get<Output>(path: string, schema: z.ZodType<Output>, query: Query = {}): Promise<Output> {
    return this.read(await this.send('GET', this.url(path, query)), schema);
  }

  /** Null if there is no such thing. */
  find<Output>(path: string, schema: z.ZodType<Output>, query: Query = {}): Promise<Output | null> {
    return this.get(path, schema, query).catch(nullIfGone);
  }

  async has(path: string): Promise<boolean> {
    return (await this.find(path, z.object({}))) !== null;
  }

  /** Every page. The schema gives a page's items, and the query for the next one if there is one. */
  async list<Item>(
    path: string,
    page: z.ZodType<{ items: Item[]; next: Query | null }>,
    query: Query = {},
    method: 'GET' | 'POST' = 'GET',
  ): Promise<Item[]> {
    const all: Item[] = [];
    let next: Query | null = {};
    for (let count = 0; next; count += 1) {
      if (count === MAX_PAGES) throw new CloudError('cloud-unanswered', `The list at ${path} does not end.`);
      const url = this.url(path, { ...query, ...next });
      // Whatever its method, a list only reads, and so can be asked for again.
      const answer = await retrying(this.pace, false, () => this.sendOnce(method, url, undefined));
      const reply: { items: Item[]; next: Query | null } = this.read(answer, page);
      all.push(...reply.items);
      next = reply.next;
    }
    return all;
  }

  post<Output>(path: string, body: object, schema: z.ZodType<Output>): Promise<Output> {
    return this.perform({ method: 'POST', url: this.url(path), body }, schema).then(({ value }) => value);
  }

  async perform<Output>(
    { method, url, body }: RestRequest,
    schema: z.ZodType<Output>,
  ): Promise<{ value: Output; location: string | null }> {
    const reply = await this.send(method, url, body);
    return { value: this.read(reply, schema), location: reply.headers.get('location') };
  }

  /** What is gone already counts as deleted. */
  async delete(path: string): Promise<void> {
    await this.send('DELETE', this.url(path)).catch(nullIfGone);
  }

  url(path: string, query: Query = {}): string {
    const given = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, `${value}`]],
    );
    return `${this.endpoint}${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
  }

  private read<Output>({ body }: Reply, schema: z.ZodType<Output>): Output {
    const parsed = schema.safeParse(body);
    if (parsed.success) return parsed.data;
    const problem = z.prettifyError(parsed.error);
    throw new CloudError(
      'cloud-unanswered',
      `${this.dialect.label} answered in an unexpected form:\n${problem}`,
    );
  }

  private send(method: string, url: string, body?: object): Promise<Reply> {
    return retrying(this.pace, method === 'POST', () => this.sendOnce(method, url, body));
  }

  private async sendOnce(method: string, url: string, body: object | undefined): Promise<Reply> {
    const { label, complaint } = this.dialect;
    await this.awaitTurn(this.dialect.rate(method));
    const own = await this.dialect.headers();
    const secrets = [own['Authorization']?.replace(/^\w+ /, '')];
    const what = `${method} ${new URL(url).pathname}`;
    try {
      const response = await cloudFetch(url, {
        method,
        headers: { ...own, 'User-Agent': 'firstboot', ...(body && { 'Content-Type': 'application/json' }) },
        ...(body && { body: JSON.stringify(body) }),
        signal: AbortSignal.timeout(this.pace.requestMs),
      });
      const { status, headers, ok } = response;
      const parsed: unknown = await response.json().catch(() => null);
      if (ok) return { headers, body: parsed };
      const { message, fault, advice } = complaint.safeParse(parsed).data ?? { message: response.statusText };
      const said = withoutSecrets(`${label} answered ${what} with ${status}: ${message}`, secrets);
      throw new CloudError(fault ?? guessFault(status, message), said, {
        isRefusal: method === 'POST' && status < 500 && status !== 408,
        isMissing: status === 404,
        pauseMs: askedPause(headers),
        advice,
      });
    } catch (failure) {
      if (failure instanceof FirstbootError) throw failure;
      const { message, wasNeverSent } = describeFailure(failure);
      const said = withoutSecrets(`${label} did not answer ${what}: ${message}`, secrets);
      throw new CloudError('cloud-unanswered', said, { isRefusal: method === 'POST' && wasNeverSent });
    }
  }
}

/** All of them send `retry-after` in seconds. For its hourly limit, DigitalOcean sends only the time of the reset. */
function askedPause(headers: Headers): number | null {
  const seconds = Number(headers.get('retry-after'));
  if (seconds > 0) return seconds * 1000;
  const reset = headers.get('ratelimit-remaining') === '0' ? Number(headers.get('ratelimit-reset')) : 0;
  return reset > 0 ? Math.max(1000, reset * 1000 - Date.now()) : null;
}
