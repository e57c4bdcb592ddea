import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { asCommandLine } from '../../../main/runs/ssh-command.ts';
import { CLI } from '../../support/cli.ts';
import type { Desk } from '../../support/cli.ts';
import { ledgerOf, makesInstance, ours } from '../desk.ts';
import { skipUnless } from '../skip.ts';
import { onCloud } from './on-cloud.ts';

const QUESTION = 'Launch it? [y/N]';

/** It types the answer once the question is on the screen. */
async function atTerminal(desk: Desk, args: string[], answer: string) {
  const session = execa('script', ['-qec', asCommandLine([process.execPath, CLI, ...args]), '/dev/null'], {
    cwd: desk.folder,
    env: { ...desk.env, NO_COLOR: '1', SHELL: '/bin/sh' },
    reject: false,
    timeout: 60_000,
  });
  let screen = '';
  session.stdout.on('data', (chunk) => {
    const wasAsked = screen.includes(QUESTION);
    screen += String(chunk);
    if (!wasAsked && screen.includes(QUESTION)) session.stdin.write(`${answer}\n`);
  });
  const { exitCode } = await session;
  return { exitCode, screen, wasAsked: screen.includes(QUESTION) };
}

test('at a terminal a preset asks once, "n" creates nothing, and another size asks again', async (context) => {
  const hasScript = process.platform === 'linux' && which.sync('script', { nothrow: true });
  skipUnless(hasScript, "it needs util-linux's script for a pseudo-terminal", context);
  const { desk, fake, where } = await onCloud(context, 'digitalocean', { boots: false });
  await desk.json(['presets', 'save', 'dev', ...where, '--ttl=45m']);
  const { sizes, defaults } = (await desk.json(['catalog', 'sizes', '--provider=digitalocean'])).json;
  const dearest = sizes.at(-1).id;
  const launch = (answer: string, ...more: string[]) =>
    atTerminal(desk, ['launch', 'user-data', '--preset=dev', '--rm', '--timeout=0.3', ...more], answer);
  const launches = () => fake.calls.filter(makesInstance).length;

  const declined = await launch('n');
  expect(declined).toMatchObject({ wasAsked: true, exitCode: 64 });
  expect(declined.screen).toContain(`This creates one ${defaults.size}`);
  expect(declined.screen).toMatch(/costs about \$[\d.]+ an hour.*destroyed after 45/s);
  expect(fake.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
  expect(ledgerOf(desk)).toEqual([]);

  expect([(await launch('y')).wasAsked, launches()]).toEqual([true, 1]);
  expect([(await launch('n')).wasAsked, launches()]).toEqual([false, 2]);

  const resized = await launch('n', `--size=${dearest}`);
  expect([resized.wasAsked, resized.exitCode, launches()]).toEqual([true, 64, 2]);
  expect(resized.screen).toContain(`This creates one ${dearest}`);

  const unattended = await desk.json(['launch', 'user-data', '--preset=dev']);
  expect([unattended.json.error.code, launches()]).toEqual(['needs-consent', 2]);
  expect(ours(fake)).toEqual([]);
});
