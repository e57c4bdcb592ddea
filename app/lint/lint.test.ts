import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { bash, config, file, mime, runcmd } from './cases/case.ts';
import { lint } from './lint.ts';
import type { LintOptions } from './lint.ts';
import { MAX_FINDINGS_PER_RULE } from './report.ts';

const check = (input: string | Uint8Array, options?: LintOptions) =>
  lint([{ name: 'a', bytes: Buffer.from(input) }], options);
const places = async (input: string | Uint8Array) =>
  (await check(input)).map(({ rule, line }) => `${rule}:${line}`);

describe('a silencing comment', () => {
  test.each([
    ['covers its own line', runcmd('source /a # firstboot-ignore bashism', 'source /b'), ['bashism:4']],
    [
      'alone, covers the next line',
      bash('# firstboot-ignore unset-variable\n# Why.\necho $A\necho $B'),
      ['unset-variable:5'],
    ],
    ['can name several rules', runcmd('source $A/a # firstboot-ignore: shell-syntax, bashism'), []],
    ['leaves other rules on', runcmd('source /a # firstboot-ignore deadlock'), ['bashism:3']],
    ['can cover the file', `${runcmd('source /a', 'source /b')}# firstboot-ignore-file bashism\n`, []],
    ['works with CRLF', runcmd('source /a # firstboot-ignore bashism').replaceAll('\n', '\r\n'), []],
    ['works inside gzip', gzipSync(runcmd('source /a # firstboot-ignore bashism')), []],
    [
      'works inside an encoded part',
      mime(
        `text/x-shellscript\nContent-Transfer-Encoding: base64\n\n${btoa(bash('echo $A # firstboot-ignore unset-variable'))}`,
      ),
      [],
    ],
    [
      'works inside an encoded file',
      file(`path: /a\nencoding: b64\ncontent: ${btoa('#!/bin/sh\nsource /b # firstboot-ignore bashism\n')}`),
      [],
    ],
  ])('%s', async (_, input, expected) => {
    expect(await places(input)).toEqual(expected);
  });
});

describe('a part gets the same lint as a bare file', () => {
  const faulty = config('hostname: web\nruncmds: [id]');
  const archive = `#cloud-config-archive\n- content: |\n${faulty.replace(/^(?=.)/gm, '    ')}`;
  const encoded = (type: string, bytes: Buffer) =>
    mime(`${type}\nContent-Transfer-Encoding: base64\n\n${bytes.toString('base64')}`);

  test.each([
    ['bare', faulty, 3, true],
    ['with CRLF', faulty.replaceAll('\n', '\r\n'), 3, true],
    ['in gzip', gzipSync(faulty), 3, false],
    ['in MIME', mime(`text/x-shellscript\n\n${bash('id')}`, `text/cloud-config\n\n${faulty}`), 15, true],
    [
      'in nested MIME',
      mime(`multipart/mixed; boundary=c\n\n--c\nContent-Type: text/plain\n\n${faulty}--c--`),
      12,
      true,
    ],
    ['in a base64 part', encoded('text/cloud-config', Buffer.from(faulty)), 5, false],
    ['in a gzip part', encoded('application/x-gzip', gzipSync(faulty)), 5, false],
    ['in an archive', archive, 5, true],
    ['in an archive in MIME', mime(`text/cloud-config-archive\n\n${archive}`), 11, true],
    ['in a template', `## template: jinja\n{# Two\nlines #}\n${faulty}`, 6, true],
  ])('%s', async (_, input, line, isEditable) => {
    const findings = await check(input);
    expect(findings).toMatchObject([{ rule: 'unknown-key', severity: 'error', line }]);
    expect(findings[0]?.fix?.line).toBe(isEditable ? line : undefined);
  });
});

test.each([
  [undefined, 'warning'],
  ['debian', 'error'],
  ['ubuntu', 'error'],
  ['rhel', undefined],
  ['amazon', undefined],
] as const)('with target %s, bash syntax in runcmd gives %s', async (target, severity) => {
  expect((await check(runcmd('source /a'), { target }))[0]?.severity).toBe(severity);
});

test('several files are one user-data', async () => {
  const files = ['a', 'b'].map((name) => ({ name, bytes: Buffer.from(runcmd(`touch /${name}`)) }));
  expect(await lint(files)).toMatchObject([
    { file: 'b', line: 2, rule: 'part-overwritten', message: expect.stringContaining('a:2') },
  ]);
});

test('a flood of warnings is cut short, and hides no error', async () => {
  const findings = await check(runcmd(...Array.from({ length: 99 }, () => '[sleep, 1]'), '[echo, yes]'));
  expect(findings).toHaveLength(MAX_FINDINGS_PER_RULE + 1);
  expect(findings.at(-1)).toMatchObject({ severity: 'error', line: 102 });
});

test('a finding never repeats the secret', async () => {
  const token = `ghp_${'a1'.repeat(18)}`;
  const findings = await check(runcmd(`echo ${token} > /t`));
  expect(findings).toMatchObject([{ rule: 'secret-in-user-data' }]);
  expect(JSON.stringify(findings)).not.toContain(token);
});
