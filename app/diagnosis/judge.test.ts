import { describe, expect, test } from 'vitest';
import { compareDelivery } from '../run/compare-delivery.ts';
import { fold, startRun } from '../run/fold.ts';
import { toStoredFile } from '../run/stored-files.ts';
import { judge } from './judge.ts';

const SCRIPTS = '/var/lib/cloud/instance/scripts';
const KEY = `SHA256:${'a'.repeat(43)}`;
const OTHER_KEY = `SHA256:${'b'.repeat(43)}`;

const record = (message, level = 'DEBUG', logger = 'util.py') =>
  `2026-01-01 10:00:00,000 - ${logger}[${level}]: ${message}`;
const mark = (edge, module) =>
  record(
    `${edge}: modules-final/${module}: ${edge === 'finish' ? 'SUCCESS' : 'running'}`,
    'DEBUG',
    'handlers.py',
  );
const inModule = (module, ...lines) => [mark('start', module), ...lines, mark('finish', module)];
const banner = (stage, up = 1) =>
  `Cloud-init v. 25.1.4 running '${stage}' at Thu, 01 Jan 2026. Up ${up} seconds.`;
const FINISHED = 'Cloud-init v. 25.1.4 finished at Thu, 01 Jan 2026.';
const bootStart = (id = 'i-1', up = 1) => [
  record(banner('init-local', up)),
  record(`[local] init will now be targeting instance id: ${id}. new=True`),
  record(banner('init', up)),
];
const boot = (lines = [], id = 'i-1', up = 1) => [...bootStart(id, up), ...lines, record(FINISHED)];
const runs = (name) => record(`Running command ['${SCRIPTS}/${name}'] with allowed return codes [0]`);
const exits = (name, status) => [
  ...inModule(
    'config-scripts_user',
    runs(name),
    record('Unexpected error while running command.'),
    `Command: ['${SCRIPTS}/${name}']`,
    `Exit code: ${status}`,
  ),
  record('Running module scripts_user (<module>) failed', 'WARNING'),
];

const log = (source, lines) => ({
  type: 'log',
  source,
  generation: 0,
  offset: 0,
  data: Buffer.from(`${lines.join('\n')}\n`).toString('base64'),
});
const output = (...lines) => log('output', [banner('init-local'), ...lines, FINISHED]);
const status = (fields = {}) => ({
  type: 'cloud-init',
  presence: 'present',
  instanceId: 'i-1',
  stages: {
    'init-local': 'done',
    init: 'done',
    'modules-config': 'done',
    'modules-final': fields.hasEnded === false ? 'running' : 'done',
  },
  errors: [],
  warnings: [],
  hasEnded: true,
  ...fields,
});
const CONNECTED = { type: 'connected', user: 'debian', hostKey: KEY, isPrivileged: true, bootId: '1' };
const settled = (...events) => [CONNECTED, status(), ...events, { type: 'settled', units: [] }];
const held = async (sent, text) => ({
  type: 'delivery',
  ...(await compareDelivery(sent === null ? null : Buffer.from(sent), Buffer.from(text))),
  data: null,
});

/** The verdict, then each cause and note as `code:line`. */
async function judged(userData, events, fields = {}) {
  const files =
    userData === null ? [] : [{ name: 'mine', bytes: Buffer.from(userData), lineMap: fields.lineMap }];
  const stored = files.map(toStoredFile);
  const start = {
    type: 'started',
    at: 0,
    provider: null,
    files: stored,
    payload: stored[0]?.data ?? null,
    checks: [],
    ...fields,
  };
  const outcome = await judge(
    events.reduce((state, event) => fold(state, { at: 1, ...event }), startRun(start)),
    files,
  );
  const short = ({ code, line }) => (line === null ? code : `${code}:${line}`);
  return {
    ...outcome,
    all: [outcome.verdict, ...outcome.causes.map(short)],
    noted: outcome.notes.map(short),
  };
}

