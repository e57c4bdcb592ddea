// OpenTofu reads the exported files. It has no providers here, so the clouds' own resources are cut out.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import type { TestContext } from 'vitest';
import which from 'which';
import type { Placement } from '../../../app/contract/clouds.ts';
import { CLOUD_IDS, STARTUP_SCRIPT_TYPE } from '../../../app/contract/launch-terms.ts';
import type { CloudId, GzipMode } from '../../../app/contract/launch-terms.ts';
import type { UserData } from '../../../app/delivery/assemble.ts';
import { encode } from '../../../app/delivery/encode.ts';
import { exportTerraform } from '../../../app/export/terraform.ts';
import type { TerraformOptions } from '../../../app/export/terraform.ts';
import { compareDelivery } from '../../../app/run/compare-delivery.ts';
import { Desk } from '../../support/cli.ts';
import { skipUnless } from '../skip.ts';

const TOFU = process.env['FIRSTBOOT_TOFU'] || which.sync('tofu', { nothrow: true });
const HOST = '203.0.113.7';
const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 "me" ${at}';

/** Every string of up to five of the characters that HCL's scanner cares about. */
const SIGNS = [1, 2, 3, 4, 5].reduce(
  (all) => ['', ...all.flatMap((start) => ['$', '%', '{', '\\'].map((sign) => start + sign))],
  [''],
);
const HOSTILE = [
  '#!/bin/sh',
  `echo "\${HOME:-$$}" '%{http_code}' $\${x} \\n \\u0041 \`id\` é ✓ 🙂 \${~ x ~} %{ if true }`,
  'cat <<EOT\n\tindented  \nEOT\n  EOT_2\n}\nlocals {',
  ...SIGNS,
  '',
].join('\n');
const NFD = '#!/bin/sh\ntouch cafe\u0301\n';
const CONFIG = '#cloud-config\nruncmd:\n  - echo "${é}"\n';

const files = (...texts: string[]): UserData => ({
  files: texts.map((text, index) => ({ name: `part-${index}`, bytes: Buffer.from(text) })),
});
const startupScript = (text: string) => ({
  name: 'start.sh',
  bytes: Buffer.from(text),
  type: STARTUP_SCRIPT_TYPE,
});

const INPUTS: Record<string, { userData: UserData; gzip?: GzipMode }> = {
  hostile: { userData: files(HOSTILE) },
  unended: { userData: files('#!/bin/sh\necho 100% $') },
  crlf: { userData: files(`${HOSTILE.replaceAll('\n', '\r\n')}\u001B\u2028\uFEFF\u{E0001}\r`) },
  nfd: { userData: files(NFD) },
  multipart: { userData: files(CONFIG, HOSTILE, NFD) },
  gzip: { userData: files(CONFIG, HOSTILE), gzip: 'always' },
  startup: { userData: { files: [...files(CONFIG).files, startupScript(HOSTILE.trimEnd())] } },
};

/** The attribute of the instance, and what its Terraform provider puts into the API's field. */
const ATTRIBUTES: Record<CloudId, [name: string, toWire: (value: Buffer) => Buffer]> = {
  aws: ['user_data_base64', (value) => value],
  digitalocean: ['user_data', (value) => value],
  vultr: ['user_data', (value) => Buffer.from(value.toString('base64'))],
  ionos: ['user_data', (value) => value],
  google: ['"user-data"', (value) => value],
};

async function mainTf(userData: UserData, id: CloudId, options: Partial<TerraformOptions> = {}) {
  const [main] = await exportTerraform(userData, id, { name: '1 Web.yaml', checks: [], ...options });
  expect(main?.name).toBe('main.tf');
  return Buffer.from(main?.bytes ?? []).toString();
}

/** What needs no provider. The user's text comes last and is not looked into, as it may pass for a block. */
function takeApart(text: string) {
  const cut = text.indexOf('\n# What is sent.');
  const blocks = text.slice(0, cut).match(/^\w[^\n]* \{\n.*?^\}$/gms) ?? [];
  const find = (start: RegExp) => blocks.filter((block) => start.test(block)).join('\n');
  const instance = find(/^resource "\w+_(?:instance|droplet|server)"/);
  const address = /^resource "(\w+)" "(\w+)"/.exec(instance)?.slice(1).join('.') ?? '';
  return {
    values: `${find(/^(?:variable|locals|resource "terraform_data" "user_data")/).replace(/^( {2}host +=).*/m, `$1 "${HOST}"`)}\n${text.slice(cut)}`,
    expression: (name: string) => new RegExp(`^ +${name} += (.*)`, 'm').exec(instance)?.[1],
    /** With a stand-in for the instance that is replaced when it would be. */
    wait: [
      `resource "terraform_data" "instance" {\n${/^ {2}lifecycle \{\n.*\n/m.exec(instance)?.[0]}}\n}`,
      find(/^resource "terraform_data" "ready"/)
        .replace(/^ *depends_on.*/m, '')
        .replace(address, 'terraform_data.instance'),
    ].join('\n'),
  };
}

