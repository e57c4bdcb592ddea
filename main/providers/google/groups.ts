// Managed instance groups. Firstboot makes zonal ones, and can also watch a regional one.
import { z } from 'zod';
import { instanceName } from '../../../app/cloud/mark.ts';
import type { Maker, Order, Resource } from '../../cloud/cloud.ts';
import { CloudError, nullIfGone } from '../../cloud/errors.ts';
import type { GroupView, GroupsApi, Member } from '../../cloud/groups.ts';
import { ifMarked } from '../../cloud/resources.ts';
import type { Rest } from '../../cloud/rest.ts';
import { NAME, list, listEverywhere, operate, pageOf } from './compute.ts';
import { makeGroundwork } from './groundwork.ts';
import { instanceSchema, viewOf } from './instances.ts';
import { insertTemplate, regionOf, templateRequest } from './request.ts';
import { requireProperties, templateIdOf, templatesApi, withChanges } from './templates.ts';

const FOLDER = 'instanceGroupManagers';
// Without this, each member's user-data would come along at every look.
const MEMBER_FIELDS = 'items(id,name,zone,status,networkInterfaces),nextPageToken';

const versionSchema = z.object({
  instanceTemplate: z.string().optional(),
  targetSize: z.object({ fixed: z.number().optional(), percent: z.number().optional() }).optional(),
});
const groupSchema = z.object({
  name: z.string(),
  description: z.string().default(''),
  zone: z.string().optional(),
  targetSize: z.number().default(0),
  instanceTemplate: z.string().default(''),
  versions: z.array(versionSchema).default([]),
});
const managedSchema = z.object({
  instance: z.string().default(''),
  id: z.string().optional(),
  currentAction: z.string().default('NONE'),
  version: versionSchema.optional(),
  lastAttempt: z
    .object({
      errors: z
        .object({ errors: z.array(z.object({ message: z.string().optional() })).default([]) })
        .optional(),
    })
    .optional(),
});
type Group = z.output<typeof groupSchema>;
type Managed = z.output<typeof managedSchema>;

export function groupsApi(rest: Rest, project: string): GroupsApi {
  const pathOf = (zone: string, name: string): string =>
    `/projects/${project}/zones/${zone}/${FOLDER}/${encodeURIComponent(name)}`;
  return {
    ...templatesApi(rest, project),
    listGroups: async (zone) => {
      const lists = await Promise.all(
        foldersAround(project, zone).map((folder) => list(rest, folder, groupSchema)),
      );
      return lists.flat().map(({ name, targetSize }) => ({ name, size: targetSize }));
    },
    inspect: async (zone, name) => {
      for (const folder of NAME.test(name) ? foldersAround(project, zone) : []) {
        const group = await rest.find(`${folder}/${name}`, groupSchema);
        // It may go between the two calls.
        if (group) return inspect(rest, project, `${folder}/${name}`, group).catch(nullIfGone);
      }
      return null;
    },
    create: (order, size, maker) => create(rest, project, order, size, maker),
    update: async ({ mark, region: zone }, revision, changes, maker) => {
      const path = pathOf(zone, mark.text);
      const group = await rest.find(path, groupSchema);
      if (group?.description !== mark.text)
        throw new CloudError('cloud-refused', `There is no group ${mark.text} of Firstboot's in ${zone}.`);
      const current = await requireProperties(rest, project, templateOf(group));
      const name = `${mark.text}-template-${revision}`;
      const request = insertTemplate(project, {
        name,
        description: mark.text,
        properties: withChanges(current, changes),
      });
      const id = await maker.make(`template-${revision}`, () =>
        operate(rest, request, maker.signal).then(() => `global/instanceTemplates/${name}`),
      );
      const body = { instanceTemplate: `projects/${project}/${id}` };
      await operate(
        rest,
        { method: 'POST', url: rest.url(`${path}/setInstanceTemplate`), body },
        maker.signal,
      );
    },
    resize: (zone, name, size) =>
      operate(
        rest,
        { method: 'POST', url: rest.url(`${pathOf(zone, name)}/resize`, { size }) },
        new AbortController().signal,
      ),
  };
}

