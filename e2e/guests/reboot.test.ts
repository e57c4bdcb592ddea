import { describe, expect } from 'vitest';
import { launch } from '../support/guest.ts';
import { addPlainUser, gate, openGate, test, watched } from '../support/machine.ts';
import { codesOf } from '../support/running-cli.ts';

/** The check passes only after a reboot, which empties /run. */
const MARK_BOOT = 'touch /run/first-boot';
const AFTER_REBOOT = ['--check=test ! -e /run/first-boot', '--check-retry=0'];

function cloudConfig(runcmd: string[], powerState: object = { mode: 'reboot' }): string {
  return `#cloud-config\n${JSON.stringify({ runcmd, power_state: powerState })}\n`;
}

describe.concurrent('a reboot', () => {
  test.for(['debian-13', 'debian-12'])(
    'from power_state comes before the checks on %s',
    async (image, { desk }) => {
      const { json } = await launch(desk, cloudConfig([MARK_BOOT]), ['--image', image, ...AFTER_REBOOT]);
      expect(json).toMatchObject({
        verdict: 'ready',
        delivery: { status: 'verified' },
        checks: [{ exitCode: 0 }],
      });
    },
  );

  test('is waited for by a login that cannot read the log', async ({ desk, boot, watch }) => {
    const slowly = { mode: 'reboot', condition: 'sleep 2' };
    const machine = await boot(cloudConfig([MARK_BOOT, addPlainUser('plain'), gate('end')], slowly));
    await machine.until('test -e /home/plain/.ssh/authorized_keys');
    const cli = watch([...machine.access(desk, 'plain'), ...AFTER_REBOOT]);
    await cli.says('Waiting for cloud-init');
    await openGate(machine.id, 'end');
    expect((await watched(cli)).run).toMatchObject({ verdict: 'ready', checks: [{ exitCode: 0 }] });
  });

  test('is waited for while an inhibitor lock delays it', async ({ desk, boot, watch }) => {
    const machine = await boot(`#!/bin/sh
${MARK_BOOT}
mkdir /etc/systemd/logind.conf.d
printf '[Login]\\nInhibitDelayMaxSec=100\\n' >/etc/systemd/logind.conf.d/patient.conf
systemctl restart systemd-logind
systemd-run systemd-inhibit --what=shutdown --mode=delay sh -c 'touch /run/locked; ${gate('unlock')}'
until test -e /run/locked; do sleep 0.1; done
${gate('reboot')}
reboot
`);
    await machine.until('test -e /run/locked');
    const cli = watch([...machine.access(desk), ...AFTER_REBOOT]);
    await cli.says('Waiting for cloud-init');
    await openGate(machine.id, 'reboot');
    await cli.says('Waiting for the reboot');
    await openGate(machine.id, 'unlock');
    expect((await watched(cli)).run.checks).toMatchObject([{ exitCode: 0 }]);
  });

  test('that its condition calls off is not waited for', async ({ desk }) => {
    const calledOff = cloudConfig([MARK_BOOT], { mode: 'reboot', condition: 'sleep 1; false' });
    const { json } = await launch(desk, calledOff, ['--check=test -e /run/first-boot']);
    expect(json.verdict).toBe('ready');
  });

  test("that goes well does not erase the first boot's failure, even in rotated logs", async ({
    desk,
    boot,
    watch,
  }) => {
    const machine = await boot(cloudConfig([MARK_BOOT, 'exit 1']));
    const during = await watched(watch([...machine.access(desk), ...AFTER_REBOOT]));
    expect(during.run).toMatchObject({ verdict: 'failed', checks: [{ exitCode: 0 }] });

    await machine.run('for log in /var/log/cloud-init*.log; do mv $log $log.1; gzip $log.1; done');
    await machine.reboot();
    await machine.hasBooted();
    expect(JSON.parse(await machine.run('cat /run/cloud-init/result.json')).v1.errors).toEqual([]);
    const { run } = await watched(watch(machine.access(desk)));
    expect([run.verdict, codesOf(run.causes)]).toEqual(['failed', codesOf(during.run.causes)]);
  });

  test('in the middle of a script is not ready', async ({ desk }) => {
    const { json } = await launch(desk, '#!/bin/sh\nreboot\nsleep 600\ntouch /var/tmp/done\n', ['--force']);
    expect(json.verdict).toMatch(/^(?:degraded|failed)$/);
  });
});
