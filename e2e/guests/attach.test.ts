import { afterAll, beforeAll, describe, expect } from 'vitest';
import { Machine, addPlainUser, gate, homeAt, openGate, test, watched } from '../support/machine.ts';
import { codesOf } from '../support/running-cli.ts';

const WORKS = `#!/bin/sh\n${addPlainUser('plain')}\necho all done\n`;

let working: Machine;
let empty: Machine;

beforeAll(async () => {
  [working, empty] = await Promise.all([Machine.boot(WORKS), Machine.boot('')]);
  await Promise.all([working.hasBooted(), empty.hasBooted()]);
});

afterAll(async () => {
  await Promise.all([working.destroy(), empty.destroy()]);
});

describe.concurrent('watch, long after the boot', () => {
  test('shows the output from the start, and the user-data only if asked', async ({ desk, watch }) => {
    const { run, stderr, exitCode } = await watched(watch(working.access(desk)));
    expect([run.verdict, run.delivery.status, run.userData, exitCode]).toEqual([
      'ready',
      'unverified',
      undefined,
      0,
    ]);
    expect(stderr).toContain('│ all done');

    const { stdout } = await desk.run(['watch', ...working.access(desk), '--show-user-data'], {
      env: homeAt(desk),
    });
    expect(stdout).toContain('The guest holds:\n    │ #!/bin/sh\n    │ useradd');
  });

  test('--expect proves delivery, or says where the copies differ', async ({ desk, watch }) => {
    const same = await watched(watch([...working.access(desk), '--expect', desk.write('same.sh', WORKS)]));
    expect(same.run).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' } });

    const newer = desk.write('newer.sh', WORKS.replace('all done', 'nearly done'));
    const { run, exitCode } = await watched(watch([...working.access(desk), '--expect', newer]));
    expect([run.verdict, run.delivery.status, exitCode]).toEqual(['not-delivered', 'altered', 3]);
    expect(run.delivery.message).toContain('line 4');
  });

  test('a guest that got 0 bytes is degraded, unless that is allowed', async ({ desk, watch }) => {
    const { run, exitCode } = await watched(watch(empty.access(desk)));
    expect([run.verdict, run.causes[0].code, exitCode]).toEqual(['degraded', 'no-user-data', 2]);
    expect((await watched(watch([...empty.access(desk), '--allow-empty']))).run.verdict).toBe('ready');
  });

  test('without sudo, says what it cannot see and carries on', async ({ desk, watch }) => {
    const flags = ['--expect', desk.write('same.sh', WORKS), '--check=id -un'];
    const { run } = await watched(watch([...working.access(desk, 'plain'), ...flags]));
    expect(run).toMatchObject({
      verdict: 'ready',
      delivery: { status: 'unverified' },
      checks: [{ output: 'plain' }],
    });
    expect(codesOf(run.notes)).toContain('logs-unreadable');
  });

  test('several hosts get the worst verdict, and each line says whose it is', async ({ desk, watch }) => {
    const blocks = Object.entries({ working, empty }).map(
      ([name, machine]) =>
        `Host ${name}\nHostName 127.0.0.1\nPort ${machine.relay.port}\nIdentityFile ${machine.writeKey(desk)}\n`,
    );
    const config = desk.write('fleet.conf', `User debian\n${blocks.join('')}`);
    const flags = ['-F', config, '--expect', desk.write('same.sh', WORKS)];
    const { json, stderr, exitCode } = await watch(['working', 'empty', ...flags]).result();
    expect(json).toMatchObject({
      verdict: 'not-delivered',
      runs: [
        { host: 'working', verdict: 'ready' },
        { host: 'empty', delivery: { status: 'missing' } },
      ],
    });
    expect(exitCode).toBe(3);
    expect(stderr).toContain('\nworking │ all done\n');
  });
});

describe.concurrent('watch, during the boot', () => {
  test.for([
    ['debian-13', '25.1'],
    ['debian-12', '22.4'],
  ])(
    'on %s (cloud-init %s) times out, then sees the end',
    async ([image, version], { desk, boot, watch }) => {
      const machine = await boot(
        `#!/bin/sh\n${addPlainUser('plain')}\ncloud-init --version\n${gate('end')}\nexit 3\n`,
        image,
      );
      const patient = watch(machine.access(desk));
      await patient.says(` ${version}`);
      const unprivileged = watch(machine.access(desk, 'plain'));
      await unprivileged.says('Waiting for cloud-init');

      // On a busy machine, a short wait can run out before the login, which is another verdict.
      let hasty;
      for (let seconds = 3; !hasty || hasty.run.verdict === 'unreachable'; seconds *= 2)
        hasty = await watched(watch([...machine.access(desk), `--timeout=${seconds}`]));
      expect([hasty.run.verdict, codesOf(hasty.run.causes), hasty.exitCode]).toEqual([
        'timed-out',
        ['cloud-init-stuck'],
        5,
      ]);

      await openGate(machine.id, 'end');
      expect((await watched(patient)).run.verdict).toBe('failed');
      expect((await watched(unprivileged)).run.verdict).toBe('failed');
    },
  );

  test('is not ready when cloud-init is killed before it can report', async ({ desk, boot, watch }) => {
    const machine = await boot('#!/bin/sh\nkill -9 $PPID\n');
    const { run } = await watched(watch(machine.access(desk)));
    expect([run.verdict, run.causes[0].code]).toEqual(['failed', 'cloud-init-killed']);
  });

  test('says so, without waiting, where cloud-init is disabled or absent', async ({ desk, boot, watch }) => {
    const machine = await boot('#!/bin/sh\ntouch /etc/cloud/cloud-init.disabled\n');
    await machine.hasBooted();
    await machine.run('rm -rf /var/lib/cloud/instance* /var/lib/cloud/data /var/log/cloud-init*');
    await machine.reboot();
    const disabled = await watched(watch(machine.access(desk)));
    expect([disabled.run.verdict, disabled.run.causes[0].code]).toEqual(['failed', 'cloud-init-disabled']);

    await machine.run('rm -rf /usr/bin/cloud-init /etc/cloud /run/cloud-init /var/lib/cloud');
    const absent = await watched(watch(machine.access(desk)));
    expect([absent.run.verdict, absent.run.causes[0].code]).toEqual(['failed', 'cloud-init-absent']);
  });
});