/** Those of Firstboot's, in one zone or in all. A group has no labels, so its name and description are the mark. */
export async function findGroups(rest: Rest, project: string, within: string | null): Promise<Resource[]> {
  const all = within
    ? await list(rest, `/projects/${project}/zones/${within}/${FOLDER}`, groupSchema)
    : await listEverywhere(rest, project, FOLDER, groupSchema, {});
  return all.flatMap(({ name, description, zone: link }) => {
    const zone = link?.replace(/^.*\//, '');
    return zone && name === description
      ? ifMarked('group', `zones/${zone}/${FOLDER}/${name}`, [name], zone)
      : [];
  });
}

/** A zone's own groups and its region's. A region can be named in place of a zone. */
function foldersAround(project: string, place: string): string[] {
  const scopes = /^[a-z]+-[a-z]+\d+$/.test(place)
    ? [`regions/${place}`]
    : [`zones/${place}`, `regions/${regionOf(place)}`];
  return scopes.map((scope) => `/projects/${project}/${scope}/${FOLDER}`);
}

async function create(rest: Rest, project: string, order: Order, size: number, maker: Maker): Promise<void> {
  const { mark, region: zone } = order;
  await makeGroundwork(rest, project, order, maker);
  const template = await maker.make('template', () =>
    operate(rest, templateRequest(order, project), maker.signal).then(
      () => `global/instanceTemplates/${mark.text}-template`,
    ),
  );
  const body = {
    name: mark.text,
    description: mark.text,
    baseInstanceName: instanceName(mark.runId),
    instanceTemplate: `projects/${project}/${template}`,
    targetSize: size,
    // A new template is only for new members.
    updatePolicy: { type: 'OPPORTUNISTIC' },
    // A member that is recreated would otherwise boot the template that it was first made from.
    instanceLifecyclePolicy: { forceUpdateOnRepair: 'YES' },
    listManagedInstancesResults: 'PAGINATED',
  };
  const folder = `zones/${zone}/${FOLDER}`;
  await maker.make('group', async () => {
    await operate(
      rest,
      { method: 'POST', url: rest.url(`/projects/${project}/${folder}`), body },
      maker.signal,
    );
    return `${folder}/${mark.text}`;
  });
}

/** Beside a canary, the version that has no size of its own is the one for all other members. */
function templateOf({ versions, instanceTemplate }: Group): string {
  const main = versions.find(({ targetSize }) => (targetSize?.fixed ?? targetSize?.percent) === undefined);
  return main?.instanceTemplate ?? instanceTemplate;
}

async function inspect(rest: Rest, project: string, path: string, group: Group): Promise<GroupView> {
  const page = pageOf('managedInstances', z.array(managedSchema).default([]));
  const managed = await rest.list(`${path}/listManagedInstances`, page, {}, 'POST');
  const members = await membersOf(
    rest,
    project,
    managed.filter(({ id }) => id),
  );
  const isShort = members.filter(({ isLeaving }) => !isLeaving).length < group.targetSize;
  const [failure] = isShort ? managed.flatMap(({ lastAttempt }) => lastAttempt?.errors?.errors ?? []) : [];
  return {
    size: group.targetSize,
    templateId: templateIdOf(templateOf(group), project),
    members,
    complaint: failure?.message ?? null,
  };
}

/** The group's own list has no addresses. */
async function membersOf(rest: Rest, project: string, managed: Managed[]): Promise<Member[]> {
  const placed = managed.map((each) => {
    const [id = '', zone = '', name = ''] = /zones\/([^/]+)\/instances\/([^/]+)$/.exec(each.instance) ?? [];
    return { ...each, path: id, zone, name };
  });
  const query = { filter: `name eq ${commonStart(placed.map(({ name }) => name))}.*`, fields: MEMBER_FIELDS };
  const schema = instanceSchema.extend({ id: z.string() });
  const lists = await Promise.all(
    [...new Set(placed.map(({ zone }) => zone))].map((zone) =>
      list(rest, `/projects/${project}/zones/${zone}/instances`, schema, query),
    ),
  );
  // By number, so that what the group said of one instance is not applied to its successor of the same name.
  const byNumber = new Map(lists.flat().map((instance) => [instance.id, instance]));
  return placed.flatMap(({ id = '', path, name, version, currentAction }) => {
    const instance = byNumber.get(id);
    if (!instance) return [];
    const isGivingWay = currentAction === 'RECREATING' && /^(?:STOPPING|TERMINATED)$/.test(instance.status);
    return {
      ...viewOf(path, instance),
      incarnation: id,
      name,
      templateId: version?.instanceTemplate ? templateIdOf(version.instanceTemplate, project) : null,
      isLeaving: isGivingWay || /^(?:DELETING|ABANDONING)$/.test(currentAction),
    };
  });
}

/** A member need not be named after its group's base name. */
function commonStart(names: string[]): string {
  let start = names[0] ?? '';
  for (const name of names) while (!name.startsWith(start)) start = start.slice(0, -1);
  return start;
}
