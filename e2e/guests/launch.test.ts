import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { podman } from '../../main/providers/sandbox/podman.ts';
import { inGuest, launch } from '../support/guest.ts';
import { gate, openGate, test } from '../support/machine.ts';
import { codesOf, namesIn, recordedEvents, recordedLog } from '../support/running-cli.ts';

const HELLO = '#cloud-config\nruncmd:\n  - touch /var/tmp/hello\n';
const HELD = '/var/lib/cloud/instance/user-data.txt';

describe.concurrent('launch', () => {
  test('is ready only after a slow script has ended, and shows its output meanwhile', async ({
    desk,
    start,
  }) => {
    desk.write('slow.sh', `#!/bin/sh\necho under way\n${gate('seen')}\nsleep 5\ntouch /var/tmp/done\n`);
    const cli = start(['launch', 'slow.sh', '--offline', '--check=test -e /var/tmp/done', '--check-retry=0']);
    await cli.says('│ under way');
    const [listed] = (await desk.json(['list'])).json.runs;
    expect(listed).toMatchObject({ phase: 'watching', verdict: null, exists: true });
    await openGate(listed.id, 'seen');

    const { exitCode, json, stderr } = await cli.result();
    expect(json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' }, causes: [] });
    expect(json.checks).toMatchObject([{ exitCode: 0, attempts: 1 }]);
    expect(exitCode).toBe(0);
    expect(stderr).toContain(`firstboot destroy ${json.id}`);
  });

  test('records both logs from their first byte, privately, and prints only what the user wrote', async ({
    desk,
  }) => {
    const { json, stderr } = await launch(desk, '#!/bin/sh\necho mine\n');
    const events = recordedEvents(desk);
    for (const [source, file] of [
      ['output', 'cloud-init-output.log'],
      ['cloud-init', 'cloud-init.log'],
    ] as const) {
      const recorded = recordedLog(events, source).toString().trim();
      expect(recorded).toMatch(/Cloud-init v\. \S+ finished/);
      expect((await inGuest(json.id, `cat /var/log/${file}`)).slice(0, recorded.length)).toBe(recorded);
    }
    expect(recordedLog(events, 'output').toString()).toContain('ci-info:');
    expect(stderr.match(/^│.*/gm)).toEqual(['│ mine']);

    const modes = readdirSync(desk.dataFolder, { recursive: true, encoding: 'utf8' }).map((name) => [
      name.replace(json.id, 'ID'),
      (statSync(join(desk.dataFolder, name)).mode & 0o777).toString(8),
    ]);
    expect(Object.fromEntries(modes)).toEqual({
      keys: '700',
      ledger: '700',
      runs: '700',
      'keys/ID': '600',
      'ledger/ID.json': '600',
      'runs/ID.ndjson': '600',
    });
    expect(JSON.stringify(events)).not.toContain('PRIVATE KEY');
  });

  test("is failed when a script exits 1, and none of the guest's escape sequences get out", async ({
    desk,
  }) => {
    const sequences = String.raw`\033]0;title\007\033[2J\033[38:5:1mpainted\033c\302\233H\b\rReady: forged`;
    desk.write('bad.sh', `#!/bin/sh\nprintf '${sequences}\\n'\nprintf '\\033[31mred\\033[0m\\n'\nexit 1\n`);
    const check = `--check=printf '${sequences}'; false`;
    const { exitCode, stdout, stderr } = await desk.run([
      'launch',
      'bad.sh',
      '--offline',
      '--rm',
      '--verbose',
      check,
      '--check-retry=0',
      '--force',
    ]);
    expect(stdout).toMatch(/^Failed: bad\.sh/);
    expect(exitCode).toBe(1);
    expect(stderr).toContain('\n│ red\n');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect(stdout + stderr).not.toMatch(/^Ready/m);
    expect(recordedLog(recordedEvents(desk), 'output').includes('\u001b]0;title\u0007')).toBe(true);
  });

  test.for([
    ['drop', 'missing', /holds 0 bytes/],
    ['double-base64', 'altered', /wrapped in base64/],
    ['utf8-mangle', 'altered', /gzip that went through a UTF-8 string/],
  ] as const)('is not-delivered with --fault %s', async ([fault, status, how], { desk }) => {
    const { exitCode, json } = await launch(desk, HELLO, ['--fault', fault]);
    expect(json).toMatchObject({ verdict: 'not-delivered', simulated: true, delivery: { status } });
    expect(json.causes[0].message).toMatch(how);
    expect(exitCode).toBe(3);
    expect(await inGuest(json.id, 'ls /var/tmp')).not.toContain('hello');
  });

  test('delivers gzip byte for byte', async ({ desk }) => {
    const packed = gzipSync('#!/bin/sh\necho "héllo ✓" >/var/tmp/greeting\n');
    const { json } = await launch(desk, packed, [], 'script.gz');
    const sha256 = createHash('sha256').update(packed).digest('hex');
    expect(json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified', held: { sha256 } } });
    expect(await inGuest(json.id, `sha256sum <${HELD}; cat /var/tmp/greeting`)).toBe(`${sha256}  -\nhéllo ✓`);
  });

  test('runs checks after cloud-init, on a fresh login, without sudo, and retries them', async ({
    desk,
    start,
  }) => {
    desk.write('group.sh', `#!/bin/sh\n${gate('in')}\ngroupadd late\nusermod -aG late debian\n`);
    const checks = [
      'test -e /run/cloud-init/result.json',
      'id -Gn',
      'echo >>tries; test "$(wc -l <tries)" = 3',
    ];
    const flags = checks.map((check) => `--check=${check}`);
    const cli = start(['launch', 'group.sh', '--offline', '--check-retry=60', ...flags]);
    await cli.says('Logged in');
    await openGate((await desk.json(['list'])).json.runs[0].id, 'in');

    const { json } = await cli.result();
    expect(json.verdict).toBe('ready');
    expect(json.checks.map(({ attempts }: { attempts: number }) => attempts)).toEqual([1, 1, 3]);
    expect(json.checks[1].output).toMatch(/^debian .*\blate\b/);
  });

  test('runs checks as another user, and fails on one that never passes', async ({ desk }) => {
    const { exitCode, json } = await launch(desk, '#!/bin/sh\nuseradd --create-home app\n', [
      '--check-user=app',
      '--check-retry=0',
      `--check=echo "$(id -un) in '$PWD'"`,
      '--check=cat /etc/shadow',
    ]);
    expect(json.checks).toMatchObject([
      { exitCode: 0, output: "app in '/home/app'" },
      { exitCode: 1, output: expect.stringContaining('Permission denied') },
    ]);
    expect([json.verdict, codesOf(json.causes), exitCode]).toEqual(['failed', ['check-failed'], 1]);
  });

  test('is unreachable when the user-data locks the login out, and shows the console', async ({ desk }) => {
    const lockOut = '#cloud-config\nusers:\n  - name: other\nruncmd:\n  - echo on the console\n';
    const { exitCode, json, stderr } = await launch(desk, lockOut, ['--force']);
    expect([json.verdict, json.causes[0].code, exitCode]).toEqual(['unreachable', 'ssh-locked-out', 4]);
    expect(stderr).toMatch(/^console │ .*on the console/m);
  });

  test('refuses empty user-data unless the user insists', async ({ desk }) => {
    const refusal = await launch(desk, '');
    expect([refusal.json.error.code, refusal.exitCode]).toEqual(['empty-user-data', 65]);
    expect(namesIn(desk, 'runs')).toEqual([]);
    expect((await launch(desk, '', ['--allow-empty'])).json.verdict).toBe('ready');
  });

  test('refuses a lint error unless forced, and --fail-on lets a better verdict pass', async ({ desk }) => {
    const twice = '#cloud-config\nruncmd: [ "true" ]\nruncmd:\n  - cp /missing /tmp/\n  - echo on\n';
    const refusal = await launch(desk, twice);
    expect([refusal.json.error.code, refusal.exitCode]).toEqual(['lint-errors', 65]);
    expect(refusal.json.findings).toContainEqual(expect.objectContaining({ rule: 'duplicate-key' }));
    expect(namesIn(desk, 'runs')).toEqual([]);

    const forced = await launch(desk, twice, ['--force', '--fail-on=failed']);
    expect([forced.json.verdict, forced.exitCode]).toEqual(['degraded', 0]);
  });

  // The only guest with a network. Its user-data sends nothing out, and its cloud-init looks only at NoCloud.
  test('logs in through a port that is published on loopback only', async ({ desk }) => {
    desk.write('hello.yaml', HELLO);
    const { json } = await desk.json(['launch', 'hello.yaml', '--timeout=90']);
    expect(json).toMatchObject({ verdict: 'ready', host: expect.stringMatching(/^127\.0\.0\.1:\d+$/) });
    const [{ HostConfig }] = JSON.parse(await podman(['container', 'inspect', `firstboot-${json.id}`]));
    expect(HostConfig).toMatchObject({ Privileged: false, Binds: [] });
    expect(Object.values(HostConfig.PortBindings).flat()).toMatchObject([{ HostIp: '127.0.0.1' }]);
  });
});
