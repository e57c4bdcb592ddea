import type { Duplex } from 'node:stream';
import { refused } from '../../app/errors.ts';
import { LoginError, classify, connect } from './connection.ts';
import type { SshTarget } from './connection.ts';
import { findIdentities } from './identities.ts';
import type { AskPassphrase } from './identities.ts';
import { knownHostsPolicy } from './known-hosts.ts';
import type { Route } from './route.ts';
import { expandHome, readSshConfig, settingsFor } from './user-config.ts';
import type { HostSettings, SshConfig } from './user-config.ts';

export interface TargetRequest {
  destination: string;
  port?: number | undefined;
  keyFile?: string | undefined;
  configFile?: string | undefined;
  askPassphrase: AskPassphrase;
  onPinned: (message: string) => void;
}

const MAX_JUMPS = 8;

/** How `ssh` would reach a destination, going by the user's own configuration, keys and known hosts. */
export async function userTarget(request: TargetRequest): Promise<SshTarget> {
  const config = await readSshConfig(request.configFile);
  return targetFor(settingsFor(config, request.destination, request.port), { ...request, config }, 0);
}

/** The way to a host through a jump host, which is reached as `ssh` would reach it. */
export async function jumpRoute(
  request: TargetRequest,
  to: Pick<HostSettings, 'host' | 'port' | 'user'>,
): Promise<Route> {
  const jump = await userTarget(request);
  return { kind: 'tunnel', open: (signal) => tunnel(jump, request.destination, to, signal) };
}

async function targetFor(
  settings: HostSettings,
  request: TargetRequest & { config: SshConfig },
  depth: number,
): Promise<SshTarget> {
  if (depth > MAX_JUMPS)
    throw refused('ssh-config', `The ProxyJump settings for ${request.destination} go round in a circle.`);
  const { host, port, user, jumps, proxyCommand } = settings;
  const keyFile = request.keyFile && expandHome(request.keyFile);
  const common = {
    user,
    methods: await findIdentities(settings, keyFile, request.askPassphrase),
    hostKeys: await knownHostsPolicy({ ...settings.knownHosts, onPinned: request.onPinned }),
  };
  const isRemote = !/^(?:localhost|127(?:\.\d+){3}|::1)$/.test(host);

  const lastJump = jumps.at(-1);
  if (!lastJump)
    return {
      ...common,
      isRemote,
      route: proxyCommand ? shellRoute(proxyCommand) : { kind: 'tcp', host, port },
    };
  const jumpSettings = settingsFor(request.config, lastJump.trim());
  const jump = await targetFor(
    jumps.length > 1 ? { ...jumpSettings, jumps: jumps.slice(0, -1) } : jumpSettings,
    request,
    depth + 1,
  );
  return {
    ...common,
    isRemote: isRemote || jump.isRemote,
    route: { kind: 'tunnel', open: (signal) => tunnel(jump, lastJump, settings, signal) },
  };
}

function shellRoute(command: string): Route {
  return process.platform === 'win32'
    ? { kind: 'command', program: 'cmd.exe', args: ['/d', '/s', '/c', command] }
    : { kind: 'command', program: '/bin/sh', args: ['-c', `exec ${command}`] };
}

async function tunnel(
  jump: SshTarget,
  jumpName: string,
  { host, port, user }: Pick<HostSettings, 'host' | 'port' | 'user'>,
  signal: AbortSignal,
): Promise<Duplex> {
  // The tunnel may outlive the attempt that opened it, so the signal only covers the opening.
  const opening = new AbortController();
  const abort = (): void => opening.abort(signal.reason);
  signal.addEventListener('abort', abort);
  try {
    const connection = await connect(jump, opening.signal).catch((error: unknown) => {
      throw error instanceof LoginError
        ? new LoginError(error.reason, `Jump host ${jumpName}: ${error.message}`)
        : error;
    });
    return await new Promise((resolve, reject) => {
      connection.client.forwardOut('127.0.0.1', 0, host, port, (error, channel) => {
        if (!error) return resolve(channel.on('close', () => connection.close()));
        connection.close();
        reject(classify(error, user));
      });
    });
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
