import { expect, test } from 'vitest';
import { podman } from '../../../main/providers/sandbox/podman.ts';
import type { Desk } from '../../support/cli.ts';
import { gate } from '../../support/machine.ts';
import { namesIn, until } from '../../support/running-cli.ts';
import { ageLocks, ledgerOf, ours } from '../desk.ts';
import type { FakeCloud } from '../fakes.ts';
import { HELLO, onCloud } from './on-cloud.ts';

const BINARY = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const SCRIPT = `#!/bin/bash
set -e
od -An -tx1 -v /opt/it\\'s/data.bin >/var/tmp/seen
${gate('member')}
test ! -e /var/tmp/doomed || cp /nowhere /var/tmp
`;

interface Run {
  id: string;
  host: string;
  verdict: string;
  member: { isOutdated: boolean; hasLeft: boolean; counts: boolean };
}

/** On Google the script is the startup script of an image without cloud-init, so nothing else can write the file. */
function writeProject(desk: Desk, isStartupScript: boolean) {
  desk.write('site/setup.sh', SCRIPT);
  desk.write('site/data.bin', BINARY);
  const part = { file: 'setup.sh', ...(isStartupScript && { type: 'text/x-google-startup-script' }) };
  const attachments = [{ file: 'data.bin', path: "/opt/it's/data.bin", mode: '0600' }];
  desk.write('site/firstboot.json', JSON.stringify({ version: 1, parts: [part], attachments }));
}

async function inMember(fake: FakeCloud, index: number, command: string) {
  const run = () =>
    podman(['exec', fake.guests()[index]?.container ?? '', 'sh', '-c', `${command} && echo done`]);
  return until(`member ${index}`, () => run().catch(() => ''));
}

test.concurrent.for(['aws', 'google'] as const)(
  '%s: of a group of three, one fails and one is replaced while it is watched',
  async (id, context) => {
    const { desk, fake, where, start } = await onCloud(context, id);
    const before = fake.resources();
    writeProject(desk, id === 'google');
    const image = id === 'google' ? ['--image=debian-13'] : [];
    const cli = start(['group', 'create', 'site', ...where, ...image, '--count=3', '--yes', '--timeout=100']);
    await cli.says('Logged in as', 3);
    const [failing, replaced] = fake.guests().map(({ address }) => address);
    await inMember(fake, 0, 'touch /var/tmp/doomed');
    fake.replaceMember(1);
    for (const index of [0, 1, 2]) {
      const seen = await inMember(
        fake,
        index,
        'test -s /var/tmp/seen && touch /var/tmp/gate-member && cat /var/tmp/seen',
      );
      expect(seen.replace(/\s|done/g, '')).toBe(Buffer.from(BINARY).toString('hex'));
    }

    const { json, exitCode, stderr } = await cli.result();
    const byHost = Object.fromEntries(
      json.runs.map(({ host, verdict, member }: Run) => [host, [verdict, member.counts]]),
    );
    const [, kept, replacement] = fake.guests().map(({ address }) => address);
    expect(byHost, stderr).toEqual({
      [failing ?? '']: ['failed', true],
      [replaced ?? '']: ['unreachable', false],
      [kept ?? '']: ['ready', true],
      [replacement ?? '']: ['ready', true],
    });
    expect([json.verdict, exitCode]).toEqual(['failed', 1]);
    expect(json.causes).toMatchObject([
      { code: 'script-failed', file: 'site/setup.sh', line: 5, memberIds: [expect.any(String)] },
    ]);
    expect(stderr).toContain('The group of 3 is still running and billing');

    await desk.json(['destroy', json.id]);
    expect(fake.resources()).toEqual(before);
    expect([...namesIn(desk, 'ledger'), ...namesIn(desk, 'keys')]).toEqual([]);
  },
);

test.concurrent('a member that came while nobody watched is reachable, and one on older user-data is only marked', async (context) => {
  const { desk, fake, where } = await onCloud(context, 'aws');
  const { id, group } = (await desk.json(['group', 'create', 'user-data', ...where, '--count=1', '--yes']))
    .json;
  desk.write('newer.sh', '#!/bin/sh\necho newer\n');
  const { template } = (await desk.json(['group', 'update', id, 'newer.sh'])).json;
  expect(template).not.toBe(group.template);
  expect((await desk.json(['group', 'resize', id, '2'])).json.error.code).toBe('needs-consent');
  await desk.json(['group', 'resize', id, '2', '--yes']);

  const { json } = await desk.json(['group', 'watch', id, '--run=touch /var/tmp/stepped']);
  const states = (runs: (Run & { delivery: { status: string } })[]) =>
    runs
      .map(({ verdict, delivery, member }) => `${verdict} ${delivery.status} ${member.isOutdated}`)
      .toSorted();
  expect(states(json.runs)).toEqual(['ready verified false', 'ready verified true']);
  expect(json.notes).toMatchObject([{ code: 'late-members' }]);
  for (const index of [0, 1]) await inMember(fake, index, 'test -e /var/tmp/stepped');

  // Someone else's group is watched with one's own key, and is only read.
  fake.adoptGroup(group.name);
  const writes = fake.calls.filter(({ isWrite }) => isWrite).length;
  const visit = ['group', 'watch', group.name, ...where, '--user=ubuntu', '-i', `data/keys/${id}`];
  expect(states((await desk.json([...visit, '--expect=newer.sh'])).json.runs)).toEqual(states(json.runs));
  expect(states((await desk.json([...visit, '--expect=user-data'])).json.runs)).toEqual([
    'not-delivered altered false',
    'ready verified false',
  ]);
  expect(fake.calls.filter(({ isWrite }) => isWrite)).toHaveLength(writes);
});

