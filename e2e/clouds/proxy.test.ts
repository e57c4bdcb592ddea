// A file of its own, because the proxy settings are read once in a process.
import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import tls from 'node:tls';
import { execa } from 'execa';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { FAKE_IDS } from './fakes.ts';
import { connectFirst, rig, setEnv } from './rig.ts';
import { skipUnless } from './skip.ts';

const LACKS_OPENSSL = which.sync('openssl', { nothrow: true }) === null;
const CERTIFICATE =
  '-x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost -addext subjectAltName=DNS:localhost';

const pem = LACKS_OPENSSL ? '' : (await execa('openssl', ['req', ...CERTIFICATE.split(' ')])).stdout;
const tunnels: (string | undefined)[] = [];
const sockets: Socket[] = [];

// The fakes speak no TLS and the proxy does, so an HTTPS request that goes round it fails.
const proxy = createServer().on('connect', ({ url }, socket: Socket) => {
  tunnels.push(url);
  socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
  const outer = new tls.TLSSocket(socket, { isServer: true, key: pem, cert: pem });
  const inner = connect(Number(url?.split(':')[1]), '127.0.0.1');
  for (const end of [outer, inner]) sockets.push(end.on('error', () => {}));
  outer.pipe(inner).pipe(outer);
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');

afterAll(() => {
  for (const socket of sockets) socket.destroy();
  proxy.close();
});

function overTls(text: string) {
  return text.replace('http://127.0.0.1', 'https://localhost');
}

test.for(FAKE_IDS)('%s is reached through HTTPS_PROXY', async (id, context) => {
  skipUnless(pem, 'It needs openssl to make a certificate.', context);
  const { fake, cloud, credentials, write } = await rig(id);
  const { createSecureContext } = tls;
  const trust = vi
    .spyOn(tls, 'createSecureContext')
    .mockImplementation((options) => createSecureContext({ ...options, ca: pem }));
  onTestFinished(() => trust.mockRestore());
  setEnv(Object.fromEntries(Object.entries(fake.env).map(([name, value]) => [name, overTls(value)])));
  setEnv({ HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  // Google's library fetches the token by its own means.
  const { file } = credentials;
  if (file)
    setEnv({
      GOOGLE_APPLICATION_CREDENTIALS: write('credentials.json', overTls(readFileSync(file, 'utf8'))),
    });
  tunnels.length = 0;

  const { api } = await connectFirst(cloud);
  expect((await api.regions()).map((region) => region.id)).toContain(cloud.form.defaultRegion);
  expect(tunnels).toContainEqual(expect.stringMatching(/^localhost:\d+$/));
});
