import { describe, expect } from 'vitest';
import { launch } from '../support/guest.ts';
import { addPlainUser, gate, openGate, test, watched } from '../support/machine.ts';
import { codesOf, recordedEvents, recordedLog } from '../support/running-cli.ts';

const OUTPUT_LOG = '/var/log/cloud-init-output.log';

/** Prints numbered lines until the gate opens, going on from the last number of an earlier call or boot. */
function countUntil(name: string): string {
  return `n=$(cat /var/tmp/count 2>/dev/null || echo 0)
while n=$((n + 1)); echo "line $n"; test ! -e /var/tmp/gate-${name}; do sleep 0.02; done
echo $n >/var/tmp/count`;
}

function numbersIn(text: string): number[] {
  return [...text.matchAll(/^(?:│ )?line (\d+)$/gm)].map(([, number]) => Number(number));
}

function oneTo(last: string): number[] {
  return Array.from({ length: Number(last) }, (_, index) => index + 1);
}

describe.concurrent('a watch survives', () => {
  test('a link that dies silently, and a sleeping laptop', async ({ desk, boot, watch }) => {
    const machine = await boot(`#!/bin/sh\n${countUntil('end')}\n`);
    const cli = watch(machine.access(desk));
    await cli.says('│ line 1\n');
    machine.relay.freeze();
    await cli.says('Logged in', 2);

    cli.signal('SIGSTOP');
    machine.relay.cut();
    await openGate(machine.id, 'end');
    await machine.hasBooted();
    // Asleep for long enough that others take its lock for a dead process's.
    await cli.until(
      'the lock goes stale',
      async () => (await desk.json(['list', '--all'])).json.runs[0].phase === 'abandoned',
    );
    cli.signal('SIGCONT');

    const { run, stderr } = await watched(cli);
    expect(run.verdict).toBe('ready');
    expect(numbersIn(stderr)).toEqual(oneTo(await machine.run('cat /var/tmp/count')));
  });

  test('20 forced disconnects and a reboot, with every line exactly once', async ({ desk, boot, watch }) => {
    const machine = await boot(
      `#cloud-config\n${JSON.stringify({
        write_files: [
          {
            path: '/var/lib/cloud/scripts/per-boot/count',
            permissions: '0755',
            content: `#!/bin/sh\nrm -f /var/tmp/gate-*\necho "counting $(ls /var/tmp | grep -c ^count)"\n${countUntil('end')}\n`,
          },
        ],
        power_state: { mode: 'reboot' },
      })}\n`,
    );
    const cli = watch(machine.access(desk));
    await cli.says('│ counting 0');
    for (let cuts = 1; cuts <= 20; cuts += 1) {
      machine.relay.cut();
      await cli.says('Logged in', cuts + 1);
      // Every other cut comes in the middle of the stream rather than right after the login.
      const seen = numbersIn(cli.stderr).length;
      if (cuts % 2 === 0) await cli.until('more lines', () => numbersIn(cli.stderr).length > seen);
    }
    await openGate(machine.id, 'end');
    await cli.says('│ counting 1');
    await openGate(machine.id, 'end');

    const { run, stderr } = await watched(cli);
    const events = recordedEvents(desk);
    const expected = oneTo(await machine.run('cat /var/tmp/count'));
    expect(run.verdict).toBe('ready');
    expect(numbersIn(stderr)).toEqual(expected);
    expect(numbersIn(recordedLog(events, 'output').toString())).toEqual(expected);
    expect(events.filter(({ type }) => type === 'disconnected').length).toBeGreaterThan(20);
  });

  test("refused connections and a user who does not exist yet, without sshd's penalties", async ({
    desk,
    boot,
    watch,
  }) => {
    const machine = await boot(`#!/bin/sh\n${gate('user')}\n${addPlainUser('late')}\n`);
    machine.relay.refuse();
    const cli = watch(machine.access(desk, 'late'));
    await cli.says('sshd is not listening yet');
    await machine.relay.accept();
    // Four failed logins in quick succession would have the address shut out.
    await machine.until('test "$(journalctl -u ssh | grep -c "Invalid user late")" -ge 4');
    await openGate(machine.id, 'user');

    expect((await watched(cli)).run.verdict).toBe('ready');
    expect(await machine.run('sshd -T')).toMatch(/^persourcepenalties .*authfail:5/m);
    expect(await machine.run('journalctl -u ssh')).not.toMatch(/penalty/i);
  });

  test('sshd restarting, and its own shell being killed', async ({ desk, boot, watch }) => {
    const machine = await boot(`#!/bin/sh\n${countUntil('end')}\n`);
    const cli = watch([
      ...machine.access(desk),
      '--check=echo >>/var/tmp/tries; test "$(wc -l </var/tmp/tries)" = 2 || sleep 600',
      '--check-retry=0',
    ]);
    await cli.says('│ line 1\n');
    const named = (name: string) => `$(grep -l '^${name}' /proc/[0-9]*/comm 2>/dev/null | cut -d/ -f3)`;
    await machine.run(`systemctl stop ssh; kill ${named('sshd')}`);
    await cli.says('Reconnecting');
    await machine.run('systemctl start ssh');
    await cli.says('Logged in', 2);

    await machine.run(`for pid in ${named('sudo')}; do kill -9 $(cat /proc/$pid/task/*/children); done`);
    await cli.says('Logged in', 3);
    await openGate(machine.id, 'end');

    // A check that loses its link is run again, even with no time for retries.
    await machine.until('test -e /var/tmp/tries');
    machine.relay.cut();
    const { run, stderr } = await watched(cli);
    expect(run).toMatchObject({ verdict: 'ready', checks: [{ exitCode: 0, attempts: 2 }] });
    expect(numbersIn(stderr)).toEqual(oneTo(await machine.run('cat /var/tmp/count')));
  });

  test('log rotation, watched or not', async ({ desk, boot, watch }) => {
    const script = [
      '#!/bin/sh',
      countUntil('rename'),
      // cloud-init goes on writing to the renamed file.
      `mv ${OUTPUT_LOG} ${OUTPUT_LOG}.1; touch ${OUTPUT_LOG}; echo renamed`,
      countUntil('compress'),
      `echo last of the old file; until grep -q 'last of the old' ${OUTPUT_LOG}.1; do sleep 0.05; done`,
      `exec >>${OUTPUT_LOG} 2>&1; gzip ${OUTPUT_LOG}.1`,
      countUntil('compress'),
      `mv ${OUTPUT_LOG}.1.gz ${OUTPUT_LOG}.2.gz; cp ${OUTPUT_LOG} ${OUTPUT_LOG}.1; : >${OUTPUT_LOG}; echo emptied`,
      countUntil('end'),
    ];
    const machine = await boot(`${script.join('\n')}\n`);
    const cli = watch(machine.access(desk));
    await cli.says('│ line 1\n');
    await openGate(machine.id, 'rename');
    await cli.says('│ renamed');
    const seen = numbersIn(cli.stderr).length;
    await cli.until('more lines', () => numbersIn(cli.stderr).length > seen);

    machine.relay.refuse();
    machine.relay.cut();
    await openGate(machine.id, 'compress');
    await machine.until(`grep -q emptied ${OUTPUT_LOG}`);
    await machine.relay.accept();
    await openGate(machine.id, 'end');

    const live = await watched(cli);
    const later = await watched(watch(machine.access(desk)));
    const expected = oneTo(await machine.run('cat /var/tmp/count'));
    expect([live.run.verdict, later.run.verdict]).toEqual(['ready', 'ready']);
    expect(numbersIn(live.stderr)).toEqual(expected);
    expect(numbersIn(later.stderr)).toEqual(expected);
  });

  test('an endless line, binary output and a flood, and still sees the failure after them', async ({
    desk,
  }) => {
    // Straight into the log, because the console would take minutes over it.
    const script = `#!/bin/sh
exec >>${OUTPUT_LOG} 2>&1
head -c 20000000 /dev/zero | tr '\\0' x
head -c 5000000 /dev/urandom
echo; seq 500000
cp /missing /tmp/
echo the end
`;
    const { json, stderr } = await launch(desk, script, ['--force']);
    expect([json.verdict, codesOf(json.causes)]).toEqual(['degraded', ['command-failed']]);
    expect(stderr).toContain('left out here');
    expect(stderr.length).toBeLessThan(8_000_000);
    expect(stderr).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect(recordedLog(recordedEvents(desk), 'output').length).toBeGreaterThan(28_000_000);
  });

  test('a log that passes the cap, and says what it did not read', { timeout: 400_000 }, async ({ desk }) => {
    const { json } = await launch(desk, `#!/bin/sh\ntruncate --size=10G ${OUTPUT_LOG}\nexit 1\n`, [
      '--quiet',
      '--timeout=360',
    ]);
    expect(json.verdict).toBe('failed');
    expect(JSON.stringify([json.causes, json.notes])).toContain('256 MiB');
  });
});