const SCRIPT = '#!/bin/sh\ntrue\n';

describe('access', () => {
  test.for([
    ['refused', 'ssh-refused'],
    ['filtered', 'ssh-filtered'],
    ['unresolved', 'ssh-unresolved'],
    ['closed', 'ssh-closed'],
    ['denied', 'ssh-locked-out'],
    ['host-key', 'host-key-changed'],
  ])('a login that fails as %s is %s', async ([reason, code]) => {
    expect((await judged(SCRIPT, [{ type: 'login-failed', reason, message: 'no' }])).all).toEqual([
      'unreachable',
      code,
    ]);
  });

  test('a lost login points at the firewall command', async () => {
    const { all } = await judged('#!/bin/sh\ntrue\nufw --force enable\n', [
      CONNECTED,
      { type: 'disconnected' },
    ]);
    expect(all).toEqual(['unreachable', 'ssh-lost:3']);
  });

  test('an instance that was removed is not blamed on SSH', async () => {
    expect((await judged(SCRIPT, [{ type: 'provider-state', state: 'gone' }])).all).toEqual([
      'unreachable',
      'instance-gone',
    ]);
  });

  test("the login's key is compared with the console's whole block of fingerprints, and nothing else", async () => {
    const [begin, end] = ['BEGIN', 'END'].map((edge) => `-----${edge} SSH HOST KEY FINGERPRINTS-----`);
    const line = (key) => `256 ${key} root@web (ED25519)`;
    const withConsole = async (...lines) => (await judged(SCRIPT, settled(log('console', lines)))).all;
    expect(await withConsole(begin, line(OTHER_KEY), end)).toEqual(['unreachable', 'host-key-mismatch']);
    expect(await withConsole(begin, line(OTHER_KEY), line(KEY), end)).toEqual(['ready']);
    expect(await withConsole(begin, line(OTHER_KEY))).toEqual(['ready']);
    expect(await withConsole(line(OTHER_KEY))).toEqual(['ready']);
  });

  test('sshd that waits for a slow bootcmd points at it', async () => {
    const events = [
      log('console', [`cloud-init[70]: ${banner('init')}`]),
      { type: 'login-failed', reason: 'refused', message: 'no' },
    ];
    expect((await judged('#cloud-config\nbootcmd: [sleep 900]\n', events)).all).toEqual([
      'unreachable',
      'ssh-refused:2',
    ]);
  });

  test('an error on the console outranks the login that it prevented', async () => {
    const lines = [banner('init-local'), record('Running module users_groups (<module>) failed', 'WARNING')];
    const events = [
      log(
        'console',
        lines.map((line) => `[ 3.1] cloud-init[70]: ${line}\r`),
      ),
      { type: 'login-failed', reason: 'denied', message: 'no' },
    ];
    expect((await judged('#cloud-config\nusers: [default]\n', events)).all).toEqual([
      'failed',
      'module-failed:2',
      'ssh-locked-out',
    ]);
  });
});

