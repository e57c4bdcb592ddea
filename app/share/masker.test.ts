import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Masker } from './masker.ts';

function mask(text: string): string {
  const masker = new Masker();
  masker.learn(Buffer.from(text));
  return masker.maskText(text);
}

// What is between « and » must turn into stars, and nothing else may change.
test.each([
  'password: «correct horse battery» # a comment',
  '    plain_text_passwd: "«it is \\"long\\" and quoted»"',
  "passwd: '«$6$rounds=4096$salt$abcdefgh»'",
  'password: |\n  «on the next line»\nother: value',
  'chpasswd:\n  list: |\n    root:«first-one»\n    ann:«second-one»\n  expire: false',
  'chpasswd:\n  users:\n    - {name: ann, password: «flow-style», type: text}',
  "echo 'ann:«p4ss w0rd»' | sudo chpasswd",
  'chpasswd <<END\nann:«here-doc»\nEND',
  "Set the following 'random' passwords\n\nann:«Xk29dLq0»\n",
  'export DB_PASSWORD=«sehr-geheim-à»; run',
  'export DB_PASS="«two words»"',
  '{"client_secret":"«abc123xyz»","name":"web"}',
  'kubeadm join --token «abcdef.0123456789abcdef» --v=2',
  'mysql -u root -p«rootpw1» shop',
  "CREATE USER ann IDENTIFIED BY '«sql-pass»';",
  'curl -u ann:«curl-pass» https://example.org',
  'git clone https://ann:«url-pass»@example.org/repo',
  'curl -H "Authorization: Bearer «abc.def-ghi»" x',
  'PrivateKey = «yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk=»',
  'key «AKIAIOSFODNN7EXAMPLE» used',
  'from «198.51.100.4» port 22, «2001:db8::1» and ec2-«198-51-100-4».example.org',
  '-----BEGIN RSA PRIVATE KEY-----\n«MIIEcutoff»\n«before+the+end»',
  'TOKEN=«named-once»\nand then «named-once» alone, cut as «named-o»… too',
  'TOKEN=«in-colour»\n«in-\x1b[31mcol»',
  'Content-Transfer-Encoding: quoted-printable\n\nPASSWORD=«3Dsoft=»\n«break»',
])('masks %j', (marked) => {
  const expected = marked.replace(/«([^»]*)»/g, (_, secret: string) => '*'.repeat(Buffer.byteLength(secret)));
  expect(mask(marked.replace(/[«»]/g, ''))).toBe(expected);
});

test.each([
  'lock_passwd: true\nssh_pwauth: false\nsudo: ALL=(ALL) NOPASSWD: ALL',
  'PASSWORD=$(openssl rand -hex 16) TOKEN="$TOKEN" SECRET=${SECRET} password: @var{db}',
  'token: /run/secrets/token',
  'finish: modules-config/config-set_passwords: SUCCESS',
  'cat /etc/passwd: done',
  '10.0.0.1 172.16.4.4 192.168.1.1 127.0.0.1 169.254.169.254 255.255.255.0 fe80::1 cloud-init 25.1.4',
  '[26/Dec/2026:10:00:00 +0000] /var/lib/cloud/instances/firstboot/scripts/runcmd',
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ann',
])('leaves %j', (text) => {
  expect(mask(text)).toBe(text);
});

test('a short secret variable is masked where it stands alone', () => {
  const masker = new Masker();
  masker.remember('42', 'variable');
  expect(masker.maskText('pin 42, port 4242')).toBe('pin **, port 4242');
});

test('base64 keeps its lines, and still decodes to all but the secret', () => {
  const script = (secret: string) =>
    `#!/bin/sh\necho ${'before '.repeat(12)}\nPASSWORD=${secret}\necho after\n`;
  const inYaml = (text: string) => `content: |\n  ${btoa(text).replace(/.{64}/g, '$&\n  ')}\nowner: root\n`;
  expect(mask(inYaml(script('in-base64')))).toBe(inYaml(script('*********')));
});

test('gzip and UTF-16 are unpacked, masked and packed again', () => {
  const masker = new Masker();
  expect(gunzipSync(masker.maskBytes(gzipSync('token: packed'))).toString()).toBe('token: ******');
  const wide = masker.maskBytes(Buffer.from('\ufefftoken: widest', 'utf16le'));
  expect(wide.toString('utf16le')).toBe('\ufefftoken: ******');
});

test('gzip that cannot be unpacked is hidden whole', () => {
  const cut = gzipSync('nothing announces this', { level: 0 }).subarray(0, -6);
  expect(cut.toString()).toContain('announces');
  expect(new Masker().maskBytes(cut).toString()).toMatch(/^[*\n ]+$/);
});

test('a block of base64 in a log stays masked when its lines are shown one by one', () => {
  const lines =
    gzipSync(`${Array.from({ length: 99 }, (_, n) => n * n).join()}\ntoken: far-inside\n`)
      .toString('base64')
      .match(/.{1,76}/g) ?? [];
  const masker = new Masker();
  masker.learnLines(Buffer.from(lines.join('\n')));
  expect(masker.maskText(lines[2] ?? '')).toBe('*'.repeat(76));
});
