// Real samples of each kind of input, and how one round makes a new input of them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { BOOT_CASES } from '../../../app/lint/cases/boot.ts';
import { CLOUD_CONFIG_CASES } from '../../../app/lint/cases/cloud-config.ts';
import { FORMAT_CASES } from '../../../app/lint/cases/formats.ts';
import { SHELL_CASES } from '../../../app/lint/cases/shell.ts';
import type { RunEvent } from '../../../app/run/events.ts';
import { WRAPPERS, edit, gzip, inJson } from './mutate.ts';
import type { Change, Dice } from './mutate.ts';
import type { Target } from './targets.ts';

function read(...patterns: string[]) {
  return globSync(patterns, { cwd: join(import.meta.dirname, '../../..'), absolute: true })
    .toSorted()
    .map((path) =>
      (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString('latin1'),
    );
}

const unpack = (data = '') => Buffer.from(data, 'base64').toString('latin1');

const USER_DATA = [
  ...read('e2e/corpus/*/user-data', 'assets/templates/*', 'assets/lessons/*/*/*.yaml'),
  ...[...BOOT_CASES, ...CLOUD_CONFIG_CASES, ...FORMAT_CASES, ...SHELL_CASES]
    .map(({ fault }) => Buffer.from(fault).toString('latin1'))
    .filter((text) => text.length < 10_000),
];
const RECORDINGS = read('assets/lessons/*/recording.ndjson.gz', 'e2e/formats/v1/data/runs/*.ndjson');
const BOOTS = RECORDINGS.flatMap((recording) => {
  const events: RunEvent[] = recording
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const logOf = (source: string) =>
    events
      .map((event) => (event.type === 'log' && event.source === source ? unpack(event.data) : ''))
      .join('');
  // Most of a log is routine, and changes to that would find little.
  const telling = logOf('cloud-init')
    .split(/(?<=\n)/)
    .filter(
      (line) => !/\[DEBUG\]/.test(line) || /handlers\.py|subp\.py|Cloud-init v|[Ff]ail|user-data/.test(line),
    );
  const userData = events[0]?.type === 'started' ? unpack(events[0].files[0]?.data) : '';
  return [telling.join('') + logOf('output'), logOf('output'), logOf('console')]
    .filter(Boolean)
    .map((log) => ({ log, userData }));
});
// What the lessons' boots do not print.
const TROUBLE = `Traceback (most recent call last):
  File "/usr/lib/python3/dist-packages/cloudinit/util.py", line 1, in a
cloudinit.subp.ProcessExecutionError: Unexpected error while running command.
Command: ['/var/lib/cloud/instance/scripts/runcmd']
Exit code: 127
/var/lib/cloud/instance/scripts/runcmd: 2: a: not found
/var/lib/cloud/instance/scripts/part-001: line 3: syntax error near unexpected token \`)'
E: Unable to locate package a
curl: (6) Could not resolve host: a.test
Job for a.service failed because the control process exited with error code.
2026-01-01 00:00:00,000 - util.py[WARNING]: Failed loading yaml blob. Invalid format at line 2 column 1: "a"
2026-01-01 00:00:00,000 - schema.py[WARNING]: Invalid cloud-config provided: runcmd.0: 1 is not valid
2026-01-01 00:00:00,000 - __init__.py[WARNING]: Unhandled non-multipart (text/x-not-multipart) userdata: 'a'
2026-01-01 00:00:00,000 - log_util.py[WARNING]: Running module write_files (<module 'a'>) failed
Jan  1 00:00:00 a google_metadata_script_runner[1]: startup-script: a
PASSWORD=hunter2 postgres://a:b@c/d Authorization: Bearer abcdefghijklmnop
`;
const LOGS = [TROUBLE, ...BOOTS.map(({ log }) => log)];

const MANIFEST = JSON.stringify({
  version: 1,
  parts: [{ file: 'a.yaml', type: 'text/cloud-config', merge: 'list(append)+dict()' }, { file: 'b.sh' }],
  attachments: [{ file: 'b.sh', path: '/opt/b.sh', mode: '0755' }],
  variables: { a: 'b', port: 80 },
  secrets: ['a'],
  checks: ['true'],
});
const RESOURCE = {
  address: 'aws_instance.web',
  type: 'aws_instance',
  values: { user_data: '#!/bin/sh\nid\n' },
};
const PLAN = JSON.stringify({
  format_version: '1.2',
  planned_values: { root_module: { resources: [RESOURCE], child_modules: [{ resources: [] }] } },
  resource_changes: [{ address: RESOURCE.address, change: { after_unknown: { user_data: true } } }],
});
const HOSTS = '# web\nweb.test\nadmin@192.0.2.1:2222 # db\nssh://a@[2001:db8::1]:22\n';
const LESSONS = read('assets/lessons/*/lesson.yaml');

type Maker = (dice: Dice, change: Change) => { text: string; other?: string };

const json =
  (sample: string): Maker =>
  (dice, change) => ({ text: dice.pick([change, inJson(change), inJson(change)])(sample, dice, [sample]) });

export const MAKERS: Record<Target, Maker> = {
  'user-data'(dice, change) {
    let text = change(dice.pick(USER_DATA), dice, USER_DATA);
    while (dice.below(4) === 0) {
      text = dice.pick(WRAPPERS)(text);
      if (dice.below(2) === 0) text = edit(text, dice, USER_DATA);
    }
    return dice.below(4) === 0 ? { text, other: dice.pick(BOOTS).log + TROUBLE } : { text };
  },

  log(dice, change) {
    const { log, userData } = dice.pick(BOOTS);
    const text = dice.below(2) === 0 ? change(log, dice, LOGS) : log + change(TROUBLE, dice, LOGS);
    return { text: dice.below(20) === 0 ? edit(gzip(text), dice, LOGS) : text, other: userData };
  },

  recording(dice, change) {
    const lines = dice.pick(RECORDINGS).trim().split('\n');
    const at = dice.below(4) === 0 ? 0 : dice.below(lines.length);
    if (dice.below(4) === 0) lines.splice(1 + at, 0, dice.pick(dice.pick(RECORDINGS).trim().split('\n')));
    if (dice.below(6) === 0) return { text: change(`${lines.join('\n')}\n`, dice, RECORDINGS) };
    lines[at] = inJson(change)(lines[at] ?? '', dice, LOGS);
    return { text: `${lines.join('\n')}\n` };
  },

  manifest: json(MANIFEST),
  plan: json(PLAN),
  lesson: (dice, change) => ({ text: change(dice.pick(LESSONS), dice, LESSONS) }),
  hosts: (dice, change) => ({ text: change(HOSTS, dice, [HOSTS]) }),
};
