import { rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, test } from 'vitest';
import { sha256 } from '../../app/userdata/bytes.ts';
import { Desk } from '../support/cli.ts';

const GOOD = '#cloud-config\nfinal_message: café\n';
const GOOD_BASE64 = Buffer.from(GOOD).toString('base64');
const resources = [
  { address: 'aws_launch_template.web', type: 'aws_launch_template', values: { user_data: GOOD_BASE64 } },
];

// These commands only read, so one desk serves every test.
const desk = new Desk();
desk.write('good.yaml', GOOD);
desk.write('twice.yaml', '#cloud-config\nruncmd: [id]\nruncmd: [date]\n');
desk.write('bashism.yaml', '#cloud-config\nruncmd: [source /a]\n');
desk.write('latin1.sh', Buffer.from('#!/bin/sh\necho é\n', 'latin1'));
desk.write(
  'large.sh',
  `#!/bin/sh\n${Array.from({ length: 900 }, (_, at) => `# ${sha256(Buffer.from(`${at}`))}\n`).join('')}`,
);
desk.write('web.tftpl', '#cloud-config\nhostname: ${name}\n');
desk.write(
  'plan.json',
  JSON.stringify({ format_version: '1.2', planned_values: { root_module: { resources } } }),
);
desk.write('site/base.yaml', '#cloud-config\nhostname: @var{name}\n');
desk.write('site/setup.sh', '#!/bin/sh\nid\n');
desk.write(
  'site/firstboot.json',
  JSON.stringify({ version: 1, parts: [{ file: 'base.yaml' }, { file: 'setup.sh' }] }),
);
afterAll(() => rmSync(desk.folder, { recursive: true }));

describe.concurrent('check', () => {
  test.for([
    ['good.yaml plan.json#aws_launch_template.web', 0, []],
    ['good.yaml twice.yaml', 1, ['twice.yaml:3 error duplicate-key']],
    ['bashism.yaml', 0, ['bashism.yaml:2 warning bashism']],
    ['bashism.yaml --target ubuntu', 1, ['bashism.yaml:2 error bashism']],
    ['large.sh --provider aws', 1, ['large.sh:null error over-limit']],
    ['latin1.sh --provider vultr', 1, ['latin1.sh:2 error not-utf-8', 'latin1.sh:null error not-text']],
    ['site', 1, ['site/base.yaml:2 error variable-not-set']],
    ['site web.tftpl --var name=web', 0, []],
    ['-', 1, ['stdin:null error empty-user-data']],
  ] as const)('%s exits %i', async ([args, code, expected], { expect }) => {
    const { exitCode, json } = await desk.json(['check', ...args.split(' ')]);
    const findings = json.findings.map(
      (one: Record<string, string>) => `${one.file}:${one.line} ${one.severity} ${one.rule}`,
    );
    expect([exitCode, findings]).toEqual([code, expected]);
  });

  test('prints one line for each finding, and its summary to stderr', async ({ expect }) => {
    const { stdout, stderr } = await desk.run(['check', 'twice.yaml']);
    expect(stdout).toMatch(/^twice\.yaml:3: error: .+ \[duplicate-key\]\n$/);
    expect(stderr).toContain('1 error');
  });
});

describe.concurrent('encode and decode', () => {
  test('encode prints the wire value and nothing else', async ({ expect }) => {
    const { stdout, stderr } = await desk.run(['encode', '-', '--provider', 'aws'], {
      input: `\ufeff${GOOD}`,
    });
    expect(stdout).toBe(GOOD_BASE64);
    expect(stderr).toContain('Remove the byte order mark');
  });

  test('encode --json describes the value and the limit', async ({ expect }) => {
    expect((await desk.json(['encode', 'plan.json', '--provider', 'vultr'])).json).toMatchObject({
      provider: 'vultr',
      field: 'user_data',
      wire: GOOD_BASE64,
      payload: { sha256: sha256(Buffer.from(GOOD)) },
      limit: { status: 'unknown', bytes: null },
      steps: [{ id: 'source' }, { id: 'base64' }],
    });
  });

  test('a project comes back as its parts', async ({ expect }) => {
    const { stdout } = await desk.run([
      'encode',
      'site',
      '--var',
      'name=web',
      '--provider',
      'aws',
      '--gzip',
      'always',
    ]);
    expect((await desk.json(['decode', '-'], { input: stdout })).json).toMatchObject({
      layers: [{ kind: 'base64' }, { kind: 'gzip' }, { kind: 'mime' }],
      problems: [],
      parts: [
        { type: 'text/cloud-config', content: '#cloud-config\nhostname: web\n' },
        { type: 'text/x-shellscript', content: '#!/bin/sh\nid\n' },
      ],
    });
  });

  test('decode prints the content, and names double encoding on stderr', async ({ expect }) => {
    const { stdout, stderr, exitCode } = await desk.run(['decode', '-'], { input: btoa(GOOD_BASE64) });
    expect([exitCode, stdout]).toEqual([0, GOOD]);
    expect(stderr).toContain('double-base64');
  });
});

test.concurrent.for([
  ['check missing.yaml', 65, 'unreadable-file', ''],
  ['check good.yaml --provider nimbus', 64, 'usage', ''],
  ['check -', 65, 'input-too-large', gzipSync(Buffer.alloc(9 * 2 ** 20))],
  ['encode good.yaml', 64, 'usage', ''],
  ['encode large.sh --provider aws', 65, 'over-limit', ''],
  ['encode site --provider aws', 65, 'unset-variable', ''],
  ['encode - --provider aws', 65, 'empty-user-data', ''],
  ['decode -', 65, 'gzip-ruined', gzipSync(GOOD).toString()],
] as const)('%s exits %i with %s', async ([args, exitCode, code, input], { expect }) => {
  expect(await desk.json(args.split(' '), { input })).toMatchObject({
    exitCode,
    json: { error: { code, message: expect.any(String) } },
  });
});
