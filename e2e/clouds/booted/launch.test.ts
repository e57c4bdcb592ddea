import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { gate } from '../../support/machine.ts';
import { codesOf, namesIn, recordedEvents, recordedLog } from '../../support/running-cli.ts';
import { everythingStored, makesInstance, ours, withDecoded } from '../desk.ts';
import { FAKE_IDS } from '../fakes.ts';
import { HELLO, onCloud } from './on-cloud.ts';

const sha256 = (bytes: string | Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const statesOf = (events: ReturnType<typeof recordedEvents>) =>
  events.flatMap((event) => (event.type === 'provider-state' ? event.state : []));

test.concurrent.for(FAKE_IDS)(
  '%s: ready with a whole chain of custody, nothing left, and no secret anywhere',
  async (id, context) => {
    const { desk, fake, launch } = await onCloud(context, id);
    const before = fake.resources();
    const { json, exitCode, stderr } = await launch(
      'user-data',
      '--rm',
      '--verbose',
      '--ssh-from=127.0.0.1',
      '--check=true',
    );

    expect(json, stderr).toMatchObject({
      verdict: 'ready',
      destroyed: true,
      delivery: { status: 'verified', lostAt: null },
    });
    expect(exitCode).toBe(0);
    const hops = ['editor', 'request', ...(id === 'digitalocean' ? [] : ['provider']), 'guest'];
    const whole = { status: 'verified', bytes: Buffer.byteLength(HELLO), sha256: sha256(HELLO) };
    expect(json.delivery.chain).toEqual(hops.map((hop) => ({ hop, ...whole })));
    expect(fake.resources()).toEqual(before);
    expect([...namesIn(desk, 'ledger'), ...namesIn(desk, 'keys')]).toEqual([]);
    expect(recordedLog(recordedEvents(desk), 'console').includes('Cloud-init v.')).toBe(
      id === 'aws' || id === 'google',
    );

    // The fakes repeat a wrong token in their errors, as real APIs have.
    fake.intercept = async (call, proceed) =>
      makesInstance(call) ? fake.refuse('bad-credentials', call) : proceed();
    const refused = await launch('user-data');
    expect(refused.json.error.code).toBe('bad-credentials');
    const seen = withDecoded(JSON.stringify([json, stderr, refused])) + everythingStored(desk);
    expect(seen).toContain('héllo');
    expect(fake.secrets.length).toBeGreaterThan(0);
    expect(fake.secrets.filter((secret) => seen.includes(secret))).toEqual([]);
  },
);

test.concurrent('Vultr says active, with no address, while the script runs: only the guest ends the wait', async (context) => {
  const { desk, fake, startLaunch, inGuest } = await onCloud(context, 'vultr');
  fake.quirks.addressAfterPolls = 6;
  desk.write(
    'slow.sh',
    `#!/bin/sh\necho waiting\n${gate('vultr')}\ntouch /var/tmp/done\ncp /nowhere /var/tmp\ntrue\n`,
  );
  const cli = startLaunch('slow.sh');
  await cli.says('│ waiting');

  const early = recordedEvents(desk);
  expect(JSON.stringify(fake.calls.map(({ reply }) => reply))).toContain('"main_ip":"0.0.0.0"');
  expect(early).toContainEqual(expect.objectContaining({ type: 'waiting', name: 'address' }));
  expect(early.find(({ type }) => type === 'created')).toMatchObject({ host: fake.guests()[0]?.address });
  expect(statesOf(early).at(-1)).toBe('active, installingbooting');
  expect(early.map(({ type }) => type)).not.toContain('verdict');

  await inGuest('touch /var/tmp/gate-vultr');
  const { json, stderr } = await cli.result();
  expect(json).toMatchObject({ verdict: 'degraded', providerState: 'active, installingbooting' });
  expect(json.causes).toMatchObject([{ code: 'command-failed', line: 5 }]);
  await inGuest('test -e /var/tmp/done');
  expect(stderr).toMatch(/still running and billing, at about \$0\.0\d+ an hour/);
  expect(stderr).toContain('only if the Firstboot window is open');
});

test.concurrent.for([false, true])(
  "a vendor script's output and failure are not laid at the user's door (the journal lags: %s)",
  async (journalLags, context) => {
    const { desk, fake, launch } = await onCloud(context, 'vultr');
    Object.assign(fake.quirks, { vendorScriptFails: true, journalLags });
    const { json } = await launch('user-data');

    expect(json.causes).toMatchObject([{ code: 'vendor-script-failed', file: null, line: null }]);
    const events = recordedEvents(desk);
    const lines = String(recordedLog(events, 'output')).split('\n');
    const range = events.find((event) => event.type === 'vendor-output');
    const vendors = lines.slice((range?.firstLine ?? 0) - 1, range?.lastLine);
    expect(vendors.slice(0, 2)).toEqual(['vultr: the vendor script ran', 'vultr: the vendor script failed']);
    expect(vendors).not.toContain('héllo ✓');
    expect(lines).toContain('héllo ✓');
    expect(codesOf(json.notes)).toContain('vendor-output');
  },
);

test.concurrent('an IONOS Cube whose API drops the user-data is not delivered, at the provider', async (context) => {
  const { fake, launch } = await onCloud(context, 'ionos');
  fake.quirks.dropsUserData = true;
  const { json, exitCode } = await launch('user-data', '--rm');

  expect(fake.calls.find(makesInstance)?.body).toMatchObject({ properties: { type: 'CUBE' } });
  expect([json.verdict, exitCode, json.delivery.lostAt]).toEqual(['not-delivered', 3, 'provider']);
  expect(json.causes[0].message).toContain('went wrong at the provider');
  expect(json.delivery.chain.map(({ bytes }: { bytes: number }) => bytes > 0)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(ours(fake)).toEqual([]);
});

test.concurrent('AWS gets multipart over 16 KB gzipped and encoded once, and the same again from a new process', async (context) => {
  const { desk, fake, launch, inGuest } = await onCloud(context, 'aws');
  const text = Array.from({ length: 900 }, (_, line) => `Zeile ${line}: Grüße aus Köln ✓\n`).join('');
  desk.write('big.sh', `#!/bin/sh\ncat >/var/tmp/big <<'END'\n${text}END\n`);
  const first = await launch('user-data', 'big.sh');
  expect(first.json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' } });
  expect(await inGuest('sha256sum /var/tmp/big')).toContain(sha256(text));
  expect((await launch('user-data', 'big.sh', '--timeout=0.1')).json.id).not.toBe(first.json.id);

  const [sent = '', again] = fake.calls
    .filter(makesInstance)
    .map(({ body }) => (body as { UserData: string }).UserData);
  const payload = Buffer.from(sent, 'base64');
  expect(again).toBe(sent);
  expect(payload.length).toBeLessThanOrEqual(16_384);
  expect(gunzipSync(payload).length).toBeGreaterThan(16_384);
  expect(String(gunzipSync(payload))).toMatch(/^Content-Type: multipart\/mixed/);
  expect(first.json.delivery.held.sha256).toBe(sha256(payload));
});
