// What is made for the user to keep: templates and images.
import { expect, test } from 'vitest';
import { FOREIGN_GROUP, FOREIGN_KEY } from '../fake/world.ts';
import type { FakeCloud } from '../fakes.ts';
import { USER_DATA, create, createGroup, groupsOf, removeAll, rig, untilAddressed } from '../rig.ts';
import { NEWER, newer } from './groups.ts';
import type { GroupCloud } from './groups.ts';

const { signal } = new AbortController();

function lastWritten(fake: FakeCloud) {
  return JSON.stringify(fake.calls.findLast(({ isWrite }) => isWrite)?.body);
}

export function templateTests(id: GroupCloud) {
  test("a template for the user has the order's choices, and nothing of a launch", async () => {
    const { api, fake, order, ours } = await rig(id);
    const { subnet = '', securityGroup = '', role = '' } = fake.existing;
    const placed = await order({
      subnet,
      securityGroups: [securityGroup],
      role,
      diskGb: 37,
      publicKey: FOREIGN_KEY,
    });
    const made = await groupsOf(api).createTemplate('web', placed, signal);

    const sent = lastWritten(fake);
    for (const choice of [subnet, securityGroup, role, '"37"', placed.size.id, placed.image.ref])
      expect(sent).toContain(choice);
    for (const part of [placed.mark.runId, placed.publicKey, 'maxRunDuration'])
      expect(sent).not.toContain(part);
    expect(sent.includes(FOREIGN_KEY)).toBe(id === 'google');
    expect(await groupsOf(api).readTemplate(placed.region, 'web')).toMatchObject({
      id: made,
      carried: { 'user-data': USER_DATA },
    });
    expect((await groupsOf(api).listTemplates(placed.region)).map((each) => each.id)).toContain(made);
    expect([ours().length, await api.find(null)]).toEqual([1, []]);
  });

  test('a name that is taken, invalid or unknown is reported as such', async () => {
    const { api, order } = await rig(id);
    const [groups, placed] = [groupsOf(api), await order()];
    await expect(groups.createTemplate(FOREIGN_GROUP, placed, signal)).rejects.toThrow(/That name is taken/);
    await expect(groups.createTemplate('my web', placed, signal)).rejects.toThrow(/"my web" cannot name/);
    for (const unknown of ['nothing', `${FOREIGN_GROUP}:9`, '../firewalls/default-allow-ssh'])
      expect(await groups.readTemplate(placed.region, unknown)).toBeNull();
    await expect(
      groups.deriveTemplate('web', { region: placed.region, id: 'nothing' }, newer(id), signal),
    ).rejects.toThrow(/There is no .* template nothing/);
  });

  test("a copy of a group's template outlives the group", async () => {
    const { api, fake, order, ours } = await rig(id);
    const placed = await order({}, { startupScript: id === 'google' ? 'echo old' : null });
    const { view } = await createGroup(api, placed, 0);
    const from = { region: placed.region, id: view.templateId };
    const copy = await groupsOf(api).deriveTemplate('web', from, newer(id), signal);

    for (const part of [placed.mark.runId, placed.publicKey, 'sg-', 'echo old'])
      expect(lastWritten(fake)).not.toContain(part);
    await expect(
      groupsOf(api).deriveTemplate(view.templateId.replace(/:1$/, ''), from, newer(id), signal),
    ).rejects.toThrow(/another/);
    await removeAll(api, placed);
    expect(ours().map(({ kind }) => kind)).toEqual(['template']);
    expect((await groupsOf(api).readTemplate(placed.region, copy))?.carried['user-data']).toEqual(NEWER);
  });

  test('a copy keeps what it does not change, and drops what is no longer sent', async () => {
    const { api, fake, order } = await rig(id);
    const groups = groupsOf(api);
    const { region, size, image, wire } = await order({
      size: id === 'aws' ? 'm5.large' : 'e2-standard-2',
      image: 'debian-13',
    });
    const zipped = await groups.deriveTemplate(
      'web',
      { region, id: FOREIGN_GROUP },
      { ...newer(id), size, image },
      signal,
    );
    const next = id === 'aws' ? 'web' : 'web-2';
    const plain = await groups.deriveTemplate(
      next,
      { region, id: zipped },
      { wire, extraFields: {}, startupScript: null },
      signal,
    );

    expect(plain).toBe(id === 'aws' ? 'web:2' : 'web-2');
    for (const kept of [size.id, image.ref, id === 'aws' ? 'HttpTokens' : 'canIpForward'])
      expect(lastWritten(fake)).toContain(kept);
    expect((await groups.readTemplate(region, next))?.carried['user-data']).toEqual(USER_DATA);
    expect((await groups.readTemplate(region, zipped))?.carried['user-data']).toEqual(NEWER);
    const bare = await groups.deriveTemplate(
      'bare',
      { region, id: plain },
      { wire: null, extraFields: {}, startupScript: null },
      signal,
    );
    expect((await groups.readTemplate(region, bare))?.carried['user-data']).toHaveLength(0);
  });

  if (id === 'aws')
    test("the disk's size follows the root device to another image", async () => {
      const { api, fake, order } = await rig(id);
      const placed = await order({ diskGb: 37 });
      const from = { region: placed.region, id: await groupsOf(api).createTemplate('web', placed, signal) };
      const { image } = await order({ image: 'debian-13' });
      await groupsOf(api).deriveTemplate('web', from, { ...newer(id), image }, signal);

      expect(lastWritten(fake)).toMatch(
        /^(?!.*sda1)(?=.*1\.DeviceName":"\/dev\/xvda")(?=.*1\.Ebs\.VolumeSize":"37")/,
      );
    });
  else
    test('an image is made from the stopped instance, and outlives it', async () => {
      const { api, order, ours } = await rig(id);
      const placed = await order();
      const instance = await create(api, placed);
      await untilAddressed(api, placed);
      const makeImage = async (name: string) => api.makeImage?.(placed, instance.id, name, signal);
      await expect(makeImage('golden')).rejects.toThrow(/That name is taken/);
      await expect(makeImage('Baked')).rejects.toThrow(/cannot name an image/);
      expect((await api.inspect(placed))?.state).toBe('RUNNING');

      const image = await makeImage('baked');
      await removeAll(api, placed);
      expect(ours().map(({ kind }) => kind)).toEqual(['image']);
      expect(await api.findImage?.(placed.region, image ?? '')).toMatchObject({
        label: 'baked',
        user: 'ubuntu',
      });
    });
}