function openTofu(context: TestContext) {
  skipUnless(TOFU, 'it needs OpenTofu: put tofu on PATH, or name it in FIRSTBOOT_TOFU', context);
  const desk = new Desk();
  context.onTestFinished(() => desk.remove());
  const env = {
    HOME: desk.folder,
    PATH: `${join(desk.folder, 'bin')}${delimiter}${process.env['PATH']}`,
    TF_CLI_CONFIG_FILE: desk.write('tofu.rc', ''),
  };
  const tofu = (command: string, ...args: string[]) =>
    execa(TOFU, [command, '-no-color', ...args], { cwd: desk.folder, env, extendEnv: false });
  return { desk, tofu };
}

test('the attribute of each instance evaluates to the bytes that encode gives', async (context) => {
  const { desk, tofu } = openTofu(context);
  const expected: Record<string, unknown> = {};
  const modules = CLOUD_IDS.flatMap((id) =>
    Object.entries(INPUTS).map(([input, rest]) => ({ id, input, name: `${id}_${input}`, ...rest })),
  );
  for (const { id, input, name, userData, gzip } of modules) {
    const { values, expression } = takeApart(
      await mainTf(userData, id, { gzip, placement: { publicKey: KEY } }),
    );
    const outputs = [ATTRIBUTES[id][0], '"user-data-encoding"', '"startup-script"'].map(
      (attribute) => `base64encode(${expression(attribute) ?? '""'})`,
    );
    desk.write(`${name}/main.tf`, `${values}\noutput "sent" {\nvalue = [${outputs.join(', ')}]\n}\n`);
    desk.write(
      `${name}.tf`,
      `module "${name}" {\nsource = "./${name}"\n}\noutput "${name}" {\nvalue = module.${name}.sent\n}\n`,
    );
    // No HCL string holds NFD, so where the attribute takes text it has to be compressed.
    const isPacked = input === 'nfd' && id !== 'aws' && id !== 'ionos';
    const {
      wire,
      extraFields,
      startupScript: script,
    } = await encode(userData, id, { gzip: isPacked ? 'always' : gzip });
    expected[name] = [wire, extraFields['user-data-encoding'] ?? '', script ?? ''].map((value) =>
      Buffer.from(value).toString('latin1'),
    );
  }
  await tofu('init');
  await tofu('apply', '-auto-approve');
  const outputs = JSON.parse((await tofu('output', '-json')).stdout);
  for (const { id, name } of modules) {
    const [value, ...others] = outputs[name].value.map((base64: string) => Buffer.from(base64, 'base64'));
    expect(
      [ATTRIBUTES[id][1](value), ...others].map((bytes) => bytes.toString('latin1')),
      name,
    ).toEqual(expected[name]);
  }
});

test('every file parses, is formatted, and declares what it refers to', async (context) => {
  const { desk, tofu } = openTofu(context);
  const common = { sshFrom: ['me', '203.0.113.0/24'], openPorts: [80], jump: 'me@bastion', publicKey: KEY };
  const network = { ...common, subnet: 'net', securityGroups: ['a"${b}'], isPrivate: true };
  const placements: Record<CloudId, Partial<Placement>> = {
    aws: { ...network, role: 'web', diskGb: 30, image: 'ami-0123' },
    digitalocean: network,
    vultr: { ...network, user: 'linuxuser' },
    ionos: { ...common, size: '2c-4g' },
    google: { ...network, role: 'web@example.org', diskGb: 30 },
  };
  for (const id of CLOUD_IDS) {
    for (const [input, { userData, gzip }] of Object.entries(INPUTS))
      desk.write(`${id}-${input}.tf`, await mainTf(userData, id, { gzip, checks: [HOSTILE] }));
    for (const [index, placement] of [{}, placements[id]].entries()) {
      const text = await mainTf(files(CONFIG), id, { placement });
      desk.write(`${id}-${index}.tf`, text);
      const declared = [...text.matchAll(/^(variable|data|resource) "(\w+)"(?: "(\w+)")?/gm)].map(
        ([, kind, ...names]) =>
          [{ variable: 'var', data: 'data' }[String(kind)], ...names].filter(Boolean).join('.'),
      );
      const used = text.match(
        /\b(?:var|(?:data\.)?(?:aws|digitalocean|vultr|ionoscloud|google|terraform)_\w+)\.\w+/g,
      );
      expect(declared).toEqual(expect.arrayContaining(used ?? ['something']));
      expect(declared.filter((name) => name.startsWith('var.') && !used?.includes(name))).toEqual([]);
      expect(new Set(declared).size).toBe(declared.length);
    }
  }
  expect((await tofu('fmt', '-check', '-diff')).stdout).toBe('');
});

