import { expect, test } from 'vitest';
import { gate } from '../../support/machine.ts';
import { recordedEvents, recordedLog } from '../../support/running-cli.ts';
import { ledgerOf } from '../desk.ts';
import { onCloud } from './on-cloud.ts';

test.concurrent('a startup script beside user-data is waited for after cloud-init has ended', async (context) => {
  const { desk, startLaunch, inGuest } = await onCloud(context, 'google');
  desk.write('start.sh', `echo "läuft"\n${gate('google')}\ntouch /var/tmp/done\n`);
  const cli = startLaunch(
    'user-data',
    '--startup-script=start.sh',
    '--check=test -e /var/tmp/done',
    '--check-retry=0',
  );
  await cli.says('startup-script: läuft');
  await cli.says('Waiting for the startup script');
  await inGuest('test -e /run/cloud-init/result.json && touch /var/tmp/gate-google');

  const { json } = await cli.result();
  expect(json).toMatchObject({
    verdict: 'ready',
    delivery: { status: 'verified' },
    startupScript: { lostAt: null },
  });
  expect(json.startupScript.chain.map(({ status }: { status: string }) => status)).toEqual([
    'verified',
    'verified',
    'verified',
    'unverified',
  ]);
  expect(String(recordedLog(recordedEvents(desk), 'startup')).split('läuft')).toHaveLength(2);
});

test.concurrent.for([
  ['ready', 'echo fine\n', []],
  [
    'failed',
    '#!/bin/bash\nset -e\necho one\ncp /nowhere /var/tmp\necho two\n',
    [{ code: 'script-failed', file: 'start.sh', line: 4 }],
  ],
  [
    'degraded',
    '#!/bin/bash\necho one\nfrobnicate now\necho two\n',
    [{ code: 'command-failed', file: 'start.sh', line: 3 }],
  ],
] as const)(
  'on an image without cloud-init, a startup script alone can end %s',
  async ([verdict, script, causes], context) => {
    const { desk, fake, launch } = await onCloud(context, 'google');
    desk.write('start.sh', script);
    const { json } = await launch('--startup-script=start.sh', '--image=debian-13');
    expect(json).toMatchObject({ verdict, causes });

    // Whoever only watches the machine learns the same from its journal.
    const [{ id, user, host }] = ledgerOf(desk);
    const watched = await desk.json(['watch', `${user}@${host}:${fake.sshPort}`, '-i', `data/keys/${id}`]);
    expect(watched.json.verdict).toBe(verdict);
  },
);

test.concurrent('user-data for an image without cloud-init is warned about, and is not ready', async (context) => {
  const { launch } = await onCloud(context, 'google');
  const { json, stderr } = await launch('user-data', '--image=debian-13');
  expect(stderr).toContain('The image debian-13 has no cloud-init');
  expect(json.verdict).not.toBe('ready');
  expect(json.causes).toContainEqual(expect.objectContaining({ code: 'cloud-init-absent' }));
});

test.concurrent('a startup script that the API drops is not delivered', async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'google');
  fake.quirks.dropsUserData = true;
  desk.write('start.sh', 'echo fine\n');
  const { json } = await launch('--startup-script=start.sh', '--image=debian-13');
  expect(json).toMatchObject({ verdict: 'not-delivered', startupScript: { lostAt: 'provider' } });
});

test.concurrent('a startup script that floods the journal and then fails is not ready', async (context) => {
  const { desk, launch } = await onCloud(context, 'google');
  desk.write('start.sh', 'seq 1 60000\nexit 1\n');
  const { json } = await launch('--startup-script=start.sh', '--image=debian-13', '--quiet');
  expect(json.causes).toMatchObject([{ code: expect.stringMatching(/^(?:log-incomplete|script-failed)$/) }]);
});
