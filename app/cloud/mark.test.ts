import { expect, test } from 'vitest';
import { hasExpired, makeMark, readMark } from './mark.ts';

const ID = '9b49b6abfd';
const NOW = Date.parse('2026-12-31T23:30:00.250Z');

test('a mark holds its expiry, rounded up so that no time is lost', () => {
  expect(makeMark(ID, 3600, NOW)).toEqual({
    text: `firstboot-${ID}-until-20270101t003001z`,
    runId: ID,
    expiresAt: '2027-01-01T00:30:01.000Z',
  });
});

test.for([1, 7200, 120 * 86_400, null])(
  'with a time to live of %s it reads back, and fits a name on Google',
  (ttl) => {
    const mark = makeMark(ID, ttl, NOW);
    expect(readMark(mark.text)).toEqual(mark);
    expect(`${mark.text}-ssh-allow`).toMatch(/^[a-z][a-z\d-]{0,62}$/);
  },
);

test.for([
  undefined,
  `firstboot-${ID}`,
  `my-firstboot-${ID}-kept`,
  `firstboot-${ID}-kept-copy`,
  `firstboot-${ID}-kept\n`,
  'firstboot-production-kept',
  `firstboot-${ID}-until-20261301t000000z`,
])('%j is not ours', (text) => {
  expect(readMark(text)).toBeNull();
});

test('it expires at its time, and never without one', () => {
  const end = '2027-01-01T00:00:00.000Z';
  expect([-1, 0].map((offset) => hasExpired(end, Date.parse(end) + offset))).toEqual([false, true]);
  expect([null, undefined, 'soon'].map((other) => hasExpired(other, Infinity))).toEqual([
    false,
    false,
    false,
  ]);
});
