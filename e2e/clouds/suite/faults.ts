import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import type { Call, FakeCloud, FakeId, RefusalKind } from '../fakes.ts';
import { create, failureOf, isOfApi, makesInstance, removeAll, rig } from '../rig.ts';

const NARROW = { sshFrom: ['203.0.113.0/24'] };
const ASKS_FOR_A_SECOND = new Set<FakeId>(['digitalocean', 'vultr', 'ionos']);

/** Gives the times at which the chosen calls came. */
function refuseFirst(fake: FakeCloud, count: number, kind: RefusalKind, isChosen: (call: Call) => boolean) {
  const times: number[] = [];
  fake.intercept = async (call, proceed) =>
    isChosen(call) && times.push(performance.now()) <= count ? fake.refuse(kind, call) : proceed();
  return times;
}

function secretsIn(value: unknown, { secrets }: FakeCloud) {
  const text = inspect(value, { depth: null, showHidden: true, maxStringLength: null });
  return secrets.filter((secret) => text.includes(secret));
}

export function faultTests(id: FakeId) {
  test('waits when it is rate limited, and then creates once', async () => {
    const { api, fake, order } = await rig(id);
    const placed = await order();
    const times = refuseFirst(fake, 1, 'rate-limited', makesInstance);
    await create(api, placed);

    const [first = 0, second = 0] = times;
    expect(times).toHaveLength(2);
    expect(second - first).toBeGreaterThan(ASKS_FOR_A_SECOND.has(id) ? 990 : api.pace.backoffMs / 2 - 1);
    expect(fake.guests()).toHaveLength(1);
  });

  test('asks again after a 5xx, with growing pauses, and in the end gives up', async () => {
    const { api, fake } = await rig(id);
    const few = refuseFirst(fake, 2, 'server-error', isOfApi);
    await api.identify();
    expect(few).toHaveLength(3);

    const times = refuseFirst(fake, Infinity, 'server-error', isOfApi);
    const error = await failureOf(api.identify());
    expect(error).toMatchObject({
      code: 'cloud-unanswered',
      message: expect.stringContaining('status page'),
    });
    expect(times).toHaveLength(6);
    // Chance may halve a pause.
    expect((times[5] ?? 0) - (times[4] ?? 0)).toBeGreaterThan(api.pace.backoffMs * 8 - 1);
  });

  test("asks again after a cut connection or a gateway's page, if the call only reads", async () => {
    const { api, fake } = await rig(id);
    const expected = await api.identify();
    const page = new Response('<html><body><hr>Bad Gateway</body></html>', { status: 502 });
    const mishaps = [Response.error(), page];
    fake.intercept = async (_call, proceed) => mishaps.shift() ?? proceed();

    expect(await api.identify()).toEqual(expected);
    expect(mishaps).toEqual([]);
    // The page is not the provider's own, and is not to be held against its description.
    fake.calls = fake.calls.filter(({ status }) => status !== 502);
  });

  test.each(['a 5xx', 'a cut connection'])(
    'repeats no write of a create after %s, and finds what it did',
    async (mishap) => {
      const { api, fake, order, ours } = await rig(id);
      const writes = () => fake.calls.filter(({ isWrite }) => isWrite).length;
      const whole = await order(NARROW);
      await create(api, whole);
      const steps = writes();
      const before = ours();

      expect(steps).toBeGreaterThan(2);
      for (let step = 1; step <= steps; step += 1) {
        const placed = await order(NARROW);
        const fatal = writes() + step;
        fake.intercept = async (call, proceed) => {
          const response = await proceed();
          if (!call.isWrite || writes() !== fatal) return response;
          return mishap === 'a 5xx' ? fake.refuse('server-error', call) : Response.error();
        };
        const error = await failureOf(create(api, placed));
        fake.intercept = null;

        expect(error).toMatchObject({ code: 'cloud-unanswered', isRefusal: false });
        expect(secretsIn(error, fake)).toEqual([]);
        expect(writes()).toBe(fatal);
        // A server cannot be removed while it is being made.
        await api.inspect(placed);
        await removeAll(api, placed);
        expect(ours()).toEqual(before);
      }
    },
  );

  test.each([
    ['bad-credentials', /Renew them/],
    ['quota', /ask the provider to raise it/],
    ['no-capacity', /another size or region/],
  ] as const)('says what to do about %s, and that nothing was made', async (kind, advice) => {
    const { api, fake, order } = await rig(id);
    const placed = await order();
    const times = refuseFirst(fake, Infinity, kind, makesInstance);
    const error = await failureOf(create(api, placed));

    expect(error).toMatchObject({ code: kind, isRefusal: true, message: expect.stringMatching(advice) });
    expect(times).toHaveLength(1);
    expect(secretsIn(error, fake)).toEqual([]);
  });

  test('hides a secret that the provider repeats', async () => {
    const { api, fake } = await rig(id);
    refuseFirst(fake, Infinity, 'bad-credentials', () => true);
    const error = await failureOf(api.identify());

    expect(secretsIn(fake.calls[0]?.reply, fake)).toHaveLength(1);
    expect(error.code).toBe('bad-credentials');
    expect(secretsIn(error, fake)).toEqual([]);
  });
}
