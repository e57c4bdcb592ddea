import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import type { IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { findHome } from '../../store/home.ts';
import { Workbench } from '../../workbench/workbench.ts';
import { serveWorkbench } from './server.ts';

const folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
mkdirSync(join(folder, 'pages'));
writeFileSync(join(folder, 'pages/index.html'), 'the page');
writeFileSync(join(folder, 'secret.txt'), 'a secret');
const workbench = new Workbench(findHome(join(folder, 'data')));
const server = await serveWorkbench(workbench, join(folder, 'pages'), 0);
const { host, hostname, port, origin, pathname } = new URL(server.url);

afterAll(async () => {
  await server.close();
  await workbench.close();
  rmSync(folder, { recursive: true });
});

async function request(path: string, headers: Record<string, string>) {
  const [response] = (await once(get({ hostname, port, path, headers }), 'response')) as [IncomingMessage];
  return response.resume();
}

function upgrade(path: string, headers: Record<string, string>) {
  const socket = new WebSocket(`ws://${host}${path}`, { headers });
  return new Promise((resolve) => {
    socket
      .on('open', () => resolve(200))
      .on('unexpected-response', (_request, response) => resolve(response.statusCode));
  }).finally(() => socket.on('error', () => {}).terminate());
}

test.each<[string, string, Record<string, string>, number]>([
  ['the whole address', pathname, {}, 200],
  ['its own origin', pathname, { origin }, 200],
  ['no token', '/', {}, 401],
  ['a wrong token', pathname.replace(/.\/$/, '!/'), {}, 401],
  ['the start of the token', `${pathname.slice(0, 9)}/`, {}, 401],
  ['a foreign Host', pathname, { host: `rebound.example:${port}` }, 403],
  ['another name for loopback', pathname, { host: `localhost:${port}` }, 403],
  ['a foreign Origin', pathname, { origin: 'http://site.example' }, 403],
  ['the Origin of another port', pathname, { origin: 'http://127.0.0.1:1' }, 403],
  ['an opaque Origin', pathname, { origin: 'null' }, 403],
])('a request or a WebSocket with %s', async (_name, path, headers, status) => {
  expect((await request(path, headers)).statusCode).toBe(status);
  expect(await upgrade(path, headers)).toBe(status);
});

test('the page may run only its own scripts, and does not pass its address on', async () => {
  const { headers } = await request(pathname, {});
  expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';");
  expect(headers['referrer-policy']).toBe('no-referrer');
});

test.each(['../secret.txt', '..%2fsecret.txt', '%'])('%s is not served', async (name) => {
  expect((await request(pathname + name, {})).statusCode).toBe(404);
});

test('a message that is not the protocol does not end the server', async () => {
  const socket = new WebSocket(`ws://${host}${pathname}`);
  await once(socket, 'open');
  socket.send('not json');
  socket.close();
  await once(socket, 'close');
  expect((await request(pathname, {})).statusCode).toBe(200);
});

test('a port that is taken gets a clear error', async () => {
  await expect(serveWorkbench(workbench, folder, Number(port))).rejects.toMatchObject({
    code: 'port-unavailable',
  });
});
