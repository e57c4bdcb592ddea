import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findHome } from '../store/home.ts';
import { Recording } from '../store/recording.ts';
import { recordExplanation } from './explain.ts';

const BANNER = "Cloud-init v. 25.1.4 running 'init' at Thu, 01 Jan 2026. Up 1 seconds.";
const FINISHED = 'Cloud-init v. 25.1.4 finished at Thu, 01 Jan 2026.';
const record = (message) => `2026-01-01 10:00:00,000 - util.py[DEBUG]: ${message}\n`;
const LOG = record(BANNER) + record(FINISHED);
const OUTPUT = `${BANNER}\ncp: cannot stat '/a': No such file or directory\n${FINISHED}\n`;
const SCRIPT = '#!/bin/sh\ncp /a /b\necho done\n';
const EMPTY_READ = 'Read 0 bytes from /var/lib/cloud/seed/nocloud/user-data';

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
  vi.stubEnv('FIRSTBOOT_HOME', folder);
});
afterEach(() => rmSync(folder, { recursive: true }));

const file = (name, content) => ({ name, bytes: Buffer.from(content) });
const explain = (logs, script) =>
  recordExplanation(findHome(), { logs, userData: script && { files: [file('a.sh', script)] } });
const causesOf = async (logs, script) => (await explain(logs, script)).state.outcome.causes;

async function archive(members) {
  const tar = pack();
  for (const [name, content] of Object.entries(members))
    tar.entry({ name: `cloud-init-logs/${name}` }, content);
  tar.finalize();
  return file('logs.tar.gz', gzipSync(await buffer(tar)));
}

test.for([
  ['bare', EMPTY_READ],
  ['as logged', record(EMPTY_READ)],
  ['from syslog', `Jan  1 10:00:00 web [CLOUDINIT] util.py[DEBUG]: ${EMPTY_READ}`],
  ['quoted in a mail', `> ${record(EMPTY_READ)}`],
  ['saved by PowerShell', Buffer.from(`\ufeff${record(EMPTY_READ).replace('\n', '\r\n')}`, 'utf16le')],
])('one line is enough: %s', async ([, excerpt]) => {
  expect(await causesOf([file('paste', excerpt)])).toMatchObject([
    { code: 'no-user-data', log: { source: 'cloud-init', line: 1 } },
  ]);
  expect(await causesOf([file('paste', excerpt)], SCRIPT)).toMatchObject([{ code: 'user-data-missing' }]);
});

test.for([
  ['two files', [file('a', OUTPUT), file('b', LOG)]],
  ['one paste', [file('a', LOG + OUTPUT)]],
  ['the other order', [file('a', OUTPUT + LOG)]],
  ['a compressed log', [file('a.gz', gzipSync(OUTPUT))]],
  ['a console', [file('a', OUTPUT.replace(/^(?=.)/gm, '[ 3.1] cloud-init[7]: '))]],
])('logs are told apart by their content: %s', async ([, logs]) => {
  expect(await causesOf(logs, SCRIPT)).toMatchObject([{ code: 'command-failed', file: 'a.sh', line: 2 }]);
});

test('an archive brings its own user-data, and the stored run keeps the verdict', async () => {
  const members = {
    'var/log/cloud-init.log': LOG,
    'var/log/cloud-init-output.log': OUTPUT,
    'user-data.txt': SCRIPT,
  };
  const { state, path } = await explain([await archive(members)]);
  expect(state.outcome.causes).toMatchObject([{ file: 'user-data', line: 2 }]);
  expect((await Recording.open(path)).state.outcome).toEqual(state.outcome);
  expect(await causesOf([await archive(members)], '#!/bin/sh\n')).toContainEqual(
    expect.objectContaining({ code: 'user-data-altered' }),
  );
});

test('rotated logs are read oldest first', async () => {
  const { state } = await explain([
    file('cloud-init.log', record(FINISHED)),
    file('cloud-init.log.1', record(BANNER)),
  ]);
  expect(state.outcome.verdict).toBe('ready');
});

test('what is no log is refused, and nothing is stored', async () => {
  const whole = await archive({ 'cloud-init.log': LOG });
  const bomb = Buffer.concat(Array(5).fill(gzipSync(Buffer.alloc(60 * 2 ** 20))));
  const refusals = [
    [file('blank', ' \n'), 'no-logs'],
    [await archive({ 'other.txt': 'x' }), 'no-logs'],
    [file('cut.tar.gz', whole.bytes.subarray(0, 60)), 'gzip-damaged'],
    [file('a.zip', 'PK\x03\x04\0\0'), 'not-a-log'],
    [file('bomb.gz', bomb), 'input-too-large'],
  ];
  for (const [input, code] of refusals) await expect(explain([input])).rejects.toMatchObject({ code });
  expect(readdirSync(folder)).toEqual([]);
});

test('the output alone shows that a boot was cut short', async () => {
  expect(await causesOf([file('a', `${BANNER}\n${BANNER}\n${FINISHED}\n`)])).toMatchObject([
    { code: 'cut-short' },
  ]);
});

test('spaces that a terminal adds to each line change nothing', async () => {
  const warning = record('Failed at merging in cloud config part from part-001: empty cloud config').replace(
    'DEBUG',
    'WARNING',
  );
  expect(await causesOf([file('a', (LOG + warning).replaceAll('\n', '   \n'))])).toMatchObject([
    { code: 'part-empty' },
  ]);
});

test.for([
  ['a byte order mark', `\ufeff${SCRIPT}`],
  ['base64', btoa(SCRIPT)],
])('user-data with %s is blamed for that only if the logs complain of it', async ([, saved]) => {
  expect(await causesOf([file('a.log', LOG), file('b.log', OUTPUT)], saved)).toMatchObject([
    { code: 'command-failed', line: 2 },
  ]);
  const complaint =
    "2026-01-01 10:00:00,000 - handlers[WARNING]: Unhandled non-multipart (text/x-not-multipart) userdata: 'b'x'...'\n";
  const { start, state } = await explain(
    [file('a.log', record(BANNER) + complaint + record(FINISHED))],
    saved,
  );
  expect([state.outcome.verdict, start.payload]).toEqual(['failed', Buffer.from(saved).toString('base64')]);
});
