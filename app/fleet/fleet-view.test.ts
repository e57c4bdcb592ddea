import { expect, test } from 'vitest';
import { fold, startRun } from '../run/fold.ts';
import { viewFleet } from './fleet-view.ts';

const START = {
  type: 'started',
  at: 0,
  version: 1,
  name: 'web.yaml',
  provider: 'aws',
  image: null,
  fault: null,
  files: [],
  payload: null,
  allowEmpty: false,
  checks: [],
};
const VERDICT_AT = 100;

const cause = (code, line, message) => ({ code, file: line && 'web.yaml', line, message });

function member(id, verdict, { causes = [], leftAt = null } = {}) {
  const started = startRun({ ...START, id });
  return {
    member: { id, name: id, incarnation: id, isOutdated: false, leftAt },
    state: verdict ? fold(started, { type: 'verdict', at: VERDICT_AT, verdict, causes, notes: [] }) : started,
    isWatched: !verdict,
  };
}

const view = (size, ...members) => viewFleet({ group: null, fleetSize: size }, members);

test('a fleet is complete only when all of its members are there and have a verdict', () => {
  expect(view(2, member('a', 'ready'), member('b', 'ready'))).toMatchObject({ isComplete: true });
  expect(view(2, member('a', 'ready'), member('b', null))).toMatchObject({ isComplete: false });
  expect(view(2, member('a', 'ready'))).toMatchObject({ isComplete: false });
  expect(view(0)).toMatchObject({ isComplete: false, verdict: null });
});

test('a member that was removed counts only if it had its verdict by then', () => {
  const successor = member('b', 'ready');
  expect(view(1, member('a', 'unreachable', { leftAt: VERDICT_AT - 1 }), successor).verdict).toBe('ready');
  expect(view(1, member('a', 'failed', { leftAt: VERDICT_AT + 1 }), successor).verdict).toBe('failed');
});

test('causes are shared by line, or else by their words, with the most common first', () => {
  const { causes, verdict } = view(
    5,
    member('a', 'unreachable', { causes: [cause('ssh-refused', null, 'Nothing listens on 10.0.0.1.')] }),
    member('b', 'unreachable', { causes: [cause('ssh-refused', null, 'Nothing listens on 10.0.0.2.')] }),
    member('c', 'failed', { causes: [cause('script-failed', 12, 'c has no disk')] }),
    member('d', 'failed', { causes: [cause('script-failed', 12, 'd has no disk')] }),
    member('e', 'failed', { causes: [cause('script-failed', 3, 'e'), cause('script-failed', 12, 'e')] }),
  );
  expect(verdict).toBe('failed');
  expect(causes.map(({ line, memberIds }) => [line, memberIds.join('')])).toEqual([
    [12, 'cde'],
    [null, 'ab'],
    [3, 'e'],
  ]);
});
