import { describe } from 'vitest';
import { inGuest, launch, test } from '../support/guest.ts';

const WORKING = `#!/bin/bash
echo "error: only a word" >&2
echo "cp: cannot stat 'x': No such file or directory"
id deploy || useradd deploy
if ! ls /opt/app; then mkdir /opt/app; fi
if docker --version; then echo present; fi
for try in 1 2 3; do cat /tmp/flag && break; touch /tmp/flag; done
retry() { until "$@"; do touch /tmp/late; done; }
retry cp /tmp/late /tmp/copy
ls /none
[ $? -eq 0 ] || echo absent
dd if=/dev/zero of=/tmp/zero bs=1 count=1
tar czf /tmp/etc.tgz /etc/hostname
python3 -c 'import logging
try: 1/0
except Exception: logging.exception("caught")'
systemd-run --unit=steady sleep 600
`;

const BROKEN = `#cloud-config
write_files:
  - path: /opt/setup.sh
    permissions: "0755"
    content: |
      #!/bin/bash
      cd /none
      echo carried on
  - path: /etc/systemd/system/app.service
    content: |
      [Service]
      ExecStart=/bin/sh -c 'echo no database; exit 4'
      Restart=always
      RestartSec=30
runcmd:
  - /opt/setup.sh
  - [usermod, -aG, docker, debian]
  - |
    curl -fsS http://127.0.0.1:1/install | sh
    source /etc/profile
  - systemctl start app
  - echo finished
`;

const placesOf = (causes) => causes.map(({ code, line }) => [code, line]);

describe.concurrent('diagnosis on a real guest', () => {
  test('chatter and handled failures leave a script ready', async ({ desk, expect }) => {
    const { json: run } = await launch(desk, WORKING, ['--force']);

    expect(run).toMatchObject({ verdict: 'ready', causes: [] });
    expect(placesOf(run.notes)).toContainEqual(['command-handled', 4]);
  });

  test.for(['debian-13', 'debian-12'])(
    'names each failure that cloud-init misses, on %s',
    async (image, { desk, expect }) => {
      const { json: run } = await launch(desk, BROKEN, ['--force', `--image=${image}`]);

      expect(await inGuest(run.id, 'cloud-init status')).toContain('status: done');
      expect(run.verdict).toBe('degraded');
      expect(placesOf(run.causes)).toEqual([
        ['service-failed', 21],
        ...[7, 17, 19, 20].map((line) => ['command-failed', line]),
      ]);
      expect(run.causes[0].evidence).toContain('no database');
    },
  );

  test('a clean second boot does not erase the first', async ({ desk, expect }) => {
    const { json: run } = await launch(
      desk,
      '#cloud-config\nruncmd:\n  - cp /none /tmp\npower_state: {mode: reboot}\n',
    );

    expect(await inGuest(run.id, 'cloud-init status')).toContain('status: done');
    expect(run).toMatchObject({ verdict: 'failed', causes: [{ code: 'script-failed', line: 3 }] });
  });

  test("explain reads a guest's own collect-logs archive", async ({ desk, expect }) => {
    const { json: run } = await launch(
      desk,
      '#!/bin/sh\necho one\nmv /none /tmp\necho two\n',
      [],
      'setup.sh',
    );
    const archive = await inGuest(
      run.id,
      'cd /tmp; yes | cloud-init collect-logs >/dev/null 2>&1; base64 cloud-init.tar.gz',
    );
    desk.write('logs.tar.gz', Buffer.from(archive, 'base64'));
    const { json, exitCode } = await desk.json(['explain', 'logs.tar.gz', '--user-data', 'setup.sh']);

    expect(exitCode).toBe(2);
    expect(json.causes).toEqual(run.causes);
    expect(json.causes).toMatchObject([{ code: 'command-failed', file: 'setup.sh', line: 3 }]);
  });

  test('explain takes an excerpt on standard input', async ({ desk, expect }) => {
    const input = 'Read 0 bytes from /var/lib/cloud/seed/nocloud/user-data';
    const { stdout, exitCode } = await desk.run(['explain', '-'], { input });

    expect(exitCode).toBe(2);
    expect(stdout).toContain('[no-user-data]');
    expect((await desk.run(['explain', '-', '--fail-on=failed'], { input })).exitCode).toBe(0);
  });
});
