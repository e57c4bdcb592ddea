import { expect, test } from 'vitest';
import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { toBytes, toText } from '../userdata/bytes.ts';
import { readParts } from '../userdata/parts.ts';
import { encode } from './encode.ts';

const SCRIPT = '#!/bin/sh\necho "é ${HOME}"\n';
const config = { name: 'web.yaml', bytes: toBytes('#cloud-config\nruncmd: [ls]\n') };
const script = (bytes = toBytes(SCRIPT), name = 'start.sh') => ({ name, bytes, type: STARTUP_SCRIPT_TYPE });

test('on Google it goes beside the user-data, which is as it would be alone', async () => {
  const both = await encode({ files: [script(), config] }, 'google', { gzip: 'always' });
  const alone = await encode({ files: [config] }, 'google', { gzip: 'always' });
  expect(both).toMatchObject({
    wire: alone.wire,
    startupScript: toBytes(SCRIPT),
    hasUserData: true,
    refusal: null,
  });
  expect(both.files.map(({ name }) => name)).toEqual(['web.yaml', 'start.sh']);
});

test('alone it is repaired and filled in, and never packed or wrapped', async () => {
  const files = [script(toBytes('\uFEFF#!/bin/sh\necho @var{who}\n'))];
  const encoded = await encode({ files, variables: { who: 'é' } }, 'google', { gzip: 'always' });
  expect(encoded).toMatchObject({ startupScript: toBytes('#!/bin/sh\necho é\n'), hasUserData: false });
  expect(encoded.steps.map(({ id }) => id)).toEqual(['source', 'remove-bom', 'variables', 'startup-script']);
});

test.for(['sandbox', 'aws'] as const)('on %s it is a script of the user-data', async (provider) => {
  const { payload, startupScript } = await encode({ files: [config, script()] }, provider);
  const parts = await readParts({ name: 'payload', bytes: payload });
  expect(startupScript).toBeNull();
  expect(parts.map(({ type, content }) => [type, toText(content)])).toContainEqual([
    'text/x-shellscript',
    SCRIPT,
  ]);
});

test.for([
  ['empty-user-data', toBytes('\n')],
  ['not-text', Buffer.from('#!/bin/sh\necho \xE9\n', 'latin1')],
  ['over-limit', toBytes(SCRIPT.repeat(10_000))],
] as const)('%s holds for it too, beside sound user-data', async ([code, bytes]) => {
  expect((await encode({ files: [config, script(bytes)] }, 'google')).refusal?.code).toBe(code);
});

test('two of them are refused, and so are attached files without cloud-init to write them', async () => {
  const two = { files: [script(), script(undefined, 'other.sh')] };
  await expect(encode(two, 'google')).rejects.toThrow('both start.sh and other.sh');
  const attachments = [{ name: 'a', path: '/etc/a', mode: '0644', bytes: toBytes('a') }];
  await expect(encode({ files: [script()], attachments }, 'google')).rejects.toThrow('need user-data beside');
});
