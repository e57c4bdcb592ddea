import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export type Admission = { path: string } | { status: 401 | 403; reason: string };

/** Loopback is open to every local user and, through the browser, to every site. So each request is checked. */
export function admit({ headers, url = '' }: IncomingMessage, host: string, token: string): Admission {
  // A site that points its own name at 127.0.0.1 still sends that name.
  if (headers.host !== host) return { status: 403, reason: `The address must be ${host}.` };
  if (headers.origin !== undefined && headers.origin !== `http://${host}`)
    return { status: 403, reason: 'Other sites may not use the workbench.' };

  // In the path and not in a cookie, which a browser would also send to every other port of this address.
  const prefix = Buffer.from(`/${token}/`);
  const given = Buffer.from(url).subarray(0, prefix.length);
  if (given.length !== prefix.length || !timingSafeEqual(given, prefix))
    return { status: 401, reason: 'Open the whole address that "firstboot ui" printed.' };
  return { path: url.slice(prefix.length - 1) };
}
