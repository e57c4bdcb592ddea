import { expect, test } from 'vitest';
import { digestChunk, emptyDigest, lineCount, withLastLine } from './log-digest.ts';

const record = (level, message, logger = 'util.py') =>
  `2026-01-01 10:00:00,000 - ${logger}[${level}]: ${message}\n`;
const digest = (source, text) => digestChunk(emptyDigest(), source, Buffer.from(text));

test('the digest does not depend on where chunks end', () => {
  const bytes = Buffer.from(`chown: invalid user: ‘zoë’\r\n${record('WARNING', 'café')}last`);
  const byByte = [...bytes].reduce(
    (state, byte) => digestChunk(state, 'output', Uint8Array.of(byte)),
    emptyDigest(),
  );
  expect(byByte).toEqual(digestChunk(emptyDigest(), 'output', bytes));
  expect(byByte.boots[0].signs).toMatchObject([
    { program: 'chown', text: 'chown: invalid user: ‘zoë’', line: 1 },
  ]);
  expect(lineCount(byByte)).toBe(3);
});

test('an earlier digest is not changed by a later chunk', () => {
  const first = digest('output', 'cp: cannot stat a\n');
  const copy = structuredClone(first);
  digestChunk(first, 'output', Buffer.from('cp: cannot stat a\nmv: cannot stat b\n'));
  expect(first).toEqual(copy);
});

test('a complaint knows its module, its script and the lines that follow it', () => {
  const text = [
    record('DEBUG', 'start: modules-final/config-scripts-user: running', 'handlers.py'),
    record(
      'DEBUG',
      "Running command ['/var/lib/cloud/instance/scripts/runcmd'] with allowed return codes [0]",
    ),
    record('DEBUG', 'Unexpected error while running command.'),
    'Traceback (most recent call last):\n  File "a.py", line 1\nExit code: 3\n',
  ].join('');
  expect(digest('cloud-init', text).boots[0].complaints).toMatchObject([
    {
      line: 3,
      module: 'scripts_user',
      script: '/var/lib/cloud/instance/scripts/runcmd',
      detail: ['Exit code: 3'],
    },
  ]);
});

test('a flood stays bounded, and does not hide the failure after it', () => {
  const flood = Array.from(
    { length: 20_000 },
    (_, index) => `rm: cannot remove 'f${index}'\np${index}: cannot go\n`,
  );
  const result = digest('output', `${flood.join('')}${'x'.repeat(1e6)}\ncp: cannot stat 'a'\n`);
  expect(JSON.stringify(result).length).toBeLessThan(100_000);
  expect(result.boots[0].signs.at(-1)).toMatchObject({ program: 'cp', line: 40_002 });
});

test.for([
  'error',
  'ERROR: 0 problems',
  'Setting up libgpg-error0:amd64 (1.51-4) ...',
  'debconf: unable to initialize frontend: Dialog',
  'sudo: unable to resolve host web: Name or service not known',
  'useradd: warning: the home directory /srv already exists.',
  '/opt/a.sh: line 4: 77 Terminated sleep 5',
  'ERROR:root:caught\nTraceback (most recent call last):\n  File "/opt/a.py", line 2\nKeyError: 1',
])('%j is no sign of failure', (line) => {
  expect(digest('output', `${line}\n`).boots[0].signs).toEqual([]);
});

test('a last line without a line end is read on demand', () => {
  const open = digest('output', "\x1b[31mcp: cannot stat 'a'\x1b[0m");
  expect(open.boots).toEqual([]);
  expect(withLastLine(open, 'output').boots[0].signs).toMatchObject([{ text: "cp: cannot stat 'a'" }]);
});
