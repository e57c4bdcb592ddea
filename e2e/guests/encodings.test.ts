import { describe } from 'vitest';
import { mergeCloudConfigs } from '../../app/cloud-config/merge.ts';
import { APPENDING_RULE } from '../../app/cloud-config/mergers.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import type { CarrierId } from '../../app/delivery/carriers.ts';
import { sha256 } from '../../app/userdata/bytes.ts';
import { peel } from '../../app/userdata/layers.ts';
import { readParts } from '../../app/userdata/parts.ts';
import type { Desk } from '../support/cli.ts';
import { inGuest, launch, test } from '../support/guest.ts';

const WORDS = 'café ✓ 日本語 😀';
const BINARY = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const READ_MERGED = `python3 -c 'import json, yaml; print(json.dumps(yaml.safe_load(open("/var/lib/cloud/instance/cloud-config.txt"))))'`;

function writeProject(desk: Desk): void {
  const parts = {
    'base.yaml': `#cloud-config\nfinal_message: first\nbootcmd: ['true']\nwrite_files:\n  - {path: /out/config, content: "@var{words}"}\nruncmd:\n  - printf ${WORDS.replaceAll(' ', '\\ ')} > /out/runcmd\n`,
    'replace.yaml': `#cloud-config\r\nfinal_message: ${WORDS}\r\n`,
    'append.yaml': `#cloud-config\nruncmd:\n  - printf '${WORDS}' > /out/appended\n`,
    'script.sh': `#!/bin/sh\nprintf '${WORDS}' > /out/script\ncp /srv/données.bin /out/attachment\n`,
    'per-boot.sh': `#!/bin/sh\nprintf '${WORDS}' > /out/per-boot\n`,
    'hook.sh': `#cloud-boothook\n#!/bin/sh\nmkdir -p /out\nprintf '${WORDS}' > /out/boothook\n`,
    'template.j2': `## template: jinja\n#!/bin/sh\nprintf '{{ "${WORDS}" }}' > /out/template\n`,
    'archive.yaml': `#cloud-config-archive\n- |\n  #!/bin/sh\n  printf '${WORDS}' > /out/archive\n`,
  };
  const settings: Record<string, object> = {
    'append.yaml': { merge: APPENDING_RULE },
    'per-boot.sh': { type: 'text/x-shellscript-per-boot' },
  };
  for (const [name, text] of Object.entries(parts)) desk.write(`input/${name}`, text);
  desk.write('input/data.bin', BINARY);
  desk.write(
    'input/firstboot.json',
    JSON.stringify({
      version: 1,
      parts: Object.keys(parts).map((file) => ({ file, ...settings[file] })),
      attachments: [{ file: 'data.bin', path: '/srv/données.bin', mode: '0600' }],
      variables: { words: WORDS },
    }),
  );
}

/** Encodes for a provider, undoes what its API or datasource undoes, and boots exactly those bytes. */
async function boot(desk: Desk, provider: CarrierId, gzip: string, image = 'debian-13') {
  const { json: encoded } = await desk.json(['encode', 'input', '--provider', provider, '--gzip', gzip]);
  const isBase64 =
    CARRIERS[provider].sends === 'base64' || encoded.extraFields['user-data-encoding'] === 'base64';
  const payload = Buffer.from(encoded.wire, isBase64 ? 'base64' : 'utf8');
  const { json: run } = await launch(desk, payload, ['--verbatim', '--image', image]);
  return { run, payload, steps: encoded.steps.map(({ id }: { id: string }) => id).join(' ') };
}

describe.concurrent('non-ASCII content reaches the guest intact', () => {
  test.for([
    ['vultr', 'never', 'debian-13', 'multipart base64'],
    ['google', 'always', 'debian-13', 'multipart gzip base64'],
    ['digitalocean', 'always', 'debian-13', 'multipart gzip-part'],
    ['digitalocean', 'always', 'debian-12', 'multipart gzip-part'],
  ] as const)('a project for %s, gzip %s, on %s', async ([provider, gzip, image, form], { desk, expect }) => {
    writeProject(desk);
    const { run, payload, steps } = await boot(desk, provider, gzip, image);
    expect([steps, run.verdict]).toEqual([`source variables attachments ${form}`, 'ready']);

    const texts = ['appended', 'archive', 'boothook', 'config', 'per-boot', 'runcmd', 'script', 'template'];
    const expected = [
      `${sha256(BINARY)}  attachment`,
      ...texts.map((name) => `${sha256(Buffer.from(WORDS))}  ${name}`),
    ];
    expect((await inGuest(run.id, 'cd /out && sha256sum *')).split('\n').toSorted()).toEqual(
      expected.toSorted(),
    );
    expect(await inGuest(run.id, 'stat -c %a /srv/données.bin')).toBe('600');

    const preview = mergeCloudConfigs(
      await readParts({ name: 'sent', bytes: peel(payload, 'sent').content }),
    );
    expect(preview.value).toEqual(JSON.parse(await inGuest(run.id, READ_MERGED)));
  });

  const script = `#!/bin/sh\nprintf '${WORDS}' > /out\n`;
  test.for([
    ['hetzner', 'never', 'source from-utf-16', Buffer.from(`\ufeff${script}`, 'utf16le')],
    ['aws', 'always', 'source gzip base64', script],
    ['digitalocean', 'never', 'source multipart', `${script}# Its mail has MIME-Version: 1.0\n`],
  ] as const)('one file for %s, gzip %s: %s', async ([provider, gzip, form, content], { desk, expect }) => {
    desk.write('input', content);
    const { run, steps } = await boot(desk, provider, gzip);
    expect([steps, run.verdict]).toEqual([form, 'ready']);
    expect(await inGuest(run.id, 'cat /out')).toBe(WORDS);
  });
});
