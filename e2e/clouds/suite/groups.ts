import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { queryError, ec2Error } from '../fake/aws-protocol.ts';
import { error } from '../fake/google-protocol.ts';
import { FOREIGN_GROUP, FOREIGN_USER_DATA } from '../fake/world.ts';
import type { FakeCloud } from '../fakes.ts';
import {
  USER_DATA,
  create,
  createGroup,
  failureOf,
  groupsOf,
  hasMembers,
  noteTaker,
  removeAll,
  rig,
  untilAddressed,
  untilGroup,
} from '../rig.ts';

export type GroupCloud = 'aws' | 'google';

export const NEWER = gzipSync('#cloud-config\nruncmd: [newer]\n');

export function newer(id: GroupCloud) {
  const extraFields: Record<string, string> = id === 'google' ? { 'user-data-encoding': 'base64' } : {};
  return { wire: NEWER.toString('base64'), extraFields, startupScript: null };
}

/** Changes the text of the replies to some calls, for a group of a kind that the fake does not keep. */
function rewrite(fake: FakeCloud, actions: RegExp, change: (text: string) => string) {
  fake.intercept = async ({ action }, proceed) => {
    const reply = await proceed();
    return actions.test(action) ? new Response(change(await reply.text()), reply) : reply;
  };
}