describe('waits', () => {
  test('a stall names the module, the process and its line', async () => {
    const { all, causes } = await judged('#!/bin/sh\nsleep 1\nsleep 900\nsleep 2\n', [
      CONNECTED,
      status({ hasEnded: false }),
      log('cloud-init', [...bootStart(), mark('start', 'config-scripts_user'), runs('part-001')]),
      { type: 'processes', commands: [`/bin/sh ${SCRIPTS}/part-001`, 'sleep 900'] },
    ]);
    expect(all).toEqual(['timed-out', 'cloud-init-stuck:3']);
    expect(causes[0].message).toMatch(/scripts_user.*sleep 900/);
  });

  test('a reboot that has not come is not ready', async () => {
    const events = [
      CONNECTED,
      status(),
      log('cloud-init', boot([record('After pid 9 ends, will execute: shutdown -r +30')])),
    ];
    expect((await judged('#cloud-config\npower_state: {mode: reboot}\n', events)).all).toEqual([
      'timed-out',
      'reboot-pending:2',
    ]);
  });

  test.for(['absent', 'disabled', 'killed'])('cloud-init that is %s has failed', async (presence) => {
    expect((await judged(SCRIPT, settled(status({ presence, hasEnded: false })))).all).toEqual([
      'failed',
      `cloud-init-${presence}`,
    ]);
  });

  test('checks fail, hang or never start', async () => {
    const result = (command, exitCode) => ({ type: 'check', command, exitCode, output: '', attempts: 1 });
    const events = [...settled(), result('a', 0), result('b', 1), result('c', null)];
    const { all } = await judged(SCRIPT, events, { checks: ['a', 'b', 'c', 'd'] });
    expect(all).toEqual(['failed', 'check-failed', 'check-unfinished', 'check-unfinished']);
  });
});

describe('delivery', () => {
  test('dropped and altered user-data is not delivered', async () => {
    expect((await judged(SCRIPT, settled(await held(SCRIPT, '')))).all).toEqual([
      'not-delivered',
      'user-data-missing',
    ]);
    expect((await judged(SCRIPT, settled(await held(SCRIPT, 'x')))).all).toEqual([
      'not-delivered',
      'user-data-altered',
    ]);
  });

  test('a watched guest without user-data says so first, unless that is allowed', async () => {
    const events = settled(await held(null, ''));
    const failing = [...events, { type: 'check', command: 'a', exitCode: 1, output: '', attempts: 1 }];
    expect((await judged(null, events)).all).toEqual(['degraded', 'no-user-data']);
    expect((await judged(null, failing, { checks: ['a'] })).all).toEqual([
      'failed',
      'no-user-data',
      'check-failed',
    ]);
    expect((await judged(null, events, { allowEmpty: true })).all).toEqual(['ready']);
  });
});

describe('a command in the middle of a script', () => {
  const CANNOT_COPY = "cp: cannot stat '/a': No such file or directory";
  const printing = (body, ...lines) =>
    judged(`#!/bin/bash\n${body}\necho end\n`, settled(log('cloud-init', boot()), output(...lines)));

  test.for([
    ['cp /a /b', 2],
    ['cp /x /y\nsudo cp /a /b', 3],
    ['cp /a /b && echo copied', 2],
    ['cp "$FROM" /b', 2],
    ['f() {\n  cp /a /b\n}\nf', 3],
    ['su app -c "cp /a /b"', 2],
    ['run() { "$@"; }\nrun cp /a /b', 3],
    ['test -f /b || cp /a /b', 2],
    ['set -e\ncp /a /b | cat', 3],
    ['set -e\nset +e\ncp /a /b', 4],
    ['main() { cp /a /b; echo ok; }\nmain || exit 1', 2],
    ['{ cp /a /b; echo ok; } || exit 1', 2],
  ])('fails in %j', async ([body, line]) => {
    const { all, causes } = await printing(body, CANNOT_COPY);
    expect(all).toEqual(['degraded', `command-failed:${line}`]);
    expect(causes[0]).toMatchObject({ evidence: CANNOT_COPY, log: { source: 'output', line: 2 } });
  });

  test.for([
    'cp /a /b || true',
    'cp /a /b || cp /a /b',
    'if cp /a /b; then :; fi',
    '! cp /a /b',
    'until cp /a /b; do sleep 1; done',
    'for i in 1 2; do cp /a /b && break; done',
    'cp /a /b\nstatus=$?',
    'f() { cp /a /b; }\nf || echo no',
    'retry() { "$@" || "$@"; }\nretry cp /a /b',
    'set -e\ncp "$X" /b',
    'cp /x /y\n./installer',
    `echo "${CANNOT_COPY}"`,
  ])('is no cause in %j', async (body) => {
    expect((await printing(body, CANNOT_COPY)).all).toEqual(['ready']);
  });

  test('a function that ends in a test only answers a question', async () => {
    const script = 'exists() { id "$1"; }\nexists app && echo there';
    expect((await printing(script, "id: 'app': no such user")).all).toEqual(['ready']);
  });

  test('a fallback that fails too is a cause', async () => {
    expect((await printing('cp /a /b ||\n  cp /a /b', CANNOT_COPY, CANNOT_COPY)).all).toEqual([
      'degraded',
      'command-failed:3',
    ]);
  });

  test('curl has failed once its retries are used up', async () => {
    const timeout = (ms) => `curl: (28) Failed to connect to host port 80 after ${ms} ms`;
    expect((await printing('curl --retry 1 http://host/', timeout(5))).all).toEqual(['ready']);
    expect((await printing('curl --retry 1 http://host/', timeout(5), timeout(6))).verdict).toBe('degraded');
  });

  test('a script that hides its errors gets a note', async () => {
    expect((await printing('exec >/var/log/mine 2>&1')).noted).toEqual(['output-redirected:2']);
    expect((await printing('exec > >(tee /var/log/mine) 2>&1')).noted).toEqual([]);
  });

  test('lines are those of the saved file', async () => {
    const { all } = await judged('#!/bin/sh\ncp /a /b\n', settled(output(CANNOT_COPY)), { lineMap: [1, 7] });
    expect(all).toEqual(['degraded', 'command-failed:7']);
  });
});

