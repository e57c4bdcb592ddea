// The one door to the network for every cloud, the SDKs' own requests included.
import type { Dispatcher, RequestInit, Response } from 'undici';
import { FirstbootError } from '../../app/errors.ts';
import { isLoopback } from './pace.ts';

const METADATA_HOST =
  /^(?:169\.254\.|\[fd00:ec2:|\[fd20:ce:|\[::ffff:a9fe:|metadata(?:\.google\.internal|\.goog)?\.?$)/;

let dispatcher: Dispatcher | undefined;

/** Why credentials may not be sent to, or fetched from, this address. */
export function objectionTo(address: string): string | null {
  if (!URL.canParse(address)) return `"${address}" is not a URL.`;
  const { hostname, protocol, origin } = new URL(address);
  if (METADATA_HOST.test(hostname)) return `${origin} is a metadata address, which Firstboot never contacts.`;
  return protocol === 'https:' || isLoopback(hostname) ? null : `${origin} does not use HTTPS.`;
}

export function requireSafe(address: string): string {
  const objection = objectionTo(address);
  if (objection) throw new FirstbootError('provider', 'unsafe-endpoint', objection);
  return address;
}

/** Honours HTTPS_PROXY and NO_PROXY. It follows no redirect, which could lead credentials elsewhere. */
export async function cloudFetch(address: string | URL, init: RequestInit): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  dispatcher ??= new EnvHttpProxyAgent();
  return fetch(requireSafe(String(address)), { ...init, dispatcher, redirect: 'manual' });
}

/** fetch hides the reason in `cause`. */
export function describeFailure(error: unknown): { message: string; wasNeverSent: boolean } {
  let root = error as NodeJS.ErrnoException;
  while (root.cause instanceof Error) root = root.cause;
  return {
    message: root.message || String(root.code),
    wasNeverSent: /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/.test(String(root.code)),
  };
}

/** The provider's own variable may name another endpoint, with or without its scheme and version. */
export function endpointOf(usual: string, override: string | undefined): string {
  if (!override) return usual;
  const url = new URL(requireSafe(override.includes('://') ? override : `https://${override}`));
  return url.origin + (url.pathname === '/' ? new URL(usual).pathname : url.pathname.replace(/\/$/, ''));
}