export function groupTests(id: GroupCloud) {
  test('a group makes members that hold the user-data and the launch key', async () => {
    const { api, cloud, credentials, fake, order } = await rig(id);
    const placed = await order();
    const { view, made, requests } = await createGroup(api, placed, 3);

    expect(Object.keys(made).slice(-2)).toEqual(['template', 'group']);
    expect(requests).toEqual([]);
    expect(view).toMatchObject({ size: 3, complaint: null });
    expect(view.members.map(({ publicAddress }) => publicAddress)).toEqual(
      fake.guests().map(({ address }) => address),
    );
    for (const guest of fake.guests()) {
      expect(guest).toMatchObject({ userData: USER_DATA, publicKeys: [placed.publicKey] });
      expect(guest.admits(fake.sshPort, '203.0.113.9')).toBe(true);
    }
    for (const member of view.members) expect(member.templateId).toBe(view.templateId);
    const template = await groupsOf(api).readTemplate(placed.region, view.templateId);
    expect(template).toMatchObject({ id: view.templateId, carried: { 'user-data': USER_DATA } });
    const described = cloud.describeTemplate?.(placed, credentials).body;
    expect(cloud.carriedBy(described)).toEqual(template?.carried);
    expect(JSON.stringify(fake.calls)).not.toMatch(/maxRunDuration/);
    expect(await groupsOf(api).listGroups(placed.region)).toEqual([
      { name: FOREIGN_GROUP, size: 0 },
      { name: placed.mark.text, size: 3 },
    ]);
    expect(await groupsOf(api).inspect(placed.region, 'no-such-group')).toBeNull();
  });

  test("a group goes into the user's own network", async () => {
    const { api, fake, order } = await rig(id);
    const { subnet, securityGroup = '', role } = fake.existing;
    const placed = await order({
      subnet,
      securityGroups: [securityGroup],
      role,
      isPrivate: true,
      diskGb: 30,
    });
    await createGroup(api, placed, 1);
    await groupsOf(api).update(placed, 2, newer(id), noteTaker().maker);
    fake.replaceMember(0);

    const { members } = await untilGroup(api, placed, hasMembers(1));
    expect(members).toMatchObject([{ publicAddress: null, privateAddress: fake.guests()[0]?.address }]);
    expect(fake.guests()[0]?.admits(fake.sshPort, '203.0.113.9')).toBe(true);
  });

  test('an update leaves the members alone, and a replacement gets the new user-data', async () => {
    const { api, fake, order } = await rig(id);
    const placed = await order();
    const { view: before, maker } = await createGroup(api, placed, 2);
    await groupsOf(api).update(placed, 2, newer(id), maker);
    const updated = await untilGroup(api, placed, hasMembers(2));
    expect(updated.members).toEqual(before.members);
    expect(updated.templateId).not.toBe(before.templateId);

    fake.replaceMember(0);
    const { members } = await untilGroup(api, placed, hasMembers(2));
    const [gone, stayed] = before.members;
    const fresh = members.find(({ incarnation }) => incarnation !== stayed?.incarnation);
    expect(members).toContainEqual(stayed);
    expect(fresh?.templateId).toBe(updated.templateId);
    expect(fresh?.incarnation).not.toBe(gone?.incarnation);
    expect(fresh?.publicAddress).not.toBe(gone?.publicAddress);
    expect(fresh?.id === gone?.id).toBe(id === 'google');
    expect(fake.guests()).toMatchObject([
      { userData: USER_DATA },
      { userData: NEWER, publicKeys: [placed.publicKey] },
    ]);
    const old = await groupsOf(api).readTemplate(placed.region, before.templateId);
    expect(old?.carried['user-data']).toEqual(USER_DATA);
  });

  test('a group grows and shrinks, and a look costs no call for each member', async () => {
    const { api, fake, order } = await rig(id);
    const placed = await order();
    await createGroup(api, placed, 1);
    const firstPages = async () => {
      const start = fake.calls.length;
      await groupsOf(api).inspect(placed.region, placed.mark.text);
      return fake.calls
        .slice(start)
        .filter(({ query, body }) => !/pageToken|NextToken/.test(JSON.stringify([query, body]))).length;
    };
    const forOne = await firstPages();
    await groupsOf(api).resize(placed.region, placed.mark.text, 5);
    await untilGroup(api, placed, hasMembers(5));
    expect(await firstPages()).toBe(forOne);

    await groupsOf(api).resize(placed.region, placed.mark.text, 0);
    expect(await untilGroup(api, placed, hasMembers(0))).toMatchObject({ size: 0, complaint: null });
    expect(fake.guests()).toEqual([]);
  });

  test('a group says why it has no members, until it has them', async () => {
    const { api, fake, order } = await rig(id);
    fake.quirks = { membersFail: 'There is no <room> & no quota.' };
    const placed = await order();
    await groupsOf(api).create(placed, 2, noteTaker().maker);
    expect(await untilGroup(api, placed, ({ complaint }) => complaint !== null)).toMatchObject({
      size: 2,
      members: [],
      complaint: fake.quirks.membersFail,
    });
    fake.quirks = {};
    expect((await untilGroup(api, placed, hasMembers(2))).complaint).toBeNull();
  });

  test('finds all of a group in the order of removal, and removes nothing else', async () => {
    const { api, fake, order, ours } = await rig(id);
    const foreign = fake.resources();
    const placed = await order();
    const { made, maker } = await createGroup(api, placed, 2);
    await groupsOf(api).update(placed, 2, newer(id), maker);

    const found = await api.find(placed);
    const last = id === 'aws' ? ['template', 'firewall', 'key'] : ['template', 'template-2', 'firewall'];
    expect(found.map(({ kind }) => kind)).toEqual([
      'group',
      'instance',
      'instance',
      'volume',
      'volume',
      ...last,
    ]);
    expect(new Set(found.map((each) => each.id))).toEqual(new Set(ours().map((each) => each.id)));
    expect(Object.fromEntries(found.map((each) => [each.kind, each.id]))).toMatchObject(made);
    expect(await api.find(null)).toEqual(found);

    await removeAll(api, placed);
    expect(fake.resources()).toEqual(foreign);
    for (const resource of found) await expect(api.remove(resource)).resolves.toBeUndefined();
    expect(JSON.stringify(fake.calls.filter(({ isWrite }) => isWrite))).not.toContain(FOREIGN_GROUP);
  });

  test('destroys a single launch with credentials that may not list groups or templates', async () => {
    const { api, fake, order, ours } = await rig(id);
    const placed = await order();
    fake.intercept = async ({ action }, proceed) => {
      if (/Scaling/.test(action)) return queryError('AccessDenied', 'Not authorized.', 403);
      if (/LaunchTemplate/.test(action)) return ec2Error('UnauthorizedOperation', 'Not authorized.', 403);
      return /instanceGroupManagers|instanceTemplates/.test(action)
        ? error(403, 'forbidden', 'Required permission is missing.')
        : proceed();
    };
    await create(api, placed);
    await untilAddressed(api, placed);
    expect(await api.find(null)).toHaveLength(ours().length);
    await removeAll(api, placed);
    expect(ours()).toEqual([]);
    expect((await failureOf(groupsOf(api).listGroups(placed.region))).code).toBe('forbidden');
  });

  test("reads a group that is somebody else's, and neither finds nor updates it", async () => {
    const { api, fake, order, ours } = await rig(id);
    const placed = await order();
    const { maker } = await createGroup(api, placed, 2);
    fake.adoptGroup(placed.mark.text);
    fake.replaceMember(0);
    const start = fake.calls.length;

    const [member] = (await untilGroup(api, placed, hasMembers(2))).members;
    expect((await api.readBack?.(placed, member?.id ?? ''))?.['user-data']).toEqual(USER_DATA);
    expect(String(await api.readConsole?.(placed, member?.id ?? ''))).toContain('is not booted');
    expect([await api.find(null), ours()]).toEqual([[], []]);
    expect((await failureOf(groupsOf(api).update(placed, 2, newer(id), maker))).message).toMatch(
      /no group .* of Firstboot's/,
    );
    const theirs = await groupsOf(api).inspect(placed.region, FOREIGN_GROUP);
    const template = await groupsOf(api).readTemplate(placed.region, theirs?.templateId ?? '');
    expect(template?.id).toBe(theirs?.templateId);
    expect(String(template?.carried['user-data'])).toBe(FOREIGN_USER_DATA);
    expect(fake.calls.slice(start).filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  if (id === 'aws')
    test('reads a mixed-instances policy, and names what it cannot read', async () => {
      const { api, fake } = await rig(id);
      const inspect = (source: string) => {
        rewrite(fake, /^DescribeAutoScalingGroups$/, (text) =>
          text.replace(/<LaunchTemplate>(.*?)<\/LaunchTemplate>/, source),
        );
        return groupsOf(api).inspect('us-east-1', FOREIGN_GROUP);
      };
      const mixed = (weight: number) =>
        `<MixedInstancesPolicy><LaunchTemplate><LaunchTemplateSpecification>$1</LaunchTemplateSpecification><Overrides><member><WeightedCapacity>${weight}</WeightedCapacity></member></Overrides></LaunchTemplate></MixedInstancesPolicy>`;

      expect((await inspect(mixed(1)))?.templateId).toBe(`${FOREIGN_GROUP}:1`);
      await expect(inspect(mixed(4))).rejects.toThrow(/weighted capacity/);
      await expect(inspect('<LaunchConfigurationName>old</LaunchConfigurationName>')).rejects.toThrow(
        /launch configuration old/,
      );
    });
  else
    test('reads a regional group with a regional template', async () => {
      const { api, fake, order } = await rig(id);
      const placed = await order();
      const { view } = await createGroup(api, placed, 2);
      const toRegional = (text: string) =>
        text.replaceAll('/global/instanceTemplates/', '/regions/us-central1/instanceTemplates/');
      // The replies so far, as a region would have given them.
      const replies = new Map(
        fake.calls.map(({ path, reply }) => [
          toRegional(path).replace(/zones\/us-central1-a(?=\/instanceGroupM)/, 'regions/us-central1'),
          reply,
        ]),
      );
      fake.intercept = async ({ path }, proceed) => {
        if (path.includes('/regions/us-central1/instanceTemplates/'))
          return Response.json({
            properties: { metadata: { items: [{ key: 'user-data', value: 'regional' }] } },
          });
        if (path.includes('/regions/'))
          return Response.json(JSON.parse(toRegional(JSON.stringify(replies.get(path)))));
        return path.includes('/instanceGroupManagers/') ? error(404, 'notFound', 'Not found.') : proceed();
      };

      const templateId = `regions/us-central1/instanceTemplates/${view.templateId}`;
      for (const place of ['us-central1-b', 'us-central1'])
        expect(await groupsOf(api).inspect(place, placed.mark.text)).toEqual({
          ...view,
          templateId,
          members: view.members.map((member) => ({ ...member, templateId })),
        });
      expect(
        String((await groupsOf(api).readTemplate('us-central1-b', templateId))?.carried['user-data']),
      ).toBe('regional');
    });
}