/** Each `apply` gives what a stand-in for firstboot was called with, or null if it was not. */
function waiting(context: TestContext) {
  const { desk, tofu } = openTofu(context);
  const record = `printf '%s\\0' "$@" >args; cat "$3" >config; cat >input; exit $(cat status)`;
  chmodSync(desk.write('bin/firstboot', `#!/bin/sh\n${record}\n`), 0o755);
  const read = (name: string) => readFileSync(join(desk.folder, name));
  const apply = async (text: string, status = 0) => {
    const { values, wait } = takeApart(text);
    desk.write('main.tf', `${wait}\n${values}`);
    desk.write('status', String(status));
    desk.write('args', '');
    await tofu('apply', '-auto-approve');
    const args = read('args').toString().split('\0').slice(0, -1);
    return args.length === 0
      ? null
      : { args: args.toSpliced(1, 2), config: read('config').toString(), input: read('input') };
  };
  return { desk, apply };
}

/** As `watch --expect` reads its input. */
async function deliveryOf(input: Buffer | undefined, held: Uint8Array) {
  const { payload } = await encode({ files: [{ name: '-', bytes: input ?? Buffer.alloc(0) }] }, 'sandbox');
  return (await compareDelivery(payload, held)).status;
}

test('the wait step hands firstboot the checks and the user-data, and no shell reads them', async (context) => {
  const { desk, apply } = waiting(context);
  desk.write('.ssh/id_ed25519.pub', `${KEY}\n`);
  const checks = ['test "$(exit 7)" = \'${HOME}\'; `false` %{x}\n\\', '--json'];
  const options = { checks, placement: { jump: 'me@$(bastion)', sshPort: 2222 } };
  const call = await apply(await mainTf(files(HOSTILE), 'aws', options));
  expect(call?.args).toEqual([
    'watch',
    '--expect',
    '-',
    '--port=2222',
    '--timeout=900',
    `--identity=${join(desk.folder, '.ssh/id_ed25519')}`,
    ...checks.map((check) => `--check=${check}`),
    '--',
    `ubuntu@${HOST}`,
  ]);
  expect(call?.config).toContain('ProxyJump me@$(bastion)\n');
  expect(await deliveryOf(call?.input, Buffer.from(HOSTILE))).toBe('verified');

  expect(await apply(await mainTf(files(HOSTILE), 'aws', options))).toBeNull();
  await expect(apply(await mainTf(files(CONFIG), 'aws', options), 2)).rejects.toThrow('exit status 2');
});

test('the wait step expects large, compressed and multipart user-data, and none for a startup script alone', async (context) => {
  const { apply } = waiting(context);
  const placement = { publicKey: KEY };
  const cases: [CloudId, UserData, GzipMode][] = [
    ['google', files(HOSTILE + '# padding\n'.repeat(22_000)), 'never'],
    ['google', files(CONFIG, NFD), 'always'],
    ['vultr', files(CONFIG, NFD), 'always'],
    ['aws', files('#!/bin/sh\necho @@var{a} @@@var{b}\n'), 'always'],
  ];
  for (const [id, userData, gzip] of cases) {
    const call = await apply(await mainTf(userData, id, { gzip, placement }));
    expect(await deliveryOf(call?.input, (await encode(userData, id, { gzip })).payload)).toBe('verified');
  }
  const alone = await apply(await mainTf({ files: [startupScript(HOSTILE)] }, 'google', { placement }));
  expect(alone?.args).toEqual(['watch', '--port=22', '--timeout=900', '--', `ubuntu@${HOST}`]);
});

test('text stays readable, and names and defaults come from the choices', async () => {
  const text = await mainTf(files(CONFIG), 'digitalocean', {
    placement: { region: 'ams3', sshFrom: ['198.51.100.4'] },
  });
  expect(text).toContain('#cloud-config\nruncmd:\n  - echo "$${é}"\n');
  for (const value of ['"web-yaml"', '"ams3"', '["198.51.100.4/32"]']) expect(text).toContain(`= ${value}\n`);
  const forMe = await mainTf(files(CONFIG), 'aws', { placement: { sshFrom: ['me'] } });
  expect(/^variable "ssh_from".*?^\}/ms.exec(forMe)?.[0]).not.toContain('default');
});

test.for<[string, CloudId, UserData, Partial<TerraformOptions>]>([
  ['empty-user-data', 'aws', files('\n'), {}],
  ['over-limit', 'aws', files(HOSTILE.repeat(3)), { gzip: 'never' }],
  ['not-exportable', 'vultr', files(NFD), { gzip: 'never' }],
  ['not-exportable', 'vultr', files(HOSTILE.repeat(100)), {}],
  ['not-exportable', 'google', { files: [startupScript(NFD)] }, {}],
  ['not-exportable', 'aws', files(CONFIG), { checks: [NFD] }],
  ['not-exportable', 'aws', files(CONFIG), { placement: { image: 'plan-9' } }],
])('it refuses what would not arrive as it is: %s on %s', async ([code, id, userData, options]) => {
  await expect(mainTf(userData, id, options)).rejects.toMatchObject({ code });
});
