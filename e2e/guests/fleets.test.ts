import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { podman, tryPodman } from '../../main/providers/sandbox/podman.ts';
import { inGuest, launch, test } from '../support/guest.ts';
import { codesOf, namesIn, recordedEvents } from '../support/running-cli.ts';

interface Run {
  id: string;
}

test.concurrent('--count gives each its own verdict, with steps one member at a time, and exits with the worst', async ({
  desk,
}) => {
  const bytes = randomBytes(100_000);
  chmodSync(desk.write('my app.bin', bytes), 0o750);
  const steps = [
    "--upload=my app.bin:/opt/it's/",
    '--run=sleep 0.3; id -un',
    '--parallel=1',
    '--check=test -e /opt/it*/my*',
  ];
  const { json, exitCode, stderr } = await launch(desk, '#!/bin/sh\necho one\ncp /nowhere /tmp\necho two\n', [
    '--count=2',
    ...steps,
  ]);

  expect([json.verdict, exitCode]).toEqual(['degraded', 2]);
  const ids = json.runs.map(({ id }: Run) => id);
  expect(json.causes).toMatchObject([{ code: 'command-failed', line: 3, memberIds: ids }]);
  expect(stderr).toContain(
    `The fleet of 2 instances is still running. To remove it: firstboot destroy ${json.id}`,
  );
  for (const run of json.runs) {
    expect(run.steps).toMatchObject([{ exitCode: 0 }, { exitCode: 0, output: 'root' }]);
    expect(await inGuest(run.id, 'stat -c %a /opt/it*/*; base64 -w0 /opt/it*/*')).toBe(
      `750\n${bytes.toString('base64')}`,
    );
  }
  const [first, second] = ids
    .map((id: string) => recordedEvents(desk, id).flatMap(({ type, at }) => (type === 'step' ? at : [])))
    .toSorted(([left]: [number], [right]: [number]) => left - right);
  expect(first.at(-1)).toBeLessThanOrEqual(second[0]);

  // A step that fails on one member stops there, and is that member's cause.
  await inGuest(ids[0], 'touch /var/tmp/broken');
  const again = await desk.run([
    'watch',
    `--id=${json.id}`,
    '--run=test ! -e /var/tmp/broken',
    '--run=touch /var/tmp/after',
  ]);
  expect(again.exitCode).toBe(1);
  expect(again.stdout).toContain('1 of 2: The step `test ! -e /var/tmp/broken` exited with 1. [step-failed]');
  expect(
    await Promise.all(ids.map((id: string) => inGuest(id, 'ls /var/tmp | grep -c after || true'))),
  ).toEqual(['0', '1']);

  await desk.json(['destroy', json.id]);
  expect(namesIn(desk, 'ledger')).toEqual([]);
});

test.concurrent('a baked image keeps the work and nothing of the builder, and runs new user-data afresh', async ({
  desk,
  onTestFinished,
}) => {
  const name = `test-${randomBytes(5).toString('hex')}`;
  const tag = `localhost/firstboot/baked:${name}`;
  onTestFinished(async () => {
    await tryPodman(['rmi', '--force', tag]);
  });
  const bake = () => desk.json(['bake', name, 'base.sh', '--offline']);
  desk.write('base.sh', '#!/bin/sh\nexit 1\n');
  const refused = await bake();
  expect(refused).toMatchObject({ exitCode: 1, json: { baked: null, destroyed: true } });
  expect(codesOf(refused.json.notes)).toContain('not-baked');
  expect(await podman(['images', '--quiet', `--filter=reference=${tag}`])).toBe('');

  const identity =
    'cat /etc/machine-id /etc/ssh/ssh_host_ed25519_key.pub /home/debian/.ssh/authorized_keys | grep .';
  desk.write(
    'base.sh',
    `#!/bin/sh
echo built >>/opt/runs
${identity} >/opt/builder
printf '#!/bin/sh\\necho booted >>/opt/runs\\n' | install /dev/stdin /var/lib/cloud/scripts/per-boot/note
`,
  );
  expect((await bake()).json).toMatchObject({
    verdict: 'ready',
    destroyed: true,
    baked: { image: `baked:${name}` },
  });

  const { json } = await launch(desk, '#!/bin/sh\necho afresh >>/opt/runs\n', [`--image=baked:${name}`]);
  expect(json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' }, notes: [] });
  expect(await inGuest(json.id, 'cat /opt/runs')).toBe('built\nbooted\nafresh');
  const [builders = [], own = []] = await Promise.all(
    ['cat /opt/builder', identity].map(async (command) => (await inGuest(json.id, command)).split('\n')),
  );
  expect([builders.length, own.length]).toEqual([3, 3]);
  expect(own.filter((line) => builders.includes(line))).toEqual([]);
});

test.concurrent('export writes Terraform to standard output or to a file', async ({ desk }) => {
  desk.write('web.sh', '#!/bin/sh\necho "${HOME}"\n');
  const args = [
    'export',
    'project',
    'web.sh',
    '--format=terraform',
    '--provider=digitalocean',
    '--region=ams3',
  ];
  const { stdout } = await desk.run(args);
  expect(stdout).toMatch(/resource "digitalocean_droplet"/);
  expect(stdout).toContain('ams3');
  expect(stdout).toContain('$${HOME}');
  await desk.run([...args, '--out=main.tf']);
  expect(readFileSync(join(desk.folder, 'main.tf'), 'utf8')).toBe(stdout);
});
