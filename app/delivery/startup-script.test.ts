import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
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

test('two of them are refused', async () => {
  const two = { files: [script(), script(undefined, 'other.sh')] };
  await expect(encode(two, 'google')).rejects.toThrow('both start.sh and other.sh');
});

test('it writes the attached files before its own first command, if it is a shell script', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'firstboot-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const bytes = Uint8Array.of(0, 255, 10, 36);
  const attachments = [{ name: 'a', path: join(folder, "new/it's $here"), mode: '0640', bytes }];
  const files = [script(toBytes('#!/bin/sh\ncat new/*\n'))];
  const { startupScript, hasUserData } = await encode({ files, attachments }, 'google');
  expect(hasUserData).toBe(false);
  expect(execFileSync('sh', { input: startupScript, cwd: folder })).toEqual(Buffer.from(bytes));

  const python = [script(toBytes('#!/usr/bin/python3\n'))];
  await expect(encode({ files: python, attachments }, 'google')).rejects.toThrow('must be a shell script');
});