test.concurrent('a group that cannot make its members is not ready, and says why', async (context) => {
  const { desk, fake, where } = await onCloud(context, 'google', { boots: false });
  fake.quirks.membersFail = 'Quota CPUS exceeded';
  const { json, exitCode } = await desk.json([
    'group',
    'create',
    'user-data',
    ...where,
    '--count=2',
    '--yes',
    '--timeout=2',
    '--rm',
  ]);
  expect([json.verdict, exitCode]).toEqual(['timed-out', 5]);
  expect(json.causes).toMatchObject([
    { code: 'group-incomplete', message: expect.stringMatching(/0 of 2 members.*Quota CPUS/) },
  ]);
  expect(ours(fake)).toEqual([]);
});

test.concurrent.for(['aws', 'google'] as const)(
  '%s: a group whose create was killed is adopted, and a sweep removes it whole',
  async (id, context) => {
    const { desk, fake, where, start } = await onCloud(context, id, { boots: false });
    const cli = start(['group', 'create', 'user-data', ...where, '--count=2', '--yes', '--timeout=2']);
    fake.intercept = async (call, proceed) => {
      const response = await proceed();
      if (/^CreateAutoScalingGroup|^POST .*instanceGroupManagers$/.test(call.action)) await cli.kill();
      return response;
    };
    await cli.result();
    ageLocks(desk);
    expect((await desk.json(['resume'])).json.groups).toMatchObject([
      { verdict: 'unreachable', group: { size: 2 }, runs: [{}, {}] },
    ]);

    const env = { FIRSTBOOT_HOME: `${desk.dataFolder}-elsewhere` };
    expect((await desk.json(['sweep', '--all', '--yes'], { env })).json.destroyed).toEqual([
      ledgerOf(desk)[0].id,
    ]);
    expect(ours(fake)).toEqual([]);
  },
);

test.concurrent.for(['aws', 'google'] as const)(
  '%s: a template is made, shown and compared, and no sweep takes it',
  async (id, context) => {
    const { desk } = await onCloud(context, id, { boots: false });
    const template = (...args: string[]) => desk.json(['template', ...args, `--provider=${id}`]);
    desk.write('more.sh', '#!/bin/sh\necho one\n');
    const first = (await template('create', 'web', 'user-data', 'more.sh', '--gzip=always')).json.id;
    expect(
      (await template('show', first)).json.parts.map(({ content }: { content: string }) => content),
    ).toEqual([HELLO, '#!/bin/sh\necho one\n']);
    expect(await template('diff', first, 'user-data', 'more.sh')).toMatchObject({
      exitCode: 0,
      json: { isSame: true },
    });

    desk.write('more.sh', '#!/bin/sh\necho two\n');
    const changed = await template('diff', first, 'user-data', 'more.sh');
    expect(changed).toMatchObject({
      exitCode: 1,
      json: { patch: expect.stringContaining('-echo one\n+echo two\n') },
    });
    const second = (
      await template('create', ...(id === 'aws' ? ['web'] : ['web-2', '--from=web']), 'user-data', 'more.sh')
    ).json.id;
    expect([first, second]).toEqual(id === 'aws' ? ['web:1', 'web:2'] : ['web', 'web-2']);
    expect((await template('diff', second, 'user-data', 'more.sh')).exitCode).toBe(0);
    expect((await desk.json(['sweep', '--all', '--dry-run'])).json.found).toEqual([]);
  },
);

test.concurrent('Google bakes an image and a template from a ready builder, and removes the builder', async (context) => {
  const { desk, fake, where } = await onCloud(context, 'google');
  const { json, stderr } = await desk.json(['bake', 'web-base', 'user-data', ...where, '--yes']);
  expect(json, stderr).toMatchObject({
    verdict: 'ready',
    destroyed: true,
    baked: { image: 'web-base', template: 'web-base' },
  });
  expect(
    ours(fake)
      .map(({ kind }) => kind)
      .toSorted(),
  ).toEqual(['image', 'template']);
  expect((await desk.json(['bake', 'web-base', 'user-data', ...where, '--yes'])).json.error.code).toBe(
    'name-taken',
  );
});
