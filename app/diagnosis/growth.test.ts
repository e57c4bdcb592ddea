// Found by fuzzing. At these lengths, work that grows with the square of the input does not end within a test's time.
import { expect, test } from 'vitest';
import { bash, config, mime } from '../lint/cases/case.ts';
import { lint } from '../lint/lint.ts';
import { findSecrets } from '../share/patterns.ts';
import { findStretches } from '../trace/instrument.ts';
import { readShell } from './shell.ts';
import { Source } from './source.ts';

const LONG = 1_000_000;
const files = (text: string) => [{ name: 'a', bytes: Buffer.from(text) }];

test('a long gap in the list of users', async () => {
  const source = await Source.read(files(config(`users: "a${' '.repeat(LONG)}b, default"`)));
  expect(source.usersWithoutDefault()).toBeNull();
});

test('a long rule under a list of passwords', () => {
  const text = `chpasswd <<END\nbob:first\r${'-'.repeat(LONG)}\nann:second\n`;
  expect(findSecrets(text).map(({ start, end }) => text.slice(start, end))).toEqual(['first', 'second']);
});

test('a line that says "trap" over and over', () => {
  expect(findStretches(bash(`# ${'trap '.repeat(LONG / 5)}\nid`))).toHaveLength(1);
  expect(findStretches(bash('id; trap id DEBUG'))).toEqual([]);
});

test('a long list before a long fallback', () => {
  const { commands } = readShell(`${'a && '.repeat(5000)}a || b ${'c'.repeat(4 * LONG)}`);
  expect(commands[0]).toMatchObject({ isHandled: true, isFatal: false });
});

test('the fix for `source` after a long indent', async () => {
  expect(await lint(files(`#!/bin/sh\n${' '.repeat(LONG)}source a\n`))).toContainEqual(
    expect.objectContaining({ line: 2, fix: expect.anything() }),
  );
});

test('substitutions nested without end are left unread, and so excuse no failure', async () => {
  const source = await Source.read(files(bash(`${'$('.repeat(LONG / 4)}${')'.repeat(LONG / 4)}`)));
  expect([source.scripts.length, source.commands, source.isComplete]).toEqual([1, [], false]);
});

test('a content type that is too long for the pattern of its fix', async () => {
  const text = mime(`text/x-shell${'\\('.repeat(50_000)}script\n\n#!/bin/bash`);
  expect(await lint(files(text))).toContainEqual(expect.objectContaining({ rule: 'mime-unhandled-type' }));
});
