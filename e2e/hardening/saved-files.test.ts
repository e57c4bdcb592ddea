// Every file that a command reads, as Windows saves it, in a folder and with a data folder that people name.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TestContext } from 'vitest';
import { generateKeyPair } from '../../main/ssh/keys.ts';
import { onCloud } from '../clouds/booted/on-cloud.ts';
import { ledgerOf } from '../clouds/desk.ts';
import { Desk } from '../support/cli.ts';
import { Machine, homeAt } from '../support/machine.ts';
import { LESSONS, joinedLogs, lessonEvents, toLines } from '../support/recordings.ts';
import { inWindow } from './rig.ts';

const FOLDER = "Zoë's Übung (50% fertig) #1";
const CONFIG = '#cloud-config\nruncmd:\n  - echo "héllo ✓"\n';
const SCRIPT = '#!/bin/sh\necho done > /var/tmp/done\n';
const MANIFEST = JSON.stringify({ version: 1, parts: [{ file: 'ä b.yaml' }, { file: 'ç d.sh' }] }, null, 2);
const PLAN = JSON.stringify(
  {
    format_version: '1.2',
    values: { root_module: { resources: [{ address: 'aws_instance.web', values: { user_data: CONFIG } }] } },
  },
  null,
  2,
);
const LESSON = '8-failure-that-says-done';

const withCrlf = (text: string) => text.replaceAll('\n', '\r\n');
const fromWindows = (text: string) => `\ufeff${withCrlf(text)}`;

function furnish(desk: Desk) {
  desk.env['FIRSTBOOT_HOME'] = join(desk.folder, FOLDER, 'dätä 日本');
  return (name: string, text: string) => desk.write(join(FOLDER, name), fromWindows(text));
}

function newDesk({ onTestFinished }: TestContext) {
  const desk = new Desk();
  onTestFinished(() => desk.close());
  return { desk, save: furnish(desk) };
}

test.concurrent('check, encode, decode and export read files, projects and plans', async (context) => {
  const { desk, save } = newDesk(context);
  const [config, script] = [save('ä b.yaml', CONFIG), save('ç d.sh', SCRIPT)];
  const encode = async (path: string) => (await desk.run(['encode', path, '--provider=digitalocean'])).stdout;
  // The mark would make cloud-init ignore the file. The line ends it mends by itself, so they are sent.
  expect(await encode(config)).toBe(withCrlf(CONFIG));
  expect(await encode(script)).toBe(withCrlf(SCRIPT));
  expect(await encode(save('plän.json', PLAN))).toBe(CONFIG);

  const { findings } = (await desk.json(['check', script])).json;
  expect(findings).toContainEqual(expect.objectContaining({ file: script, line: 1, severity: 'error' }));
  const wrapped = btoa(SCRIPT).replace(/.{20}/g, '$&\n');
  expect((await desk.run(['decode', save('bäse 64.txt', wrapped)])).stdout).toBe(SCRIPT);

  const out = join(desk.folder, FOLDER, 'mäin.tf');
  const project = save('firstboot.json', MANIFEST);
  const flags = ['--format=terraform', '--provider=digitalocean', '--region=ams3', '--size=s', '--image=i'];
  const { stderr, exitCode } = await desk.run(['export', 'project', project, ...flags, `--out=${out}`]);
  expect(exitCode, stderr).toBe(0);
  expect(readFileSync(out, 'utf8')).toMatch(/^[^\r\ufeff]*digitalocean_droplet[^\r\ufeff]*$/);
});