describe('a script that fails', () => {
  test.for([
    ['#!/bin/sh\nmkdir /a\ngrep -q x /a/b\n', 1, 'script-failed:3'],
    ['#!/bin/sh\ntest -d /a || exit 3\ntest -d /b || exit 4\necho\n', 4, 'script-failed:3'],
    ['#!/bin/sh -e\necho a\ngrep -q x /a\necho b\n', 1, 'script-failed:3'],
    // Either could have been it, and a guess would send the user to the wrong line.
    ['#!/bin/sh -e\nmkdir /a\ngrep -q x /a/b\n', 1, 'script-failed'],
  ])('%j with status %i', async ([script, exitCode, expected]) => {
    expect((await judged(script, settled(log('cloud-init', boot(exits('part-001', exitCode)))))).all).toEqual(
      ['failed', expected],
    );
  });

  test('is known from the status alone, without sudo', async () => {
    const errors = [
      "('scripts_user', RuntimeError('Runparts: 1 failures (runcmd) in 1 attempted commands'))",
    ];
    const { all, causes } = await judged(null, settled(status({ errors })));
    expect(all).toEqual(['failed', 'script-failed']);
    expect(causes[0].message).toContain('runcmd');
  });

  test('an error of no known form still fails the run', async () => {
    expect((await judged(SCRIPT, settled(status({ errors: ['out of cheese'] })))).all).toEqual([
      'failed',
      'cloud-init-error',
    ]);
  });
});

