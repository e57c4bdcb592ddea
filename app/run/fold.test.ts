import { expect, test } from 'vitest';
import { fold, startRun } from './fold.ts';

const run = (events, files = []) =>
  events.reduce(
    (state, event, at) => fold(state, { at, ...event }),
    startRun({ at: 0, files, payload: null, checks: [] }),
  );
const log = (text) => ({ type: 'log', source: 'cloud-init', data: Buffer.from(text).toString('base64') });

test("a later boot's status keeps the errors of an earlier one", () => {
  const status = (errors) => ({ type: 'cloud-init', errors, warnings: [], hasEnded: true });
  expect(run([status(['first']), status(['first']), status([])]).cloudInit.errors).toEqual(['first']);
});

test('a wait keeps its start while only its hint changes', () => {
  const waiting = (name, hint) => ({ type: 'waiting', name, hint });
  expect(run([waiting('create', ''), waiting('ssh', 'a'), waiting('ssh', 'b')]).wait).toEqual({
    name: 'ssh',
    hint: 'b',
    since: 1,
  });
});

test('a run that loses its connection is no longer settled', () => {
  expect(run([{ type: 'settled', units: [] }, { type: 'disconnected' }]).isSettled).toBe(false);
});

test('trace records become entries in the lines of the saved file', () => {
  const point = (id, command) => ({ id, script: 'part-001', line: id + 1, command, isHandled: false });
  const files = [
    { name: 'a.sh', data: '', lineMap: [5, 9], tracePoints: [point(0, 'sleep 1'), point(1, 'false')] },
  ];
  const head = '2026-01-01 10:00:00,000 - subp.py[DEBUG]: ';
  const running = log(
    `${head}Running command ['/var/lib/cloud/instance/scripts/part-001'] with allowed return codes [0]\n` +
      'firstboot-trace: start 0 0 10.00 1\nfirstboot-trace: end 0 0 11.25 1\nfirstboot-trace: start 1 0 11.25 1\n',
  );
  expect(run([running], files).trace).toMatchObject([
    { file: 'a.sh', line: 5, exitCode: 0, durationMs: 1250, logLine: 2 },
    { line: 9, exitCode: null, durationMs: null },
  ]);
  const ended = log(`${head}Unexpected error while running command.\nExit code: 7\n`);
  expect(run([running, ended], files).trace[1].exitCode).toBe(7);
});

test('notes and members cannot pile up in one run, where each event would copy them all', () => {
  const events = Array.from({ length: 1000 }, (_, index) => [
    { type: 'note', code: `code-${index}`, message: '' },
    { type: 'member', id: `member-${index}` },
  ]);
  const { notes, members, outcome } = run([{ type: 'verdict', notes: [] }, ...events.flat()]);
  expect([notes.length, outcome.notes.length, members.length]).toEqual([200, 201, 0]);
});
