import { expect, test } from 'vitest';
import {
  HOSTILE,
  PLANTED,
  joinedLogs,
  leaksIn,
  lessonEvents,
  parseLines,
  plantedEvents,
} from '../../e2e/support/recordings.ts';
import { EXPORT_FORMATS } from '../contract/share.ts';
import { decode } from '../userdata/decode.ts';
import { exportEvents } from './export.ts';
import { redactEvents } from './redact.ts';
import { secretValues } from './secret-variables.ts';

function readable(format: string, text: string): string {
  return format === 'recording' ? text + joinedLogs(parseLines(text)) : text;
}

test.each(EXPORT_FORMATS)('%s holds every planted secret as it is, and none once redacted', (format) => {
  expect(leaksIn(readable(format, exportEvents(plantedEvents(), format, false).text))).toEqual(
    Object.keys(PLANTED),
  );
  const { text, hidden } = exportEvents(plantedEvents(), format, true);
  expect(leaksIn(readable(format, text))).toEqual([]);
  expect(readable(format, text)).toContain('The last line');
  expect(hidden?.map(({ kind }) => kind)).toEqual([
    'variable',
    'private-key',
    'password',
    'token',
    'address',
    'checksum',
  ]);
  expect(leaksIn(JSON.stringify(hidden))).toEqual([]);
});

test('redacted user-data still decodes, and each chunk keeps its place and size', async () => {
  const [before, { events }] = [plantedEvents(), redactEvents(plantedEvents())];
  const { parts } = await decode({
    name: 'payload',
    bytes: Buffer.from(String(events[0]?.['payload']), 'base64'),
  });
  expect(Buffer.from(parts[1]?.content ?? []).toString()).toBe(
    '#!/bin/sh\necho harmless\nDB_PASSWORD=**************\n',
  );
  expect(Buffer.from(parts[2]?.content ?? []).toString()).toContain("'ann:***************' | chpasswd");
  const shape = (all: typeof events) =>
    all.filter(({ type }) => type === 'log').map(({ offset, data }) => [offset, String(data).length]);
  expect(shape(events)).toEqual(shape(before));
});

test('an event that this release does not know is redacted like any other', () => {
  const chunk = (offset: number, text: string) => ({ type: 'stream', offset, data: btoa(text) });
  const { events } = redactEvents([
    ...plantedEvents(),
    { type: 'novel', deep: [{ said: `it is ${PLANTED.password}`, kept: 'this stays' }] },
    chunk(0, 'sec'),
    chunk(3, 'ret=abcdef'),
  ]);
  expect(events.slice(-3)).toEqual([
    { type: 'novel', deep: [{ said: 'it is ****************', kept: 'this stays' }] },
    chunk(0, 'sec'),
    chunk(3, 'ret=******'),
  ]);
});

test('a password that is also a word of the format does not break the recording', () => {
  const [start, ...rest] = lessonEvents('8-failure-that-says-done');
  const events = [{ ...start, type: 'started', secrets: ['failed', 'output', 'checks', 'done'] }, ...rest];
  expect(exportEvents(events, 'markdown', true).text).toMatch(/^# Failed/);
});

test('a real boot without secrets is exported unchanged', () => {
  const events = lessonEvents('7-multipart-merging');
  expect(redactEvents(events)).toEqual({ events, hidden: [] });
});

test('in Markdown, hostile text cannot close the fence that it is in', () => {
  const { text } = exportEvents(plantedEvents(), 'markdown', true);
  expect(text).toContain(HOSTILE);
  expect(text.replace(/^(`{3,})text\n[^]*?\n\1$/gm, '')).not.toMatch(/<script|@all/);
});

test('a variable is secret by its mark or by its name', () => {
  const variables = { licence: 'marked', db_password: 'named', port: '8080' };
  expect(secretValues({ variables, secrets: ['licence'] })).toEqual(['marked', 'named']);
});