test.concurrent('explain, replay and the window read logs, recordings and lessons', async (context) => {
  const { desk, save } = newDesk(context);
  const events = lessonEvents(LESSON);
  const logs = joinedLogs(events.filter(({ source }) => source === 'output'));
  const userData = readFileSync(join(LESSONS, LESSON, 'start/shop.yaml'), 'utf8');
  const explain = async (write: typeof save) => {
    const { json } = await desk.json([
      'explain',
      write('lög', logs),
      `--user-data=${write('shöp', userData)}`,
    ]);
    return [json.verdict, json.causes.map(({ code, line, evidence }: never) => [code, line, evidence])];
  };
  const clean = await explain((name, text) => desk.write(name, text));
  expect(clean[0]).toBe('degraded');
  expect(await explain(save)).toEqual(clean);

  const played = await desk.json(['replay', save('rün 1.ndjson', toLines(events)), '--speed=1000']);
  expect(played.json.verdict).toBe('failed');

  const lesson = readFileSync(join(LESSONS, LESSON, 'lesson.yaml'), 'utf8');
  const folder = join(save('lëçon/lesson.yaml', lesson), '..');
  await inWindow(desk, async (api) => {
    const [ours] = (await api.lessons.list({ folder: join(LESSONS, LESSON) })).lessons;
    expect(await api.lessons.list({ folder })).toEqual({
      lessons: [{ ...ours, folder, hasRecording: false }],
      problems: [],
    });
  });
});

test.concurrent('a project launches, and OpenSSH finds its key in the data folder', async (context) => {
  const { desk, save } = newDesk(context);
  save('ä b.yaml', CONFIG);
  save('ç d.sh', SCRIPT);
  const project = join(save('firstboot.json', MANIFEST), '..');
  const upload = `--upload=${save('nötes 1.txt', 'a\n')}:/var/tmp/`;
  const check = "--check=test -s /var/tmp/done -a -s '/var/tmp/nötes 1.txt'";
  const { json, stderr } = await desk.json(['launch', project, '--offline', upload, check]);
  expect([json.verdict, json.delivery?.status], stderr).toEqual(['ready', 'verified']);
  expect(await desk.run(['ssh', json.id, 'cat', '/var/tmp/done'])).toMatchObject({ stdout: 'done\n' });
  expect((await desk.run(['export', 'run', json.id, '--format=markdown'])).stdout).toContain('héllo ✓');
});

test.concurrent('watch reads a hosts file, a key, a configuration and known hosts', async (context) => {
  const { desk, save } = newDesk(context);
  const machine = await Machine.boot(withCrlf(SCRIPT));
  context.onTestFinished(() => machine.destroy());
  await machine.hasBooted();
  const key = save('schlüssel 1', machine.key.privateKey);
  chmodSync(key, 0o600);
  const [host, known] = [`[127.0.0.1]:${machine.relay.port}`, desk.write('knöwn hosts', '')];
  const hostKey = await machine.run('cat /etc/ssh/ssh_host_ed25519_key.pub');
  desk.write('knöwn hosts', fromWindows(`${host} ${hostKey.trim()}\n`));
  const config = `Host web\n HostName 127.0.0.1\n Port ${machine.relay.port}\n User debian\n StrictHostKeyChecking yes\n UserKnownHostsFile "${known}"\n`;
  const files = [`--hosts=${save('hösts', 'web\n')}`, '-i', key, '-F', save('cönfig', config)];
  const { json, stderr } = await desk.json(['watch', ...files, `--expect=${save('é.sh', SCRIPT)}`], {
    env: homeAt(desk),
  });
  expect(json, stderr).toMatchObject({ verdict: 'ready', runs: [{ delivery: { status: 'verified' } }] });
});

test.concurrent('a cloud launch reads a public key, a startup script and presets', async (context) => {
  const { desk, launch } = await onCloud(context, 'digitalocean', { boots: false });
  const save = (name: string, text: string) => desk.write(join(FOLDER, name), fromWindows(text));
  const presets = { version: 1, presets: [{ name: 'mine', provider: 'digitalocean' }] };
  desk.write('data/presets.json', fromWindows(JSON.stringify(presets, null, 2)));
  const publicKey = generateKeyPair('zoë').publicKey.trim();
  const files = [
    `--public-key=${save('ïd.pub', `${publicKey}\n`)}`,
    `--startup-script=${save('ß.sh', SCRIPT)}`,
  ];
  const { json, stderr } = await launch('--preset=mine', ...files);
  expect(json.verdict, stderr).toBe('unreachable');
  expect(ledgerOf(desk)).toMatchObject([{ cloud: { publicKey } }]);
});
