import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Desk } from '../../../e2e/support/cli.ts';
import { adoptShellEnvironment } from './environment.ts';

// As when a launcher starts it, wherever the tests are run from.
vi.mock('node:tty', async (original) => ({ ...(await original<object>()), isatty: () => false }));

afterEach(() => void vi.unstubAllEnvs());

/** A real shell, behind a profile. */
function loginShell(profile: string) {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  const shell = desk.write('shell', `#!/bin/sh\ncd "\${0%/*}"\n${profile}\nexec /bin/sh -c "$2"\n`);
  chmodSync(shell, 0o755);
  vi.stubEnv('SHELL', shell);
  vi.stubEnv('PATH', '/launcher:/usr/bin:/bin');
  vi.stubEnv('SSH_AUTH_SOCK', '/the/desktops/agent');
  vi.stubEnv('AWS_PROFILE', 'unchanged');
  return desk;
}

test("the login shell's PATH comes first, and its agent is used, but nothing else of it", async () => {
  loginShell('echo Welcome; export PATH="/my tools:/usr/bin:/bin" SSH_AUTH_SOCK=/my/agent AWS_PROFILE=other');
  await adoptShellEnvironment(60_000);
  expect(process.env).toMatchObject({
    PATH: expect.stringMatching(/^\/my tools:\/usr\/bin:\/bin:\/launcher/),
    SSH_AUTH_SOCK: '/my/agent',
    AWS_PROFILE: 'unchanged',
  });
});

test('a shell that hangs is not waited for, and its late answer still counts', async () => {
  const desk = loginShell(
    'touch began; while test -e began -a ! -e go; do sleep 0.05; done; PATH=/late:$PATH',
  );
  await adoptShellEnvironment(1);
  await vi.waitFor(() => expect(existsSync(join(desk.folder, 'began'))).toBe(true), 10_000);
  expect(process.env['PATH']).toMatch(/^\/launcher:/);
  mkdirSync(join(desk.folder, 'go'));
  await vi.waitFor(() => expect(process.env['PATH']).toMatch(/^\/late:/), 10_000);
});

test("on Windows, Podman's own folders are added", async () => {
  loginShell('');
  vi.stubEnv('ProgramFiles', '/Program Files');
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  await adoptShellEnvironment();
  expect(process.env['PATH']).toMatch(/^\/launcher:.*:\/Program Files\/RedHat\/Podman$/);
});
