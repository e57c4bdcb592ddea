// It costs money, and so runs only for the accounts that FIRSTBOOT_LIVE names.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { skipUnless } from '../clouds/skip.ts';
import { CLI } from '../support/cli.ts';

const wordsOf = (variable: string) => (process.env[variable] ?? '').match(/[^\s,]+/g) ?? [];
const TARGETS = wordsOf('FIRSTBOOT_LIVE');

const USER_DATA = `#cloud-config
write_files:
  - path: /run/firstboot-smoke
    content: 'héllo \${world} ✓'
`;

/** With the user's own data folder, so that a test that is cut off leaves a ledger which they will find. */
async function firstboot(args: string[], input = '') {
  const { stdout } = await execa(process.execPath, [CLI, ...args, '--json'], {
    input,
    stderr: 'inherit',
    reject: false,
  });
  return JSON.parse(stdout);
}

if (TARGETS.length === 0)
  test('a launch on a live account', (context) =>
    skipUnless(
      false,
      'it launches paid instances, and only where FIRSTBOOT_LIVE says, such as FIRSTBOOT_LIVE=vultr,aws:profile:dev',
      context,
    ));

test.for(TARGETS)('a launch on %s is ready, and leaves nothing', async (target) => {
  const [provider, ...account] = target.split(':');
  const where = [`--provider=${provider}`, ...(account.length > 0 ? [`--account=${account.join(':')}`] : [])];
  const check = `--check=grep -qF 'héllo \${world} ✓' /run/firstboot-smoke`;
  const run = await firstboot(
    ['launch', '-', ...where, '--ttl=30m', '--rm', '--yes', check, ...wordsOf('FIRSTBOOT_LIVE_FLAGS')],
    USER_DATA,
  );
  expect(run.error).toBeUndefined();
  // What is left over matters more than the verdict, so a bad one does not end the test.
  expect
    .soft(run)
    .toMatchObject({ verdict: 'ready', causes: [], delivery: { status: 'verified' }, destroyed: true });

  // Without --all, a sweep would pass over this run until its time is up.
  const swept = await firstboot([
    'sweep',
    `--provider=${provider}`,
    `--account=${run.order.account}`,
    '--all',
    '--dry-run',
  ]);
  expect(swept).toMatchObject({ searched: [`${provider}:${run.order.account}`], problems: [] });
  expect(swept.found.filter(({ id }: { id: string }) => id === run.id)).toEqual([]);
});