describe('boots', () => {
  test("a golden image's old boots are history", async () => {
    const logs = [
      log('cloud-init', [...boot(exits('part-001', 1), 'i-old', 9), ...boot()]),
      log('output', [
        banner('init-local', 9),
        `${SCRIPTS}/part-001: 2: true: not found`,
        banner('init-local'),
      ]),
    ];
    expect((await judged(SCRIPT, settled(...logs))).all).toEqual(['ready']);
  });

  test('a clean boot of the same instance erases nothing', async () => {
    const logs = log('cloud-init', [...boot(exits('part-001', 1)), ...boot([], 'i-1', 2)]);
    expect((await judged(SCRIPT, settled(logs))).verdict).toBe('failed');
  });

  test.for(['/usr/lib/python3.13/selectors.py', '<frozen importlib._bootstrap>'])(
    'a reboot that stops cloud-init in %s after the scripts is no error',
    async (file) => {
      const stopped = [
        mark('start', 'config-keys_to_console'),
        record(`  Filename: ${file}`, 'ERROR'),
        record('failed stage modules-final', 'ERROR'),
      ];
      const logs = log('cloud-init', [...bootStart(), ...stopped, ...boot([], 'i-1', 2)]);
      expect(
        (await judged('#!/bin/sh\nreboot\n', settled(logs, status({ errors: ['sys.exit(1) called'] })))).all,
      ).toEqual(['ready']);
    },
  );

  test('a reset cuts a script short, unless the reboot was its last step', async () => {
    const logs = log('cloud-init', [
      ...bootStart(),
      mark('start', 'config-scripts_user'),
      runs('part-001'),
      ...boot([], 'i-1', 2),
    ]);
    expect((await judged('#!/bin/sh\nreboot -f\ntouch /a\n', settled(logs))).all).toEqual([
      'degraded',
      'cut-short:2',
    ]);
    expect((await judged('#!/bin/sh\ntouch /a\nreboot -f\n', settled(logs))).all).toEqual(['ready']);
  });
});

describe('whose warning it is', () => {
  const CONFIG = '#cloud-config\nntp:\n  enabled: true\n';
  const warned = (userData, ...lines) => judged(userData, settled(log('cloud-init', boot(lines))));
  const warning = (text) => record(text, 'WARNING');

  test("a module's warning counts if the user-data drives the module", async () => {
    expect((await warned(CONFIG, ...inModule('config-ntp', warning('odd')))).all).toEqual([
      'degraded',
      'cloud-init-warning:2',
    ]);
    expect(await warned(CONFIG, ...inModule('config-growpart', warning('odd')))).toMatchObject({
      all: ['ready'],
      noted: ['cloud-init-warning'],
    });
  });

  test('ignored vendor-data is a note', async () => {
    const ignored = warning("Unhandled non-multipart (text/x-not-multipart) userdata: 'b'x'...'");
    expect((await warned(CONFIG, ...inModule('consume-vendor-data', ignored))).all).toEqual(['ready']);
    expect((await warned('x', ...inModule('consume-user-data', ignored))).all).toEqual([
      'failed',
      'user-data-ignored:1',
    ]);
  });

  test('a schema warning needs both the log and a fault in the user-data', async () => {
    const invalid = warning('cloud-config failed schema validation!');
    expect((await warned(CONFIG, invalid)).all).toEqual(['ready']);
    expect((await warned(`${CONFIG}pakages: []\n`)).all).toEqual(['ready']);
    expect((await warned(`${CONFIG}pakages: []\n`, invalid)).all).toEqual(['degraded', 'schema-invalid:4']);
  });

  test('a failed unit counts if the user-data started or installed it', async () => {
    const unit = (name, startedInFinalStage) => ({
      name,
      trouble: 'failed',
      startedInFinalStage,
      journal: 'bad',
    });
    const units = [unit('nginx.service', true), unit('job.service', false), unit('motd.service', true)];
    const config = '#cloud-config\npackages: [nginx]\nruncmd:\n  - systemctl enable --now job.timer\n';
    expect(await judged(config, [CONNECTED, status(), { type: 'settled', units }])).toMatchObject({
      all: ['degraded', 'service-failed:2', 'service-failed:4'],
      noted: ['service-failed'],
    });
  });
});

test('saved logs are ready only if they show a whole boot', async () => {
  const explained = async (lines) =>
    (await judged(null, [log('cloud-init', lines), { type: 'saved-logs' }])).all;
  expect(await explained(boot())).toEqual(['ready']);
  expect(await explained(bootStart())).toEqual(['timed-out', 'log-incomplete']);
  expect(await explained([record(FINISHED)])).toEqual(['timed-out', 'log-incomplete']);
  expect(await explained([...boot(), ...bootStart('i-1', 2)])).toEqual(['timed-out', 'log-incomplete']);
});
