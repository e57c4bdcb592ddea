import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { STATUS_CODES, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { RPCHandler } from '@orpc/server/ws';
import sirv from 'sirv';
import { WebSocketServer } from 'ws';
import { FirstbootError, messageOf } from '../../../app/errors.ts';
import { RPC_OPTIONS, router } from '../../workbench/router.ts';
import type { Workbench } from '../../workbench/workbench.ts';
import { pageHeaders } from '../page-headers.ts';
import { admit } from './gate.ts';

const LOOPBACK = '127.0.0.1';

export interface WebHost {
  url: string;
  close(): Promise<void>;
}

export async function serveWorkbench(workbench: Workbench, folder: string, port: number): Promise<WebHost> {
  const serveFile = sirv(folder, { etag: true });
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening').catch((error: unknown) => {
    throw new FirstbootError(
      'usage',
      'port-unavailable',
      `Cannot serve on port ${port}: ${messageOf(error)}`,
    );
  });
  const host = `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const token = randomBytes(24).toString('base64url');

  server.on('request', (request, response) => {
    const admission = admit(request, host, token);
    response.setHeaders(new Map(Object.entries(pageHeaders(`ws://${host}`))));
    if ('path' in admission) serveFile(Object.assign(request, { url: admission.path }), response);
    else response.writeHead(admission.status, { 'Content-Type': 'text/plain' }).end(admission.reason);
  });

  const sockets = new WebSocketServer({ noServer: true });
  const handler = new RPCHandler(router, RPC_OPTIONS);
  server.on('upgrade', (request, stream, head) => {
    const admission = admit(request, host, token);
    stream.on('error', () => stream.destroy());
    if ('status' in admission) {
      stream.end(`HTTP/1.1 ${admission.status} ${STATUS_CODES[admission.status]}\r\n\r\n`);
      return;
    }
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const closing = new AbortController();
      socket.on('close', () => closing.abort()).on('error', () => socket.terminate());
      void handler.upgrade(socket, { context: { workbench, closed: closing.signal } });
    });
  });

  return {
    url: `http://${host}/${token}/`,
    close: async () => {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
