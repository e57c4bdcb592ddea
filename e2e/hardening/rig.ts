import { once } from 'node:events';
import { readFileSync, readdirSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/websocket';
import type { ContractRouterClient } from '@orpc/contract';
import { WebSocket } from 'ws';
import type { contract } from '../../app/contract/api.ts';
import { bytesSerializer } from '../../app/contract/bytes-serializer.ts';
import { fromStoredBytes, toStoredBytes } from '../../app/run/stored-files.ts';
import type { Desk } from '../support/cli.ts';
import { startWebHost } from '../support/web-host.ts';

export type Api = ContractRouterClient<typeof contract>;

/** The calls that a window makes, over its socket. */
export async function connectWindow(url: string) {
  const websocket = new WebSocket(url.replace(/^http/, 'ws'));
  await once(websocket, 'open');
  const customJsonSerializers = [bytesSerializer(toStoredBytes, fromStoredBytes)];
  const api: Api = createORPCClient(new RPCLink({ websocket: websocket as never, customJsonSerializers }));
  return { api, websocket };
}

export async function inWindow<Result>(desk: Desk, act: (api: Api) => Promise<Result>) {
  const host = await startWebHost(desk);
  try {
    return await act((await connectWindow(host.url)).api);
  } finally {
    await host.stop();
  }
}

/** For the environment of a process that is to die in the middle of a write. */
export function killedAt(path: RegExp, count = 1) {
  const preload = new URL('kill-mid-write.mjs', import.meta.url);
  return { NODE_OPTIONS: `--import=${preload.href}`, KILL_PATH: path.source, KILL_COUNT: String(count) };
}

/** Every file below a folder, with its content. */
export function filesIn(folder: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.parentPath.endsWith('ballast'))
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(folder, path), readFileSync(path, 'latin1')]),
  );
}

/** As if a day had passed: locks are stale, and temporary files are nobody's. */
export function ageAll(folder: string) {
  const past = new Date(Date.now() - 86_400_000);
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(folder, name), past, past);
}
