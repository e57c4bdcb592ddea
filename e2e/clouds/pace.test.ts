import { expect, onTestFinished, test, vi } from 'vitest';
import { limiterFor, paceFor } from '../../main/cloud/pace.ts';
import type { Rate } from '../../main/cloud/pace.ts';
import { rig, setEnv } from './rig.ts';

const ELSEWHERE = 'https://api.example.com';

function stopTheClock() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

function mostWithin(times: number[], ms: number) {
  let [most, first] = [0, 0];
  for (const [last, time] of times.entries()) {
    while (time - (times[first] ?? time) >= ms) first += 1;
    most = Math.max(most, last - first + 1);
  }
  return most;
}

test.each<[Rate, number, number]>([
  ['digitalocean', 250, 60_000],
  ['digitalocean', 5000, 3_600_000],
  ['vultr', 30, 1000],
  ['ionos-read', 600, 60_000],
  ['ionos-write', 120, 60_000],
  ['google', 1500, 60_000],
  ['ec2-read', 200, 10_000],
])('%s stays under %i requests in %i ms, and leaves no timer', async (rate, allowed, ms) => {
  stopTheClock();
  const awaitTurn = limiterFor(ELSEWHERE);
  const times: number[] = [];
  const caller = async () => {
    while (times.length <= allowed) times.push(await awaitTurn(rate).then(() => Date.now()));
  };
  await Promise.all([...Array.from({ length: 20 }, caller), vi.runAllTimersAsync()]);

  expect(mostWithin(times, ms)).toBeLessThan(allowed);
  expect(vi.getTimerCount()).toBe(0);
});

test('an emulator, another account and another region do not wait', async () => {
  stopTheClock();
  const [busy, emulator] = [limiterFor(ELSEWHERE), limiterFor('http://127.0.0.1:1')];
  await Promise.all([busy('ec2-launch', 'here'), busy('ec2-launch', 'here')]);
  void busy('ec2-launch', 'there');
  void limiterFor(ELSEWHERE)('ec2-launch', 'here');
  for (let count = 0; count < 10; count += 1) void emulator('ec2-launch');
  expect(vi.getTimerCount()).toBe(0);
  void busy('ec2-launch', 'here');
  expect(vi.getTimerCount()).toBe(1);
});

test.each([
  ['aws', 5],
  ['vultr', 13],
] as const)('FIRSTBOOT_PACE=cloud holds back the calls to a fake of %s', async (id, count) => {
  const { cloud, credentials } = await rig(id);
  setEnv({ FIRSTBOOT_PACE: 'cloud' });
  const api = await cloud.connect(credentials);
  const start = Date.now();
  await Promise.all(Array.from({ length: count }, () => api.identify()));

  expect(Date.now() - start).toBeGreaterThan(950);
  expect(api.pace).toEqual(paceFor(ELSEWHERE));
});
