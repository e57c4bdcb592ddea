import { expect, test } from 'vitest';
import type { FakeId } from '../fakes.ts';
import { create, removeAll, rig, untilAddressed } from '../rig.ts';

const NARROW = { sshFrom: ['203.0.113.0/24'], openPorts: [443] };

const idsOf = (things: { id: string }[]) => things.map(({ id }) => id).toSorted();

export function removalTests(id: FakeId) {
  test("marks all that it makes, and takes nothing of the user's for its own", async () => {
    const { api, order, ours } = await rig(id);
    expect(await api.find(null)).toEqual([]);
    const placed = await order(NARROW);
    const { made } = await create(api, placed);

    for (const found of [
      await api.find(null),
      await api.find(placed),
      await api.find({ ...placed, region: null }),
    ]) {
      expect(idsOf(found)).toEqual(idsOf(ours()));
      expect(found.map(({ mark }) => mark)).toEqual(found.map(() => placed.mark));
      // The ledger knows a resource by its kind and by the id that its create gave.
      expect(Object.fromEntries(found.map((each) => [each.kind, each.id]))).toMatchObject(made);
    }
  });

  test('tells by its id alone whether an instance exists', async () => {
    const { api, order } = await rig(id);
    const placed = await order();
    const instance = await create(api, placed);
    await untilAddressed(api, placed);
    expect(await api.exists(placed, instance.id)).toBe(true);
    await removeAll(api, placed);
    expect(await api.exists(placed, instance.id)).toBe(false);
  });

  test('finds the launches of every region, and removes each without touching anything else', async () => {
    const { api, fake, order, ours } = await rig(id);
    const foreign = fake.resources();
    const launches = [];
    for (const { id: region } of await api.regions()) {
      const before = fake.resources();
      const placed = await order({ ...NARROW, region });
      await create(api, placed);
      await untilAddressed(api, placed);
      launches.push({ placed, before });
    }
    expect(fake.guests()).toHaveLength(3);
    expect(idsOf(await api.find(null))).toEqual(idsOf(ours()));

    const callsSoFar = fake.calls.length;
    for (const { placed, before } of launches.toReversed()) {
      await removeAll(api, placed);
      expect(fake.resources()).toEqual(before);
      expect(await api.inspect(placed)).toBeNull();
    }
    expect(fake.guests()).toEqual([]);
    const targets = fake.calls
      .slice(callsSoFar)
      .filter(({ isWrite }) => isWrite)
      .flatMap(({ path, body }) => [path, ...Object.values(body ?? {})]);
    expect(foreign.filter((thing) => targets.some((target) => target.endsWith(thing.id)))).toEqual([]);
  });

  test('takes what is gone already as removed', async () => {
    const { api, order } = await rig(id);
    const placed = await order(NARROW);
    await create(api, placed);
    await untilAddressed(api, placed);
    const found = await api.find(placed);
    await removeAll(api, placed);

    expect(found.length).toBeGreaterThan(2);
    for (const resource of found) await expect(api.remove(resource)).resolves.toBeUndefined();
  });
}
