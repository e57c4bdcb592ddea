import type { Duplex } from 'node:stream';
import ssh2 from 'ssh2';
import type { AnyAuthMethod, Client, ClientChannel, ServerHostKeyAlgorithm } from 'ssh2';
import type { LoginFailure } from '../../app/run/events.ts';
import { keyFingerprint } from './keys.ts';
import { openRoute } from './route.ts';
import type { Route } from './route.ts';

export interface HostKeyPolicy {
  /** Why this key must not be trusted, or null. It is asked before anything is sent that proves who we are. */
  objection(key: Buffer): string | null;
  /** Called once a login has worked. A key that sshd offers before then may yet be replaced by cloud-init. */
  pin(key: Buffer): Promise<void>;
  /** The kinds of key that are already known, so that the host is asked for one of those. */
  algorithms?(): ServerHostKeyAlgorithm[] | undefined;
}

export interface SshTarget {
  user: string;
  route: Route;
  methods: AnyAuthMethod[];
  hostKeys: HostKeyPolicy;
  /** A firewall on the way may count connections. */
  isRemote: boolean;
  /** It is an instance in the ledger. */
  isOurs?: boolean;
}

export interface Connection {
  client: Client;
  hostKey: string;
  /** Aborted when the link is gone, for whatever reason. */
  closed: AbortSignal;
  exec(command: string): Promise<ClientChannel>;
  /** A second hold on the same link, which stays up until every hold is closed. */
  share(until: AbortSignal): Connection;
  close(): void;
}

interface Link {
  client: Client;
  stream: Duplex;
  hostKey: string;
  holders: Set<() => void>;
}

export class LoginError extends Error {
  readonly reason: LoginFailure['reason'];

  constructor(reason: LoginFailure['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

export class ConnectionLost extends Error {
  constructor() {
    super('The SSH connection was lost.');
  }
}

const BANNER_LENGTH = 200;
const HANDSHAKE_TIMEOUT_MS = 15_000;
// ssh2 sends none by default, and a link that died silently would then look like a quiet guest for ever.
const KEEPALIVE = { keepaliveInterval: 3000, keepaliveCountMax: 4 };

/** The connection also closes when `signal` aborts. */
export async function connect(target: SshTarget, signal: AbortSignal): Promise<Connection> {
  signal.throwIfAborted();
  const stream = await openRoute(target.route, signal);
  const link: Link = { client: new ssh2.Client(), stream, hostKey: '', holders: new Set() };
  const connection = hold(link, signal);
  try {
    const hostKey = await logIn(link.client, stream, target);
    const closeAll = (): void => link.holders.forEach((close) => close());
    link.client.on('error', closeAll).on('close', closeAll);
    link.hostKey = keyFingerprint(hostKey);
    await target.hostKeys.pin(hostKey);
    return connection;
  } catch (error) {
    connection.close();
    signal.throwIfAborted();
    throw error;
  }
}

function hold(link: Link, signal: AbortSignal): Connection {
  const { client, stream, holders } = link;
  const closing = new AbortController();
  const close = (): void => {
    if (!holders.delete(close)) return;
    signal.removeEventListener('abort', close);
    closing.abort(new ConnectionLost());
    if (holders.size > 0) return;
    client.end();
    stream.destroy();
  };
  holders.add(close);
  signal.addEventListener('abort', close);
  return {
    client,
    get hostKey() {
      return link.hostKey;
    },
    closed: closing.signal,
    exec: (command) => exec(client, command),
    share: (until) => hold(link, until),
    close,
  };
}

function logIn(client: Client, stream: Duplex, { user, methods, hostKeys }: SshTarget): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let hostKey: Buffer;
    // pam_nologin explains itself here while the guest is booting or going down.
    let banner = '';
    const serverHostKey = hostKeys.algorithms?.();
    client
      .on('banner', (text) => (banner = text.trim().slice(0, BANNER_LENGTH)))
      .on('ready', () => resolve(hostKey))
      .on('error', (error) => {
        // An agent that does not answer is only one of the ways to log in; ssh2 goes on to the next.
        if (error.level !== 'agent') reject(classify(error, user, banner));
      })
      .on('close', () => reject(new LoginError('closed', 'The connection closed before the login.')))
      .connect({
        sock: stream,
        username: user,
        authHandler: [...methods],
        readyTimeout: HANDSHAKE_TIMEOUT_MS,
        ...KEEPALIVE,
        ...(serverHostKey && { algorithms: { serverHostKey } }),
        hostVerifier: (key: Buffer) => {
          hostKey = key;
          const objection = hostKeys.objection(key);
          if (objection) reject(new LoginError('host-key', objection));
          return objection === null;
        },
      });
  });
}

export function classify(
  error: Error & { level?: string; code?: string },
  user: string,
  banner = '',
): LoginError {
  if (error.level === 'client-authentication')
    return new LoginError('denied', `sshd did not accept the key for "${user}". ${banner}`.trim());
  const text = `${error.code ?? ''} ${error.message}`;
  if (/ECONNREFUSED|connection refused/i.test(text))
    return new LoginError('refused', 'The connection was refused.');
  if (/ENOTFOUND|EAI_AGAIN/.test(text)) return new LoginError('unresolved', error.message);
  if (error.level === 'client-timeout' || /ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|timed out/.test(text)) {
    return new LoginError('filtered', 'Nothing answered.');
  }
  return new LoginError('closed', error.message);
}

function exec(client: Client, command: string): Promise<ClientChannel> {
  return new Promise<ClientChannel>((resolve, reject) => {
    client.exec(command, (error, channel) => (error ? reject(error) : resolve(channel)));
  }).catch(() => Promise.reject(new ConnectionLost()));
}
