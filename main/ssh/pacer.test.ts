import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pacer } from './pacer.ts';

const outcome = fc.constantFrom(null, 'refused', 'filtered', 'closed', 'denied' as const);

/** When each attempt is made by a caller that never dawdles. */
function attemptTimes(pacer: Pacer, outcomes: Parameters<Pacer['record']>[1][]): number[] {
  let now = 0;
  return outcomes.map((failure) => {
    now += pacer.delayMs(now);
    pacer.record(now, failure);
    return now;
  });
}

test('a remote host never sees five connections in 30 s, which leaves the user one under `ufw limit`', () => {
  fc.assert(
    fc.property(fc.array(outcome, { minLength: 5, maxLength: 60 }), (outcomes) => {
      const times = attemptTimes(new Pacer(true), outcomes);
      for (const [index, time] of times.slice(4).entries())
        expect(time - times[index]!).toBeGreaterThan(30_000);
    }),
  );
});

test.for([true, false])("failed logins never run up sshd's 15 s of penalty (remote: %s)", (isRemote) => {
  let penaltyEnds = 0;
  for (const time of attemptTimes(new Pacer(isRemote), Array(100).fill('denied'))) {
    penaltyEnds = Math.max(penaltyEnds, time) + 5000;
    expect(penaltyEnds - time).toBeLessThan(15_000);
  }
});

test('minutes of refusals never stretch the wait beyond a few seconds', () => {
  const gaps = (isRemote: boolean) =>
    attemptTimes(new Pacer(isRemote), Array(100).fill('refused')).map(
      (time, index, times) => time - (times[index - 1] ?? 0),
    );
  expect(Math.max(...gaps(false))).toBeLessThanOrEqual(100);
  expect(Math.max(...gaps(true))).toBeLessThan(15_000);
});

test('the fresh login for the checks does not wait', () => {
  expect(attemptTimes(new Pacer(true), [null, null])).toEqual([0, 0]);
});
