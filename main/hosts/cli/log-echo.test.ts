import { expect, test } from 'vitest';
import { LogEcho } from './log-echo.ts';
import { consoleFilter, outputFilter } from './routine-lines.ts';

function echoed(chunks: (string | Buffer)[], isShown = (_line: string) => true): string {
  let text = '';
  const echo = new LogEcho({ margin: '│ ', isShown, write: (more) => (text += more) });
  for (const chunk of chunks) echo.take(Buffer.from(chunk), 0);
  echo.close();
  return text;
}

function keygen(path: string): string {
  return `Your public key has been saved in ${path}
The key fingerprint is:
SHA256:xbjEGHxr9lupQ2UmoKGjxwUL3OY root@web
The key's randomart image is:
+--[ED25519 256]--+
| . +.o.  .       |
+----[SHA256]-----+
`;
}

test('joins lines and characters that arrive in pieces, and prints an unfinished last line', () => {
  const bytes = Buffer.from('✓ one\ntwo');
  expect(echoed([bytes.subarray(0, 1), bytes.subarray(1, 5), bytes.subarray(5)])).toBe('│ ✓ one\n│ two\n');
});

test('keeps the last state of a progress bar, and drops colours', () => {
  expect(echoed(['10%\r50%\r100%\r\n\u001b[0;38:5:185mwarm\u001b[0m\n'])).toBe('│ 100%\n│ warm\n');
});

test('accounts for every line of a flood, and prints its end', () => {
  const flood = Array.from({ length: 300_000 }, (_, index) => `line ${index}\n`).join('');
  const lines = echoed(['first\n', flood, 'last\n']).trimEnd().split('\n');
  const leftOut = Number(/(\d+) lines left out/.exec(lines[1] ?? '')?.[1]);
  expect([lines[0], lines[2], ...lines.slice(-2)]).toEqual([
    '│ first',
    `│ line ${leftOut}`,
    '│ line 299999',
    '│ last',
  ]);
  expect(lines.length).toBeLessThan(1000);
});

test("leaves out the host keys' pictures, but not the user's own key or table", () => {
  const mine = `| a table of mine |\n${keygen('/root/.ssh/id_ed25519.pub')}`;
  const routine = `ci-info: +---+\n${keygen('/etc/ssh/ssh_host_ed25519_key.pub')}`;
  expect(echoed([routine, 'hello\n', mine], outputFilter())).toBe(echoed(['hello\n', mine]));
});

test('leaves out what went well on the console, and keeps what did not', () => {
  const failure =
    '[FAILED] Failed to start ssh.service.\n[ 2.1] cloud-init[96]: ci-info: no authorized SSH keys\n';
  const routine =
    '[\u001b[32m  OK  \u001b[0m] Started dbus.\r\n         Starting ssh...\n[ 2.0] cloud-init[96]: ci-info: | lo |\n';
  expect(echoed([routine, failure], consoleFilter())).toBe(echoed([failure]));
});
